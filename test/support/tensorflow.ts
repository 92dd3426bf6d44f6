import { existsSync } from 'node:fs';

const linked = existsSync(
  new URL('../../node_modules/@tensorflow/tfjs-node-gpu/lib/napi-v8/tfjs_binding.node', import.meta.url),
);

/** For tests of the tensorflow engine. In CI its absence is a failure. */
export const needsTensorflow = {
  skip: !linked && !process.env.CI && 'libtensorflow is not linked: see docs/engines.md',
};
