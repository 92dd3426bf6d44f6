/** One card: its context and stream, and the way that work is put on it. */
import koffi from 'koffi';
import { LRUCache } from 'lru-cache';
import { hasCode } from '../../errors.js';
import type { Card } from '../../models/ops/ops.js';
import type { Tensor } from '../../models/ops/tensor.js';
import { CONSTANTS } from './api.js';
import { THREADS } from './calls.js';
import { Compiler, digest } from './compiler.js';
import {
  type Cublas,
  type Driver,
  type Handle,
  loadCublas,
  loadDriver,
  loadNvrtc,
  out,
  text,
  versionsFor,
} from './libraries.js';
import { Memory, withRoom } from './memory.js';
import type { Launch, Product, Stored } from './values.js';

/** What NVIDIA advises for Hopper. With its own workspace, cuBLAS allocates nothing while a graph is captured. */
const WORKSPACE = 32 * 2 ** 20;
const MOST_GRAPHS = 256;
const ONE = Float32Array.of(1);
const ZERO = Float32Array.of(0);

/** A launch copies its arguments at once, so all can share these eight-byte slots, and the list of their addresses. */
const slots = new Uint32Array(2 * 1024);
const slotAddresses = BigUint64Array.from({ length: 1024 }, (_, i) => koffi.address(slots) + BigInt(8 * i));

let current: Device | undefined;

