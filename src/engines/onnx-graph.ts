/** Collects nodes and constants, and serialises them as an ONNX model. */
import { hash } from 'node:crypto';
import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as Attribute,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type TypeProtoSchema,
  type ValueInfoProtoSchema,
  ModelProtoSchema,
  TensorProto_DataType as DataType,
} from 'onnx-buf';
import type { Tensor } from '../models/ops/tensor.js';

type Data = Float32Array | Int32Array | Int8Array | Uint8Array | BigInt64Array;
type Attributes = Record<string, number | number[] | string | { float: number }>;
type Graph = {
  node: MessageInitShape<typeof NodeProtoSchema>[];
  initializer: MessageInitShape<typeof TensorProtoSchema>[];
} & Record<'input' | 'output', MessageInitShape<typeof ValueInfoProtoSchema>[]>;

const TYPES: Record<string, DataType> = {
  Float32Array: DataType.FLOAT,
  Int32Array: DataType.INT32,
  Int8Array: DataType.INT8,
  Uint8Array: DataType.UINT8,
  BigInt64Array: DataType.INT64,
};

/** The example's type and rank, and any size. */
function typeOf({ shape, data }: Tensor): MessageInitShape<typeof TypeProtoSchema> {
  const tensor = { elemType: TYPES[data.constructor.name], shape: { dim: shape.map(() => ({})) } };
  return { value: { case: 'tensorType', value: tensor } };
}

function contentsOf(data: Data): MessageInitShape<typeof TensorProtoSchema> {
  const rawData = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
  return { dataType: TYPES[data.constructor.name], rawData };
}

function serialised(parts: Graph): Uint8Array {
  const graph = { name: 'headwater', ...parts };
  const domains = new Set(graph.node.map(({ domain }) => domain));
  const opsetImport = [...domains].map((domain) => ({ domain, version: domain ? 1n : 18n }));
  return toBinary(ModelProtoSchema, create(ModelProtoSchema, { irVersion: 8n, opsetImport, graph }));
}

/** A value in a graph is its name. */
export class OnnxGraph {
  readonly #graph: Graph = { node: [], initializer: [], input: [], output: [] };
  /** What makes each constant that is not worked out until it is stored. */
  readonly #deferred = new Map<string, () => Data>();
  #names = 0;

  input(name: string, example: Tensor): string {
    this.#graph.input.push({ name, type: typeOf(example) });
    return name;
  }

  output(name: string, value: string, example?: Tensor): void {
    this.#graph.node.push({ opType: 'Identity', input: [value], output: [name] });
    this.#graph.output.push({ name, type: example && typeOf(example) });
  }

  constant(data: Data, shape: number[] = [data.length]): string {
    const name = `constant${this.#names++}`;
    this.#graph.initializer.push({ name, dims: shape.map(BigInt), ...contentsOf(data) });
    return name;
  }

  /** A constant whose `name` says what it holds, in a graph's fingerprint. It is made only if the graph is serialised. */
  deferred(name: string, shape: number[], make: () => Data): string {
    if (!this.#deferred.has(name)) this.#graph.initializer.push({ name, dims: shape.map(BigInt) });
    this.#deferred.set(name, make);
    return name;
  }

  scalar(value: number): string {
    return this.constant(Float32Array.of(value), []);
  }

  longs(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  /** `type` may start with a domain and a colon. */
  nodes(type: string, input: string[], outputs: number, attributes: Attributes = {}): string[] {
    const [opType, domain] = type.split(':').toReversed();
    const output = Array.from({ length: outputs }, () => `${opType}${this.#names++}`);
    const attribute = Object.entries(attributes).map(([name, value]) => {
      if (typeof value === 'string') return { name, type: Attribute.STRING, s: Buffer.from(value) };
      if (typeof value === 'number') return { name, type: Attribute.INT, i: BigInt(value) };
      if ('float' in value) return { name, type: Attribute.FLOAT, f: value.float };
      return { name, type: Attribute.INTS, ints: value.map(BigInt) };
    });
    this.#graph.node.push({ opType, domain, input, output, attribute });
    return output;
  }

  node(type: string, input: string[], attributes?: Attributes): string {
    return this.nodes(type, input, 1, attributes)[0];
  }

  /** ONNX Runtime would run even the nodes that no output depends on. */
  #pruned(): Graph {
    const needed = new Set(this.#graph.output.map(({ name }) => name));
    const node = this.#graph.node.toReversed().filter(({ input = [], output = [] }) => {
      const used = output.some((name) => needed.has(name));
      if (used) for (const name of input) needed.add(name);
      return used;
    });
    return {
      ...this.#graph,
      node: node.toReversed(),
      initializer: this.#graph.initializer.filter(({ name }) => needed.has(name)),
    };
  }

  /** A checksum of all but the deferred constants' contents. */
  fingerprint(): string {
    return hash('sha256', serialised(this.#pruned()));
  }

  serialise(): Uint8Array {
    const graph = this.#pruned();
    const initializer = graph.initializer.map((constant) => {
      const make = this.#deferred.get(constant.name!);
      return make ? Object.assign(contentsOf(make()), constant) : constant;
    });
    return serialised({ ...graph, initializer });
  }
}
