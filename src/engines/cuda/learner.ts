/** Training on the card. Between checkpoints, only a batch goes in and only its loss comes out. */
import type { AdamTerms, Learner, Learning, Loss, TrainingEngine } from '../../models/ops/ops.js';
import type { Random } from '../../models/ops/random.js';
import type { Tensor } from '../../models/ops/tensor.js';
import { mapValues } from '../../map-values.js';
import { gradientsOf, onBackend } from '../tfjs.js';
import { reduce, scatter } from './algebra.js';
import { overElements } from './calls.js';
import type { Device } from './device.js';
import { constant, fill, mul, places } from './formulas.js';
import type { Block } from './memory.js';
import { Plan } from './plan.js';
import { BACKEND, tensorOf, valueOf } from './tfjs-backend.js';
import { DeviceTrainingOps } from './training-ops.js';
import { Stored, type Value } from './values.js';

const GROUPS = ['weights', 'first', 'second', 'gradients'] as const;
type Group = (typeof GROUPS)[number];
/** Each weight starts a row of this many floats. */
const ROW = 1024;

function trace<In extends string>(
  loss: Loss<In>,
  weights: Record<string, Value>,
  inputs: Record<In, Tensor>,
  random?: Random,
  names?: readonly string[],
): { total: Value; gradients: Record<string, Value> } {
  return onBackend(BACKEND, () => {
    const tensors = mapValues(weights, tensorOf);
    const { total, gradients } = gradientsOf(DeviceTrainingOps, loss, tensors, inputs, random, names);
    return { total: valueOf(total), gradients: mapValues(gradients, valueOf) };
  });
}

/** For weights that are on the host. */
export function differentiator(device: Device, tf32: boolean): TrainingEngine['differentiate'] {
  return (loss, weights, inputs, random, names) => {
    const { total, gradients } = trace(loss, mapValues(weights, Stored.input), inputs, random, names);
    const [sum, ...slopes] = new Plan(device, { results: [total, ...Object.values(gradients)], tf32 }).run();
    const named = Object.keys(gradients).map((name, i) => [name, slopes[i].data]);
    return { loss: sum.data[0], gradients: Object.fromEntries(named) };
  };
}

export class DeviceLearner implements Learner {
  /** It holds each group in turn, as a table of `#rows` rows. */
  readonly #block: Block;
  readonly #firstRows: Record<string, number>;
  #rows = 0;
  #norm?: Plan;

  constructor(
    private readonly device: Device,
    private readonly state: Learning,
    private readonly names: readonly string[],
    private readonly tf32: boolean,
  ) {
    this.#firstRows = mapValues(state.weights, ({ data }) => {
      const first = this.#rows;
      this.#rows += Math.ceil(data.length / ROW);
      return first;
    });
    this.#block = device.memory.allocate(4 * GROUPS.length * this.#rows * ROW);
    const gradients = this.#table('gradients');
    new Plan(device, { effects: [fill(gradients, constant(0, gradients.shape))] }).run();
    this.#transfer((address, data) => device.upload(address, data, data.byteLength));
  }

  #address(group: Group, row: number): number {
    return this.#block.address + 4 * ROW * (GROUPS.indexOf(group) * this.#rows + row);
  }

  #table(group: Group): Stored {
    return Stored.at(this.#address(group, 0), [this.#rows, ROW], 'float');
  }

  #tensor(group: Group, name: string): Stored {
    return Stored.at(this.#address(group, this.#firstRows[name]), this.state.weights[name].shape, 'float');
  }

  #transfer(copy: (address: number, data: Float32Array) => void): void {
    for (const group of ['weights', 'first', 'second'] as const) {
      for (const [name, { data }] of Object.entries(this.state[group])) copy(this.#tensor(group, name).address, data);
    }
    this.device.finish();
  }

  add<In extends string>(loss: Loss<In>, inputs: Record<In, Tensor>, random: Random): number {
    const weights = mapValues(this.state.weights, (_, name) => this.#tensor('weights', name));
    const { total, gradients } = trace(loss, weights, inputs, random, this.names);
    const effects = this.names.map((name) => {
      const totals = this.#tensor('gradients', name);
      scatter(gradients[name], places([totals.rows]), { totals });
      return totals;
    });
    return new Plan(this.device, { results: [total], effects, adds: true, tf32: this.tf32 }).run()[0].data[0];
  }

  squaredNorm(): number {
    const all = this.#table('gradients');
    this.#norm ??= new Plan(this.device, { results: [reduce('Sum', reduce('Sum', mul(all, all), 1), 0)] });
    return this.#norm.run()[0].data[0];
  }

  /** Only queues the work, so that the next step is traced meanwhile. */
  update(termsOf: (name: string) => AdamTerms): void {
    const launches = this.names.map((name) => {
      const { factor, bound, l2, beta1, beta2, epsilon, keep, pace } = termsOf(name);
      const terms = [factor, bound, l2, beta1, beta2, epsilon, keep, pace].map((float) => ({ float }));
      const tables = GROUPS.map((group) => ({ into: this.#tensor(group, name) }));
      return overElements('adam', tables[0].into.rows, tables[0].into.width, [...tables, ...terms]).launch;
    });
    this.device.load(launches);
    for (const launch of launches) this.device.launch(launch);
  }

  pull(): void {
    this.#transfer((address, data) => this.device.download(data, address, data.byteLength));
  }

  release(): void {
    this.device.memory.free(this.#block);
  }
}
