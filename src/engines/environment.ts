/** The environment that a process must start with to run an engine well: native libraries read it as they load. */
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The C++ runtime beside a libtensorflow that `scripts/link-tensorflow.sh` linked, if it came with its own. */
function linkedRuntime(): string | undefined {
  const folders = createRequire(import.meta.url).resolve.paths('@tensorflow/tfjs-node-gpu') ?? [];
  return folders.map((folder) => join(folder, '@tensorflow/tfjs-node-gpu/deps/lib/libstdc++.so.6')).find(existsSync);
}

let hasBfloat16: boolean | undefined;

/** Whether the processor multiplies bfloat16 numbers, and libtensorflow was started with oneDNN, which uses that. */
export function multipliesInBfloat16(): boolean {
  if (process.platform !== 'linux' || process.env.TF_ENABLE_ONEDNN_OPTS !== '1') return false;
  return (hasBfloat16 ??= /\b(?:avx512|amx)_bf16\b/.test(readFileSync('/proc/cpuinfo', 'utf8')));
}

/** This process's environment, with what the engine needs. The user's own settings win. */
export function engineEnvironment(engine = 'auto', threads = 1): NodeJS.ProcessEnv {
  // Large tensors come and go at every step; by default glibc would fault their pages in afresh each time.
  const memory = { MALLOC_MMAP_THRESHOLD_: String(2 ** 30), MALLOC_TRIM_THRESHOLD_: String(2 ** 30) };
  if (engine !== 'tensorflow') return { ...memory, ...process.env };
  const runtime = linkedRuntime();
  return {
    ...memory,
    TF_CPP_MIN_LOG_LEVEL: '2',
    TF_ENABLE_ONEDNN_OPTS: '0',
    TF_NUM_INTRAOP_THREADS: String(threads),
    TF_NUM_INTEROP_THREADS: '1',
    ...process.env,
    ...(runtime && { LD_PRELOAD: [runtime, process.env.LD_PRELOAD].filter(Boolean).join(':') }),
  };
}
