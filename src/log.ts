/** Structured logs, as JSON Lines on standard error. HEADWATER_LOG sets the level. */
import { destination, pino, stdTimeFunctions } from 'pino';

export const log = pino(
  {
    level: process.env.HEADWATER_LOG ?? 'info',
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  },
  destination({ fd: 2, sync: true }),
);
