/** Turns a record's fields into a post, or says what is wrong with them. */
import { type Choice, chooseFields, FieldError } from './fields.js';
import type { ReadOptions } from './options.js';
import { filtered, type Input, isPost, type Post } from './post.js';
import { type Fields, MAX_RECORD, TOO_LONG } from './row.js';
import { socialInput } from './social/networks.js';

/** Ids are Kafka keys and part of URLs. */
export const MAX_ID = 512;

/** How pandas, R and databases write a missing number. */
const NO_VALUE = /^(?:|nan|n\/?a|null|none)$/i;

/** A string, a number as it prints, or the first of a list of references. */
function untrimmedStringOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  return Array.isArray(value) && typeof value[0] === 'string' ? value[0] : undefined;
}

const stringOf = (value: unknown): string | undefined => untrimmedStringOf(value)?.trim();

/** Reads the records of one file, which mostly have the same fields as the record before. */
export class PostReader {
  #names: string[] = [];
  #choice?: Choice;

  constructor(private readonly options: ReadOptions) {}

  /** Throws if the file's first usable record is ambiguous. A rejection's reason does not yet say where it is. */
  read(fields: Fields, spareId: string): Input {
    const social = socialInput(fields, spareId);
    // Whatever fields the user asks for, a private or deleted post stays so.
    const asIs = social && (!isPost(social) || !(this.options.textField || this.options.needSummary));
    const input = asIs ? social : this.#plain(fields, spareId);
    if (input.id.length > MAX_ID)
      return { id: spareId, status: 'rejected', reason: `the id is over ${MAX_ID} characters` };
    if (!isPost(input)) return input;
    const { id, text } = input;
    if (text.length > MAX_RECORD) return { id, status: 'rejected', reason: TOO_LONG };
    if ((this.options.untrimmed ? text.trim() : text) !== '') return input;
    return this.options.needSummary
      ? { id, status: 'rejected', reason: 'the text is empty' }
      : filtered(id, 'no text to summarise');
  }

  #plain(fields: Fields, spareId: string): Input {
    const names = Object.keys(fields);
    if (!this.#choice || names.length !== this.#names.length || names.some((name, at) => name !== this.#names[at])) {
      try {
        this.#choice = chooseFields(names, this.options);
        this.#names = names;
      } catch (error) {
        if (!(error instanceof FieldError) || (error.ambiguous && !this.#choice)) throw error;
        const id = stringOf(fields[this.#choice?.id ?? 'id']) || spareId;
        return { id, status: 'rejected', reason: error.message };
      }
    }
    return this.#post(fields, this.#choice, spareId);
  }

  #post(fields: Fields, choice: Choice, spareId: string): Input {
    const id = (choice.id !== undefined && stringOf(fields[choice.id])) || spareId;
    const rejected = (reason: string): Input => ({ id, status: 'rejected', reason });

    const text = fields[choice.text!];
    if (typeof text !== 'string') return rejected(`"${choice.text}" is not text`);
    const contentOf = this.options.untrimmed ? untrimmedStringOf : stringOf;
    const post: Post = { id, text: contentOf(text)! };

    const summary = choice.summary !== undefined && contentOf(fields[choice.summary]);
    if (summary) post.summary = summary;
    else if (this.options.needSummary) return rejected('the summary is empty');

    const score = choice.score === undefined ? '' : (fields[choice.score] ?? '');
    const digits = stringOf(score);
    if (digits === undefined || !NO_VALUE.test(digits)) {
      post.score = Number(digits?.normalize('NFKC').replace(/,(?=\d\d?$)/, '.'));
      if (!Number.isFinite(post.score)) return rejected(`"${choice.score}" is not a number`);
    }

    return post;
  }
}
