/** Calls the server, and asks for the token when the server wants one. */
import { byId } from './dom.js';

let unlocking;

/** The token lasts as long as the tab, and never goes into an address. */
function unlock() {
  unlocking ??= new Promise((resolve) => {
    const form = byId('unlock');
    if (sessionStorage.token) form.querySelector('label').textContent = 'That token was refused; try again';
    form.hidden = false;
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.token = byId('token').value.replace(/[^!-~]/g, '');
      form.reset();
      form.hidden = true;
      unlocking = undefined;
      resolve();
    };
  });
  return unlocking;
}

/** Gives a successful response, or throws the server's own explanation. */
export async function call(method, path, body) {
  const { token } = sessionStorage;
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error('the server cannot be reached');
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token === sessionStorage.token) await unlock();
    return call(method, path, body);
  }
  const { error = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new Error(error);
}
