// The fault scenarios in the short form that CI runs.
import { faultScenarios } from './faults.js';

faultScenarios({ records: 2000, kills: 5, seed: 1, short: true });
