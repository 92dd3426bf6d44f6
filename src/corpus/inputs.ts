/** Turns a record's fields into a post, or says what is wrong with them. */
import { type Choice, chooseFields, FieldError, folded, hasText, isSureText, ROLES, valueAt } from './fields.js';
import { keepable, picked } from './keep.js';
import type { ReadOptions } from './options.js';
import { filtered, type Input, isPost, MAX_ID, type Post } from './post.js';
import { type Fields, fieldsOf, listOf, MAX_RECORD, type Row, TOO_LONG } from './row.js';
import { looksLikeLabel, scoreOf } from './score.js';
import { hasContentWarning, socialInput } from './social/networks.js';
import type { SocialPost } from './social/social-post.js';
import { unwrapped } from './wrappers.js';

/** A result's link ends up in pages, where any other scheme could run a script. */
const WEB_ADDRESS = /^https?:\/\/[^\s\p{C}]{1,2000}$/iu;
/** A `message` or `source` this short, beside a list of posts, belongs to a page of them. */
const LONGEST_LABEL = 40;

/** A string, a number as it prints, or the first of a list of references. */
function untrimmedStringOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  return Array.isArray(value) && typeof value[0] === 'string' ? value[0] : undefined;
}

const stringOf = (value: unknown): string | undefined => untrimmedStringOf(value)?.trim();

/** Reads the records of one file, which mostly have the same fields as the record before. */
export class PostReader {
  /** A field named `score` has turned out not to be LCSTS's label, and is no longer read. */
  ignoresScore = false;
  #names: string[] = [];
  #choice?: Choice;
  readonly #paths: string[];

  constructor(private readonly options: ReadOptions) {
    this.#paths = ROLES.flatMap((role) => options[`${role}Field`] ?? []).filter((name) => name.includes('.'));
  }

  /** Looks over a file's first records, so that one odd score among them settles what the others mean. */
  survey(rows: readonly Row[]): void {
    for (const row of rows) if (row.fault === undefined) this.read(row.fields, '');
  }

  /** Throws if the file's first usable record is ambiguous. A rejection's reason does not yet say where it is. */
  read(record: Fields, spareId: string, url?: string): Input {
    return this.#checked(this.#inputOf(record, spareId, url), spareId);
  }

  #inputOf(record: Fields, spareId: string, url?: string): Input {
    const { textField, idField, needSummary, allowSensitive, keep } = this.options;
    const own = unwrapped(record);
    const found = socialInput(own, spareId);
    // A user who names the text's field may know where the whole of a cut tweet is.
    const social = textField && found && 'reason' in found && found.reason === 'cut short' ? undefined : found;
    const fields = this.#withPaths(own, record);
    const socialId = social && ((idField && stringOf(valueAt(fields, idField))) || social.id);

    // Whatever fields the user asks for, a private or deleted post stays so.
    if (social && 'status' in social) return { ...social, id: socialId! };
    const input = social && !textField && !needSummary ? { id: '', text: social.text } : this.#plain(fields, spareId);
    input.id = socialId ?? input.id;
    if (!isPost(input)) return input;
    if (!allowSensitive && (social?.sensitive || hasContentWarning(own))) return filtered(input.id, 'content warning');
    // The rows API shortens a cell that makes its answer too large.
    if (listOf(record.truncated_cells).includes(this.#choice?.text)) return filtered(input.id, 'cut short');

    const link = social?.url ?? url;
    if (typeof link === 'string' && WEB_ADDRESS.test(link)) input.url = link;
    if (social?.parent && social.parent.length <= MAX_ID) input.parent = social.parent;
    try {
      if (keep) input.fields = this.#kept(own, record, social && { ...social, url: input.url });
    } catch {
      return { id: input.id, status: 'rejected', reason: 'its fields are nested too deeply' };
    }
    return input;
  }

  #withPaths(own: Fields, record: Fields): Fields {
    if (this.#paths.length === 0) return own;
    const found = this.#paths.map((path) => [path, valueAt(own, path) ?? valueAt(record, path)]);
    return { ...own, ...Object.fromEntries(found.filter(([, value]) => value !== undefined)) };
  }

  /** Every network's post has `url`, `author` and `date` under those names. */
  #kept(own: Fields, record: Fields, social?: SocialPost): Fields {
    const { keep = [], allowSensitive } = this.options;
    const common = social ? { url: social.url ?? null, author: social.author ?? null, date: social.date ?? null } : {};
    const fields = keepable(own, allowSensitive);
    if (keep === 'all') return { ...fields, ...common };
    if (own === record) return picked(keep, [common, fields]);
    // These two hold other posts in forms that do not show whether they are public.
    const { includes: _includes, payload: _payload, ...wrapper } = record;
    return picked(keep, [common, fields, keepable(wrapper, allowSensitive)]);
  }

  #checked(input: Input, spareId: string): Input {
    if (input.id.length > MAX_ID) {
      return { id: spareId, status: 'rejected', reason: `the id is over ${MAX_ID} characters` };
    }
    if (!isPost(input)) return input;
    const { id, text, url, fields } = input;
    if (text.length > MAX_RECORD) return { id, status: 'rejected', reason: TOO_LONG };
    if (text.trim() !== '') return input;
    return this.options.needSummary
      ? { id, status: 'rejected', reason: 'the text is empty' }
      : { ...filtered(id, 'no text to summarise'), ...(url && { url }), ...(fields && { fields }) };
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
    if (text.length <= LONGEST_LABEL && !this.options.textField && !isSureText(choice.text!)) {
      const holdsPosts = Object.values(fields).some((value) => hasText(fieldsOf(listOf(value)[0])));
      if (holdsPosts) return rejected('its posts are nested in it; take them out, or give a path with --text-field');
    }
    const contentOf = this.options.untrimmed ? untrimmedStringOf : stringOf;
    const post: Post = { id, text: contentOf(text)! };

    const summary = choice.summary !== undefined && contentOf(fields[choice.summary]);
    if (summary) post.summary = summary;
    else if (this.options.needSummary) return rejected('the summary is empty');

    const isGuessed = !this.options.scoreField && folded(choice.score ?? '') === 'score';
    if (isGuessed && (this.ignoresScore ||= !looksLikeLabel(fields, choice))) return post;
    const score = choice.score === undefined ? undefined : scoreOf(fields[choice.score]);
    if (score === undefined) return post;
    return Number.isFinite(score) ? { ...post, score } : rejected(`"${choice.score}" is not a number`);
  }
}
