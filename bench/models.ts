// Posts a second on one core at batch 16, at the papers' sizes with random weights, beside tuned PyTorch.
// PYTHON names an interpreter that has torch. Every round has fresh random ids.
import { execFileSync } from 'node:child_process';
import { openEngine } from '../dist/engines/open.js';
import { beamSearch } from '../dist/models/beam-search.js';
import { initialBiset } from '../dist/models/biset.js';
import { Biset } from '../dist/models/biset-decoder.js';
import { initialRerank } from '../dist/models/fast-rerank.js';
import { Random } from '../dist/models/random.js';
import { Reranker } from '../dist/models/reranker.js';
import { END } from '../dist/text/vocabulary.js';
import { recipeFor } from '../dist/training/recipe.js';
import { compared, hasShared, seconds, shared } from './parts/shared.ts';

const [BATCH, VOCABULARY, SOURCE, TEMPLATE, CANDIDATES, STORE, BEAM, STEPS] = [16, 50_000, 32, 9, 30, 45_000, 5, 10];
const PAPER = recipeFor('paper', 'en');
const random = new Random(1);
const times = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));
const randomIds = (length: number) => times(length, () => END + 1 + random.below(VOCABULARY - END - 1));

/** From the median round, after one to warm up. */
async function rate<Input>(rounds: number, make: () => Input, run: (batch: Input[]) => unknown): Promise<number> {
  const taken = [];
  for (const batch of times(rounds + 1, () => times(BATCH, make))) taken.push(await seconds(() => run(batch)));
  return BATCH / taken.slice(1).toSorted((a, b) => a - b)[rounds >> 1];
}

function peerRate(workload: string): number {
  const flags = [shared('peers/torch_peer.py'), '--threads', '1', '--batch', String(BATCH), workload];
  const lines = execFileSync(process.env.PYTHON ?? 'python3', flags, { encoding: 'utf8' })
    .trim()
    .split('\n');
  return Math.max(...lines.map((line) => JSON.parse(line).per_second));
}

async function rerank() {
  const loaded = (await openEngine('onnx')).load(initialRerank(PAPER.reranker, VOCABULARY, random));
  const reranker = new Reranker(PAPER.reranker, loaded, (headline) => headline.split(' ').map(Number));
  const template = () => randomIds(TEMPLATE).join(' ');
  const timed = (pick: () => string) =>
    rate(
      101,
      () => ({ source: randomIds(SOURCE), headlines: times(CANDIDATES, pick) }),
      (batch) => reranker.scores(batch),
    );
  const uncached = await timed(template);
  const store = times(STORE, template);
  await reranker.scores(
    times(STORE / CANDIDATES, (i) => ({ source: [0], headlines: store.slice(i * CANDIDATES, (i + 1) * CANDIDATES) })),
  );
  const cached = await timed(() => store[random.below(STORE)]);
  const peer = peerRate('rerank');
  return [compared('rerank', cached, peer), compared('rerank-uncached', uncached, peer)];
}

/** Like the peer, with no copy head and the whole vocabulary at every step. */
async function biset() {
  const settings = { ...PAPER.generator, copy: false };
  const model = new Biset(settings, (await openEngine('onnx')).load(initialBiset(settings, VOCABULARY, random)));
  const encoded = (ids: number[]) => ({ keys: [], ids, words: ids });
  const advance = (state: object, _: readonly number[], next: number) => (next === END ? undefined : state);
  const ours = await rate(
    11,
    () => ({ post: encoded(randomIds(SOURCE)), template: encoded(randomIds(TEMPLATE)) }),
    async (batch) =>
      beamSearch((await model.start(batch)).decoder, batch, {
        width: BEAM,
        maxLength: STEPS - 1,
        lengthPenalty: 1,
        advance,
      }),
  );
  return [compared('biset', ours, peerRate('biset'))];
}

export default async function (cases: string[]) {
  if (!hasShared()) return [];
  const rows = [];
  for (const [name, run] of Object.entries({ rerank, biset })) {
    if (cases.length === 0 || cases.includes(name)) rows.push(...(await run()));
  }
  return rows;
}
