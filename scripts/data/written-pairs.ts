/** The model-written headlines of data/, joined to their posts, for each round of a generator's training. */
import { Random } from '../../dist/models/ops/random.js';
import type { Language } from '../../dist/text/language.js';
import { openingOf } from '../../dist/text/cleaning/clean.js';
import { isWritable } from './corpus-pairs.ts';
import { cleaned, isLater, labelledPosts, lastDigit, type Post, rowsOf } from './sources.ts';

/** `row` is the id of the line in data/ that holds the headline. */
type Pair = Required<Post> & { row: string };

/** The first round leaves these posts out, so that the checker can learn from mistakes on posts new to the generator. */
function isUnseen({ id }: Pair): boolean {
  return /^(?:en|zn)-\d*2$|^framed\/(?:..-(?:0[89]|1\d|2[4-9]|3[2-9]|[4-9]\d)|en-3\d):/.test(id);
}

/** Headlines for real posts. Most lose their own title, since a post with a good one never reaches the generator. */
function realPairs(language: Language, folder = 'headlines'): Pair[] {
  const posts = labelledPosts(language);
  return rowsOf(folder, language).flatMap(({ id: row, cells: [id, summary, title] }) => {
    const whole = summary && summary !== '-' && posts.has(id) && cleaned(posts.get(id)!, language);
    if (!whole) return [];
    const keepsTitle = title === 'n' || lastDigit({ id, text: whole }) === 9;
    return [{ id, row, text: keepsTitle ? whole : whole.replace(/^【[^】]*】/, ''), summary }];
  });
}

function framedPairs(language: Language): Pair[] {
  return rowsOf('framed', language).flatMap(({ id, cells: [, post, summary] }) => {
    const text = summary && cleaned(post, language);
    return text ? [{ id, row: id, text, summary }] : [];
  });
}

/** Those that a generator could write, from the part of the post that it reads. */
function writable(pairs: readonly Pair[], language: Language): Required<Post>[] {
  const kept = pairs
    .map(({ id, text, summary }) => ({ id, text: openingOf(text, language), summary }))
    .filter((pair) => isWritable(pair, language));
  console.error(`${kept.length} of ${pairs.length} written pairs`);
  return kept;
}

const isOfFirstRound = (pair: Pair): boolean => !isLater(pair.row) && !isUnseen(pair);

export function firstWritten(language: Language): Required<Post>[] {
  return writable([...realPairs(language), ...framedPairs(language)].filter(isOfFirstRound), language);
}

/** The corpora's leads with model-written headlines, but for every fifth, which the last round has. */
export function leadPairs(language: Language): Required<Post>[] {
  return writable(
    realPairs(language).filter(({ row }) => isLater(row) && !/[05]$/.test(row)),
    language,
  );
}

/** The later framed posts, with real ones so that those are not forgotten. BART, which is quicker, also gets all that is left. */
export function framedWritten(language: Language): Required<Post>[] {
  const real = realPairs(language);
  const framed = framedPairs(language);
  if (language === 'zh') {
    const fifth = real.filter(({ row }) => /[05]$/.test(row));
    return writable(
      [...framed, ...fifth].filter(({ row }) => isLater(row)),
      language,
    );
  }
  const again = new Random(1).shuffle(real.filter(isOfFirstRound)).slice(0, 1000);
  return writable([...framed.filter((pair) => !isOfFirstRound(pair)), ...real.filter(isUnseen), ...again], language);
}

/** How many of the earlier rounds' real and framed pairs the last round has again. BART is quicker, so it has more. */
const AGAIN: Record<Language, number> = { en: 1100, zh: 450 };

/** The last round: long leads, and the invented posts that the checker learned from. */
export function lastWritten(language: Language): Required<Post>[] {
  const invented = rowsOf('invented', language).flatMap(({ id, cells: [post, summary] }) => {
    const text = summary && cleaned(post, language);
    return text ? [{ id, row: id, text, summary }] : [];
  });
  const some = (pairs: Pair[]): Pair[] => new Random(2).shuffle(pairs).slice(0, AGAIN[language]);
  const again = [...some(realPairs(language).filter(({ row }) => !isLater(row))), ...some(framedPairs(language))];
  return writable([...realPairs(language, 'leads'), ...invented, ...again], language);
}
