// The fault scenarios at full size: `npm run test:faults`. FAULTS_SEED repeats a run's random choices.
import { randomInt } from 'node:crypto';
import { faultScenarios } from './faults.js';

faultScenarios({ records: 100_000, kills: 20, seed: Number(process.env.FAULTS_SEED ?? randomInt(2 ** 30)) });