export class Device {
  readonly card: Card;
  readonly memory: Memory;
  readonly #driver: Driver;
  readonly #cublas: Cublas;
  readonly #compiler: Compiler;
  readonly #context: Handle;
  readonly #stream: Handle;
  readonly #blas: Handle;
  /** By source. */
  readonly #functions = new Map<string, Handle>();
  readonly #seen = new LRUCache<string, true>({ max: 16 * MOST_GRAPHS });
  readonly #graphs = new LRUCache<string, Handle>({
    max: MOST_GRAPHS,
    dispose: (graph) => this.#driver.cuGraphExecDestroy(graph),
  });
  #capturing = false;

  constructor(index: number, pooled: boolean) {
    const driver = (this.#driver = loadDriver());
    const major = Math.floor(out<number>((slot) => driver.cuDriverGetVersion(slot)) / 1000);
    if (major < 12) throw new Error(`the driver is for CUDA ${major}, not 12 or later`);
    driver.cuInit(0);
    const count = out<number>((slot) => driver.cuDeviceGetCount(slot));
    if (index >= count) throw new Error(`there is no device ${index}: the driver has ${count}, numbered from 0`);
    const device = out<number>((slot) => driver.cuDeviceGet(slot, index));
    const attribute = (which: number): number => out((slot) => driver.cuDeviceGetAttribute(slot, which, device));
    this.card = {
      index,
      name: text(256, (buffer) => driver.cuDeviceGetName(buffer, 256, device)),
      memory: out((slot) => driver.cuDeviceTotalMem_v2(slot, device)),
    };
    const architecture =
      10 * attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
      attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    const versions = versionsFor(major, architecture);
    this.#compiler = new Compiler(loadNvrtc(versions), architecture);
    const cublas = (this.#cublas = loadCublas(versions));

    this.#context = out((slot) => driver.cuDevicePrimaryCtxRetain(slot, device));
    this.enter();
    this.#stream = out((slot) => driver.cuStreamCreate(slot, CONSTANTS.CU_STREAM_NON_BLOCKING));
    this.memory = new Memory(driver, this, pooled);
    this.#blas = out((slot) => cublas.cublasCreate_v2(slot));
    // In this order, because setting the stream resets the workspace.
    cublas.cublasSetStream_v2(this.#blas, this.#stream);
    cublas.cublasSetWorkspace_v2(this.#blas, this.memory.allocate(WORKSPACE).address, WORKSPACE);
    cublas.cublasSetMathMode(this.#blas, CONSTANTS.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  }

  /** A thread has one current context, and a process may hold several cards. */
  enter(): void {
    if (current !== this) this.#driver.cuCtxSetCurrent(this.#context);
    // oxlint-disable-next-line no-this-alias
    current = this;
  }

  /** Waits for all that is queued. This is where a kernel's own failure is thrown. */
  finish(): void {
    this.enter();
    this.#driver.cuStreamSynchronize(this.#stream);
  }

  /** Comes before any memory is freed: a graph holds on to the allocations that it captured, not just their addresses. */
  forgetGraphs(): void {
    this.finish();
    this.#graphs.clear();
  }

  /** Any call may need memory, since the driver loads kernels and cuBLAS takes workspace only when first used. */
  #call<Result>(call: () => Result): Result {
    this.enter();
    // Nothing may be freed during a capture.
    return this.#capturing ? call() : withRoom(call, () => this.memory.freeSpare());
  }

  /** Bytes that no process has taken. */
  get free(): number {
    this.enter();
    return out((slot) => this.#driver.cuMemGetInfo_v2(slot, [0]));
  }

  get graphs(): number {
    return this.#graphs.size;
  }

  upload(address: number, from: Handle | Tensor['data'], bytes: number): void {
    this.enter();
    this.#driver.cuMemcpyHtoDAsync_v2(address, from, bytes, this.#stream);
  }

  download(to: Handle | Tensor['data'], address: number, bytes: number): void {
    this.enter();
    this.#driver.cuMemcpyDtoHAsync_v2(to, address, bytes, this.#stream);
  }

  /** Makes sure of these launches' kernels. The new ones are compiled together, which is much quicker. */
  load(launches: readonly Launch[]): void {
    const missing = launches.filter(({ source }) => !this.#functions.has(source));
    if (missing.length === 0) return;
    const names = new Map(missing.map(({ kernel, source }) => [source, `${kernel}_${digest(source).slice(0, 12)}`]));
    const files = ['common.cuh', ...new Set(missing.map(({ kernel }) => `${kernel}.cu`))];
    const program = [
      ...files.map((file) => `#include "${file}"\n`),
      ...Array.from(
        names,
        ([source, name]) => `extern "C" __global__ void __launch_bounds__(${THREADS}) ${name}${source}`,
      ),
    ];
    const cubin = this.#compiler.cubin(program.join(''));
    const module = this.#call(() => out<Handle>((slot) => this.#driver.cuModuleLoadData(slot, cubin)));
    for (const [source, name] of names) {
      const kernel = this.#call(() => out<Handle>((slot) => this.#driver.cuModuleGetFunction(slot, module, name)));
      this.#functions.set(source, kernel);
    }
  }

  launch({ source, grid, block, args }: Launch): void {
    for (let i = 0; i < args.length; i++) {
      const arg = args[i];
      const bits = typeof arg === 'number' ? arg : arg.address;
      slots[2 * i] = bits;
      slots[2 * i + 1] = bits / 2 ** 32;
    }
    const kernel = this.#functions.get(source);
    this.#call(() =>
      this.#driver.cuLaunchKernel(kernel, ...grid, 1, ...block, 1, 0, this.#stream, slotAddresses, null),
    );
  }

  /** With `tf32`, floats are rounded to ten bits so that tensor cores can take them. */
  multiply({ a, b, c, m, n, k, batch, transposeA, transposeB }: Product, tf32: boolean): void {
    const turn = (transposed: boolean): number => (transposed ? CONSTANTS.CUBLAS_OP_T : CONSTANTS.CUBLAS_OP_N);
    const matrix = (x: Stored): number[] => [
      x.address,
      x.type === 'half' ? CONSTANTS.CUDA_R_16F : CONSTANTS.CUDA_R_32F,
      x.pitch,
      ...(batch > 1 ? [(x.rows / batch) * x.pitch] : []),
    ];
    // cuBLAS is column-major, so it is asked for cᵀ = bᵀ·aᵀ.
    const sizes = [this.#blas, turn(transposeB), turn(transposeA), n, m, k];
    const operands = [...sizes, ONE, ...matrix(b), ...matrix(a), ZERO, ...matrix(c)];
    const compute = tf32 && a.type === 'float' ? CONSTANTS.CUBLAS_COMPUTE_32F_FAST_TF32 : CONSTANTS.CUBLAS_COMPUTE_32F;
    this.#call(() =>
      batch > 1
        ? this.#cublas.cublasGemmStridedBatchedEx(...operands, batch, compute, CONSTANTS.CUBLAS_GEMM_DEFAULT)
        : this.#cublas.cublasGemmEx(...operands, compute, CONSTANTS.CUBLAS_GEMM_DEFAULT),
    );
  }

  /**
   * Queues work that `key` names in full, addresses included. The second time, it is captured as a graph, and from
   * then on it costs one launch. With no memory for a graph, it is queued as it was the first time.
   */
  replay(key: string, enqueue: () => void): void {
    this.enter();
    let graph = this.#graphs.get(key);
    if (!graph && !this.#seen.has(key)) {
      this.#seen.set(key, true);
      return enqueue();
    }
    try {
      if (!graph) {
        this.#seen.delete(key);
        this.#graphs.set(key, (graph = this.#capture(enqueue)));
      }
      this.#driver.cuGraphLaunch(graph, this.#stream);
    } catch (error) {
      if (!hasCode(error, 'out-of-memory')) throw error;
      this.forgetGraphs();
      enqueue();
    }
  }

  #capture(enqueue: () => void): Handle {
    const driver = this.#driver;
    const end = (): Handle => out((slot) => driver.cuStreamEndCapture(this.#stream, slot));
    driver.cuStreamBeginCapture_v2(this.#stream, CONSTANTS.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    this.#capturing = true;
    try {
      enqueue();
    } catch (error) {
      try {
        driver.cuGraphDestroy(end());
      } catch {
        // A spoilt capture fails to end, which says less than what spoilt it.
      }
      throw error;
    } finally {
      this.#capturing = false;
    }
    const graph = end();
    try {
      return out((slot) => driver.cuGraphInstantiateWithFlags(slot, graph, 0));
    } finally {
      driver.cuGraphDestroy(graph);
    }
  }
}
