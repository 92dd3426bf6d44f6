import { openEngine } from '../../dist/engines/open.js';
import { servingSuite, trainingSuite } from '../support/engine-suite.ts';

servingSuite('wasm', () => openEngine('wasm'));
trainingSuite('wasm', () => openEngine('wasm'));
