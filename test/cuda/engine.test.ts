// The cuda engine on the stand-in, which runs its kernels on the CPU, and then through NVIDIA's compiler.
import { describe } from 'node:test';
import { testBindings, watchPrograms } from './nvidia.ts';
import { needsStandIn, standInEnvironment } from './stand-in.ts';
import { cudaSuite } from './suite.ts';

describe('on the CUDA stand-in', needsStandIn, () => {
  Object.assign(process.env, standInEnvironment());
  const testCompiling = watchPrograms();
  cudaSuite({ guarded: true, batches: 24 });
  testCompiling();
});

testBindings();
