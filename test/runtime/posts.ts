// Posts for the runtime tests, from the model-written pairs, and the way to plant faults in their stages.
import { samplePairs } from '../support/tiny.js';

const pairs = (await Promise.all(['zh', 'en'].map(samplePairs))).flat();

/** Posts `p0`, `p1` and so on, in both languages. Every tenth has a score that the filter drops. */
export function makePosts(count, name = 'p') {
  return Array.from({ length: count }, (_, at) => ({
    id: `${name}${at}`,
    text: pairs[(at * 101) % pairs.length].text,
    ...(at % 10 === 9 && { score: 1 }),
  }));
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** As NODE_OPTIONS, this makes stages obey the faults named in a post's id: see faulty-stages.mjs. */
export const FAULTY = `--import=${new URL('faulty-register.mjs', import.meta.url)}`;

/** The sum of a metric's samples that have all these labels. */
export function sample(text, name, labels = {}) {
  return text
    .split('\n')
    .filter((line) => line.startsWith(`${name}{`) || line.startsWith(`${name} `))
    .filter((line) => Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
