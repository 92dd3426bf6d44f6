// What a process and its descendants use. Linux only, since it reads /proc.
import { readFileSync } from 'node:fs';

/** CPU seconds and resident megabytes. A process that has ended uses none. */
export function usageOf(pid: number): { cpu: number; memory: number } {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
    const own = { cpu: (fields[11] + fields[12]) / 100, memory: fields[21] / 256 };
    return children.map(usageOf).reduce((a, b) => ({ cpu: a.cpu + b.cpu, memory: a.memory + b.memory }), own);
  } catch {
    return { cpu: 0, memory: 0 };
  }
}
