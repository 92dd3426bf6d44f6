/** Writes headlines with one language's generator: encodes posts, searches under the rules, and spells the result. */
import { inBatches } from '../models/batches.js';
import { beamSearch, type Finished } from '../models/beam-search.js';
import type { Guided } from '../models/copying-inputs.js';
import type { Generator } from '../models/decoder.js';
import { generatorOf, type Model } from '../models/generators.js';
import type { Loaded } from '../models/ops.js';
import { Trail } from '../models/trail.js';
import { type Course, Faithful, OUTSET } from '../text/faithful.js';
import { fluentRule, lengthRule, numberRule, type Rule } from '../text/rules.js';
import { toTraditional } from '../text/script.js';
import { maskedText, type Placed, readableText, type Source, surfaceAt } from '../text/surface.js';
import { BLANK, tokenKeys } from '../text/tokens.js';
import type { Encoded } from '../text/vocabulary.js';
import type { Pipeline } from './pipeline.js';
import type { Alternative, Draft, Template, Written } from './stage.js';

/** In characters, unless the pipeline says otherwise. */
const READABLE_LENGTH = { zh: 32, en: 100 };
/** The tokens in a fallback headline. */
const LEAD = { zh: 20, en: 10 };

export type Request = Pick<Draft, 'text' | 'traditional' | 'explain' | 'alternatives'> & {
  offsets: number[];
  template?: Pick<Template, 'headline'>;
};

interface Task extends Guided {
  request: Request;
  source: Source;
  rules: Rule[];
  /** Only for readable headlines. */
  faithful?: Faithful;
}

/** What the rules remember of a hypothesis. */
interface State {
  task: Task;
  course: Course;
}

function advance(state: State, words: readonly number[], next: number): State | undefined {
  const { task } = state;
  const course = task.faithful ? task.faithful.advance(state.course, words, next) : state.course;
  return course && task.rules.every((rule) => rule(words, next)) ? { task, course } : undefined;
}

const rounded = (value: number): number => Math.round(value * 1000) / 1000;

export class Writer {
  readonly #generator: Generator;
  readonly #masked: boolean;
  readonly #maxLength: number;

  constructor(
    readonly model: Model,
    loaded: Loaded,
    private readonly style: { form: Pipeline['form']; beam: number; maxLength?: number },
  ) {
    this.#generator = generatorOf(model, loaded, style.beam);
    this.#masked = style.form === 'corpus' && model.language === 'en';
    this.#maxLength = style.maxLength ?? (style.form === 'readable' ? READABLE_LENGTH[model.language] : Infinity);
  }

  write(requests: readonly Request[]): Promise<Written[]> {
    const { language, vocabulary, limits } = this.model;
    const tasks = requests.map((request): Task => {
      const offsets = request.offsets.slice(0, 2 * limits.post);
      const post = vocabulary.encode(tokenKeys(request.text, language, offsets));
      const template = vocabulary.encode(
        tokenKeys(request.template?.headline ?? '', language).slice(0, limits.headline),
        post,
      );
      const source = { text: request.text, language, offsets, keys: post.keys };
      const faithful = this.style.form === 'readable' ? new Faithful(source, post, vocabulary) : undefined;
      return { request, post, template, source, faithful, rules: this.#rules(post) };
    });
    return inBatches(
      tasks,
      (task) => this.#generator.tokensOf(task),
      this.#generator.batchTokens,
      (batch) => this.#writeBatch(batch),
    );
  }

  #rules(post: Encoded): Rule[] {
    const { vocabulary } = this.model;
    const rules = [fluentRule(post, vocabulary)];
    if (!this.#masked) rules.push(numberRule(post, vocabulary));
    if (this.#maxLength < Infinity) rules.push(lengthRule(post, vocabulary, this.#maxLength));
    return rules;
  }

  /** The post's opening words, as many as a headline has room for. */
  #lead(task: Task): string {
    const { language, limits } = this.model;
    const words = task.post.words.filter((_, at) => this.#masked || task.post.keys[at] !== BLANK);
    for (let count = Math.min(LEAD[language], limits.headline, words.length); count > 1; count--) {
      const lead = this.#spell(task, this.#placed(task, words.slice(0, count)));
      if (lead.length <= this.#maxLength) return lead.replace(/[\s,:;.，：；、。]+$/, '') || lead;
    }
    return [...this.#spell(task, this.#placed(task, words.slice(0, 1)))].slice(0, this.#maxLength).join('');
  }

  async #writeBatch(batch: Task[]): Promise<Written[]> {
    const { limits, generator } = this.model;
    const { decoder, kept } = await this.#generator.start(batch);
    const found = await beamSearch(
      decoder,
      batch.map((task) => ({ task, course: OUTSET })),
      {
        width: this.style.beam,
        maxLength: limits.headline,
        lengthPenalty: generator.lengthPenalty,
        advance,
      },
    );
    return batch.map((task, i) => {
      const written = this.#written(task, found[i]);
      if (!task.request.explain || !kept) return written;
      const gate = task.post.keys.map((_, at) => ({
        word: surfaceAt(task.source, at),
        kept: rounded(kept.data[i * kept.shape[1] + at]),
      }));
      return { ...written, gate };
    });
  }

  #written(task: Task, finished: Finished<State>[]): Written {
    const wanted = task.request.alternatives ?? 0;
    const spelt: Alternative[] = [];
    for (const { words, state, confidence } of finished) {
      if (spelt.length > wanted) break;
      const headline = this.#spell(task, task.faithful?.place(state.course, words) ?? this.#placed(task, words));
      if (headline.length > this.#maxLength || spelt.some((each) => each.headline === headline)) continue;
      spelt.push({ headline, confidence: rounded(confidence) });
    }
    const [best, ...alternatives] = spelt;
    const written = {
      headline: best?.headline ?? this.#lead(task),
      model: this.model.id,
      confidence: best?.confidence ?? 0,
      fallback: !best,
    };
    return wanted > 0 ? { ...written, alternatives } : written;
  }

  #placed({ post }: Task, words: readonly number[]): Placed[] {
    let trail = Trail.start(post.words);
    return words.map((word) => {
      trail = trail.after(word);
      return { key: this.model.vocabulary.keyOf(word, post), at: trail.copied ? trail.cursor : -1 };
    });
  }

  #spell({ source, request }: Task, tokens: readonly Placed[]): string {
    if (this.#masked) return maskedText(tokens.map(({ key }) => key));
    const headline = readableText(source, tokens);
    return request.traditional ? toTraditional(headline, request.text, request.traditional) : headline;
  }
}
