// `npm run test:gpu`: the cuda engine on a real card. Without one it fails, since a pass must mean that it ran.
import { openTrainingEngine, placeOf } from '../../dist/engines/open.js';
import { cudaSuite } from './suite.ts';

console.log(`cuda runs ${placeOf(await openTrainingEngine('cuda'))}`);
const guarded = process.env.HEADWATER_CUDA_POOL === 'off';
cudaSuite({ guarded, batches: guarded ? 24 : 10_000 });
