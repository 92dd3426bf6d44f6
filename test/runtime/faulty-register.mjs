// For NODE_OPTIONS=--import: puts faulty-stages.mjs into every host process.
import { register } from 'node:module';

if (process.argv[1]?.endsWith('host-process.js')) register('./faulty-hooks.mjs', import.meta.url);
