// The cuda engine on the stand-in, which runs its kernels on the CPU.
import { describe } from 'node:test';
import { needsStandIn, standInEnvironment } from './stand-in.ts';
import { cudaSuite } from './suite.ts';

describe('on the CUDA stand-in', needsStandIn, () => {
  Object.assign(process.env, standInEnvironment());
  cudaSuite({ guarded: true, batches: 24 });
});
