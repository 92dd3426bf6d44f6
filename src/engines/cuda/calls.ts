/** Turns a call of a template in kernels/ into an entry point, with its operands' formulas fused in. */
import { powerOfTwo } from './memory.js';
import { type Code, type Launch, schedule, type Stored, type Type, Value } from './values.js';

/** A number is an int, and a value is read. A table is written `into`, or added to as `totals`. */
export type Operand = number | Value | { float: number } | { into: Stored } | { totals: Stored };
export type Layout = Pick<Launch, 'grid' | 'block'>;

/** The most threads in a block. */
export const THREADS = 512;
/** Enough threads to keep a large card busy. */
const CROWD = 2 ** 18;

const floatBits = new Float32Array(1);
const intBits = new Int32Array(floatBits.buffer);

export const arithmetic = (type: Type): Type => (type === 'int' ? 'int' : 'float');

class Entry implements Code {
  readonly args: Launch['args'] = [];
  readonly reads: Stored[] = [];
  readonly writes: Stored[] = [];
  readonly #parameters: string[] = [];
  readonly #functions = new Map<Value, string>();
  #body = '';

  int(value: number): string {
    return this.#parameter('int', value);
  }

  float(value: number): string {
    floatBits[0] = value;
    return this.#parameter('float', intBits[0]);
  }

  pointer(x: Stored): string {
    this.reads.push(x);
    return this.#parameter(`const ${x.type}* __restrict__`, x);
  }

  read(x: Value, at: readonly string[]): string {
    return `${this.#function(x.settled)}(${at.join(', ')})`;
  }

  source(template: string, operands: readonly Operand[]): string {
    const passed = operands.map((operand) => this.#operand(operand));
    return `(${this.#parameters.join(', ')}) {\n${this.#body}  ${template}(${passed.join(', ')});\n}\n`;
  }

  #operand(operand: Operand): string {
    if (typeof operand === 'number') return this.int(operand);
    if (operand instanceof Value) return this.#function(operand.settled);
    if ('float' in operand) return this.float(operand.float);
    const [table, x] = 'into' in operand ? [`Table<${operand.into.type}>`, operand.into] : ['Totals', operand.totals];
    this.writes.push(x);
    return `${table}{${this.#parameter(`${x.type}* __restrict__`, x)}, ${this.int(x.width)}}`;
  }

  #parameter(type: string, arg: Stored | number): string {
    const name = `p${this.args.length}`;
    this.args.push(arg);
    this.#parameters.push(`${type} ${name}`);
    return name;
  }

  #function(x: Value): string {
    let name = this.#functions.get(x);
    if (name) return name;
    const at = x.shape.map((_, axis) => `i${axis}`);
    const formula = x.formula(this, at);
    this.#functions.set(x, (name = `f${this.#functions.size}`));
    const head = `[&](${at.map((each) => `int ${each}`).join(', ')}) INLINE -> ${arithmetic(x.type)}`;
    this.#body += `  const auto ${name} = ${head} { return ${formula}; };\n`;
    return name;
  }
}

export interface Call {
  launch: Launch;
  /** Schedules it. If the kernel's third operand is a step of a loop, that may be given anew each time. */
  schedule(step?: number): void;
}

/** `template` names a kernel, with its template arguments if it has any. */
export function prepare(template: string, layout: Layout, operands: readonly Operand[]): Call {
  const entry = new Entry();
  const source = entry.source(template, operands);
  const launch = { kernel: template.split('<')[0], source, ...layout, args: entry.args };
  return {
    launch,
    schedule(step) {
      const work = step === undefined ? launch : { ...launch, args: launch.args.with(2, step) };
      schedule(work, entry.reads, entry.writes);
    },
  };
}

function layoutOf(rows: number, lanes: number, pieces: number): Layout {
  // A block is whole warps, since shuffles name every lane.
  const height = Math.max(1, Math.min(256 / lanes, Math.max(32 / lanes, powerOfTwo(rows / 256))));
  return { grid: [Math.ceil(rows / height), pieces], block: [lanes, height] };
}

/** For a kernel whose elements are independent. Its operands start with the rows and the width. */
export function overElements(kernel: string, rows: number, width: number, operands: readonly Operand[]): Call {
  const each = rows * width > CROWD ? 8 : 1;
  const lanes = Math.min(powerOfTwo(width), Math.max(32, Math.min(256, powerOfTwo(width / each))));
  const pieces = Math.min(65535, Math.ceil(width / lanes / each));
  return prepare(kernel, layoutOf(rows, lanes, pieces), [rows, width, ...operands]);
}

/** The same, for a kernel in which a row's threads work together. Few rows get more threads each. */
export function overRows(kernel: string, rows: number, width: number, operands: readonly Operand[]): Call {
  const lanes = Math.min(THREADS, powerOfTwo(width / 4), Math.max(32, powerOfTwo(CROWD / rows)));
  return prepare(kernel, layoutOf(rows, lanes, 1), [rows, width, ...operands]);
}
