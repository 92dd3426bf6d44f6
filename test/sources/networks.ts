// Model-written records in the networks' own JSON, and local servers that stand in for the networks.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { TestContext } from 'node:test';
import { type WebSocket, WebSocketServer } from 'ws';

export const START = 1_783_000_000_000_000;
export const NEWS = 'The city council voted on Tuesday to close the old bridge for repairs';

export function jetstreamEvent(second: number, rkey: string, operation = 'create') {
  const record = operation === 'delete' ? undefined : { text: NEWS };
  const commit = { rev: `rev${second}`, operation, collection: 'app.bsky.feed.post', rkey, record };
  return { did: 'did:plc:example', time_us: START + second * 1e6, kind: 'commit', commit };
}

export function status(id: string, words = NEWS) {
  return { id, visibility: 'public', account: { id: '1' }, content: words && `<p>${words}</p>`, reblog: null };
}

export async function localServer(t: TestContext, listener?: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => (server.close(), server.closeAllConnections()));
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** `greet` gets each connection, with how many came before it. */
export async function socketServer(t: TestContext, greet: (socket: WebSocket, turn: number) => void, autoPong = true) {
  const { server, host } = await localServer(t);
  const sockets = new WebSocketServer({ server, autoPong });
  const requests: { url: URL; authorization?: string }[] = [];
  sockets.on('connection', (socket, { url, headers }) => {
    socket.on('error', () => {});
    greet(socket, requests.push({ url: new URL(url!, `ws://${host}`), authorization: headers.authorization }) - 1);
  });
  t.after(() => sockets.clients.forEach((socket) => socket.terminate()));
  return { address: `ws://${host}`, requests };
}

export function send(socket: WebSocket, ...events: unknown[]): void {
  for (const event of events) socket.send(JSON.stringify(event));
}
