/** An OpenAI-compatible server as a generator. It cannot be held to the rules as it writes, so it is held to them after. */
import type { Language } from '../../text/language.js';
import { Loose } from '../../text/rules/loose.js';
import { tokenKeys } from '../../text/tokens/tokens.js';
import { type Form, formOf, leadOf } from '../form.js';
import type { Attempt, Generator, Request, Style } from '../generator.js';
import { Endpoint } from './endpoint.js';
import type { EndpointSettings } from './settings.js';

/** How many templates are shown as examples. */
export const EXAMPLES = 5;
/** The most characters that a headline is asked to keep to. */
const LONGEST = 200;

export class EndpointWriter implements Generator {
  readonly #endpoint: Endpoint;
  readonly #form: Form;

  constructor(
    settings: EndpointSettings,
    private readonly language: Language,
    private readonly style: Style,
  ) {
    this.#endpoint = new Endpoint(settings);
    this.#form = formOf(language, style);
  }

  /** The server has no beam to widen, so a wider search asks it again only with a frame to keep. */
  async write(requests: readonly Request[], beam = this.style.beam): Promise<Attempt[]> {
    const isNew = ({ keep }: Request): boolean => beam === this.style.beam || keep !== undefined;
    const attempts = (await this.#ask(requests.filter(isNew))).values();
    return requests.map((request) => (isNew(request) ? attempts.next().value! : this.#failed(request)));
  }

  #failed({ text, offsets }: Request): Attempt {
    return { candidates: [], lead: leadOf(text, offsets, this.#form) };
  }

  async #ask(requests: readonly Request[]): Promise<Attempt[]> {
    const { language } = this;
    const maxLength = Math.min(this.#form.maxLength, LONGEST);
    const headlines = await this.#endpoint.write(
      requests.map(({ text, templates = [], keep }) => ({
        text,
        language,
        examples: templates.slice(0, EXAMPLES),
        maxLength,
        keep,
      })),
    );
    return headlines.map((headline, i) => {
      const { text } = requests[i];
      const keeps =
        this.style.form === 'corpus' ||
        new Loose(tokenKeys(text, language), language).passes(tokenKeys(headline, language));
      // The server gives no probabilities.
      if (headline && keeps && headline.length <= maxLength) return { candidates: [{ headline, confidence: 0 }] };
      return this.#failed(requests[i]);
    });
  }

  async close(): Promise<void> {}
}
