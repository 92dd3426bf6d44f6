// Builds the stand-in for NVIDIA's libraries, once for each version of its source.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inProject } from '../support/cli.ts';

const SOURCE = inProject('test/cuda/stand-in');

function canBuild(): boolean {
  try {
    execFileSync('g++', ['-fsyntax-only', '-xc++', '-'], { input: '_Float16 x;', stdio: 'pipe' });
    return process.platform === 'linux';
  } catch {
    return false;
  }
}

/** In CI the compiler's absence is a failure. */
export const needsStandIn = { skip: !process.env.CI && !canBuild() && 'the CUDA stand-in needs Linux and g++ 12' };

/** What makes a process take the stand-in for a card. Its kernels are cached beside it. */
export function standInEnvironment(): Record<string, string> {
  const sources = readdirSync(SOURCE).map((name) => readFileSync(join(SOURCE, name)));
  const version = createHash('sha256').update(Buffer.concat(sources)).digest('hex').slice(0, 12);
  const folder = inProject(`node_modules/.cache/cuda-stand-in/${version}`);
  const library = join(folder, 'libcuda.so.1');
  if (!existsSync(library)) {
    mkdirSync(folder, { recursive: true });
    const flags = '-std=c++17 -O2 -fopenmp-simd -U_FORTIFY_SOURCE -shared -fPIC -Wl,-soname,libstand-in.so'.split(' ');
    const built = join(folder, `${process.pid}`);
    execFileSync('g++', [...flags, `-DSTAND_IN_FOLDER="${SOURCE}"`, join(SOURCE, 'library.cpp'), '-o', built]);
    for (const name of ['libcublas.so.13', 'libnvrtc.so.13']) {
      symlinkSync('libcuda.so.1', `${built}.link`);
      renameSync(`${built}.link`, join(folder, name));
    }
    renameSync(built, library);
  }
  return { HEADWATER_CUDA_PATH: folder, XDG_CACHE_HOME: folder };
}
