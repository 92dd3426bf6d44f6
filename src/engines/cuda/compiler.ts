/** Compiles kernels with NVRTC for one architecture, and keeps the machine code on disk. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { HeadwaterError, messageOf } from '../../errors.js';
import { log } from '../../log.js';
import { inCache } from '../../storage/cache.js';
import { type Handle, type Nvrtc, out, text } from './libraries.js';

const KERNELS = new URL('../../../kernels/', import.meta.url);

export function digest(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex').slice(0, 24);
}

export class Compiler {
  readonly #names = readdirSync(KERNELS).toSorted();
  readonly #files = this.#names.map((name) => readFileSync(new URL(name, KERNELS), 'utf8'));
  readonly #options: string[];
  readonly #folder: string;

  /** `architecture` is a compute capability, such as 90. */
  constructor(
    private readonly nvrtc: Nvrtc,
    architecture: number,
  ) {
    this.#options = [`--gpu-architecture=sm_${architecture}`, '--std=c++17', '--device-as-default-execution-space'];
    const version = [[0], [0]];
    nvrtc.nvrtcVersion(...version);
    this.#folder = inCache('kernels', digest([version, this.#options, this.#files].join()));
  }

  /** The machine code of a program that may include any file of kernels/. */
  cubin(source: string): Buffer {
    const file = join(this.#folder, digest(source));
    if (existsSync(file)) {
      // The driver takes no length with an image, so it must never be given a damaged one.
      const stored = readFileSync(file);
      const cubin = Buffer.from(stored.subarray(24));
      if (stored.toString('latin1', 0, 24) === digest(cubin)) return cubin;
    }
    const cubin = this.compile(source);
    try {
      mkdirSync(this.#folder, { recursive: true });
      writeFileAtomic.sync(file, Buffer.concat([Buffer.from(digest(cubin)), cubin]), { fsync: false });
    } catch (error) {
      log.debug({ reason: messageOf(error) }, 'could not keep compiled kernels');
    }
    return cubin;
  }

  /** The same, past the cache. */
  compile(source: string): Buffer {
    const { nvrtc } = this;
    const program = out<Handle>((slot) =>
      nvrtc.nvrtcCreateProgram(slot, source, 'entries.cu', this.#names.length, this.#files, this.#names),
    );
    try {
      nvrtc.nvrtcCompileProgram(program, this.#options.length, this.#options);
      const cubin = Buffer.alloc(out<number>((slot) => nvrtc.nvrtcGetCUBINSize(program, slot)));
      nvrtc.nvrtcGetCUBIN(program, cubin);
      return cubin;
    } catch (error) {
      const bytes = out<number>((slot) => nvrtc.nvrtcGetProgramLogSize(program, slot));
      const report = text(bytes, (buffer) => nvrtc.nvrtcGetProgramLog(program, buffer));
      throw new HeadwaterError('device-lost', `NVRTC failed on ${this.#options[0]}: ${report}`, { cause: error });
    } finally {
      nvrtc.nvrtcDestroyProgram([program]);
    }
  }
}
