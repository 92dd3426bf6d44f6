/** From a corpus to a stored template index. */
import type { ReadOptions } from '../corpus/options.js';
import { INDEX_FORMAT } from '../retrieval/pairs.js';
import { PairReader } from '../stages/pairs.js';
import { readPipeline } from '../stages/pipeline.js';
import { checkReplaceable } from '../storage/folder.js';
import type { Language } from '../text/language.js';

export async function buildIndex(
  files: readonly string[],
  options: ReadOptions & { output: string; pipeline?: string },
): Promise<{ language: Language; pairs: number; rejected: number }> {
  await checkReplaceable(options.output, INDEX_FORMAT);
  const reader = new PairReader(files, options, (await readPipeline(options.pipeline)).filter);
  const pairs = await reader.index();
  await pairs.save(options.output);
  return { language: pairs.language, pairs: pairs.size, rejected: reader.rejected };
}
