// Run by tensorflow.test.ts, in a process that has the engine's environment.
import { openEngine } from '../../dist/engines/open.js';
import { servingSuite, trainingSuite } from '../support/engine-suite.ts';

servingSuite('tensorflow', () => openEngine('tensorflow'));
trainingSuite('tensorflow', () => openEngine('tensorflow'));
