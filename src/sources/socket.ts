/** One WebSocket connection, read no faster than its messages are taken. */
import { WebSocket } from 'ws';
import { jsonRow } from '../corpus/json.js';
import { type Fields, MAX_RECORD, TOO_LONG } from '../corpus/row.js';
import { log } from '../log.js';
import { type ConnectionOptions, Declined, shown, SILENCE } from './reconnect.js';

/** With this many messages waiting, or this many bytes, reading stops and TCP holds the server back. */
const MOST_WAITING = 256;
const MOST_BYTES = 16 << 20;

/** Gives the JSON objects that arrived since the last were taken, and ends when the connection does. */
export async function* socketEvents(
  url: URL,
  headers: Record<string, string>,
  { signal, silence = SILENCE }: ConnectionOptions,
): AsyncIterable<Fields[]> {
  const socket = new WebSocket(url, {
    headers,
    maxPayload: MOST_BYTES,
    handshakeTimeout: silence,
    perMessageDeflate: false,
  });
  const waiting: Fields[] = [];
  let bytes = 0;
  let heard = true;
  let closed = false;
  let failure: Error | undefined;
  let wake = (): void => {};
  const stop = (error?: Error): void => {
    failure ??= error;
    socket.terminate();
  };

  socket.on('open', () => log.info({ feed: shown(url) }, 'connected'));
  socket.on('unexpected-response', (_, { statusCode = 0, headers: answer }) =>
    stop(new Declined(statusCode, { retryAfter: answer['retry-after'], location: answer.location })),
  );
  socket.on('error', (error) => (failure ??= error));
  socket.on('close', () => ((closed = true), wake()));
  socket.on('pong', () => (heard = true));
  socket.on('message', (data: Buffer) => {
    heard = true;
    const row = data.length > MAX_RECORD ? { fault: TOO_LONG } : jsonRow(data.toString(), 0);
    if (!('fields' in row)) return log.warn({ feed: shown(url), why: row.fault }, 'skipped a message');
    bytes += data.length;
    if (waiting.push(row.fields) >= MOST_WAITING || bytes >= MOST_BYTES) socket.pause();
    wake();
  });
  const watchdog = setInterval(() => {
    if (socket.readyState !== WebSocket.OPEN) return;
    if (!heard && !socket.isPaused) return stop(new Error('the server went silent'));
    heard = socket.isPaused;
    socket.ping();
  }, silence / 2);
  const abort = (): void => stop();
  signal.addEventListener('abort', abort);

  try {
    while (!signal.aborted) {
      if (waiting.length > 0) {
        const events = waiting.splice(0);
        bytes = 0;
        socket.resume();
        yield events;
      } else if (closed) break;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    if (failure && !signal.aborted) throw failure;
  } finally {
    clearInterval(watchdog);
    signal.removeEventListener('abort', abort);
    stop();
  }
}
