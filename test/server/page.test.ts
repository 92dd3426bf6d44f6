// The page in real Chromium, in front of the embedded runtime.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, before, describe, test, type TestContext } from 'node:test';
import { type Browser, chromium, type Page } from 'playwright-core';
import { openEmbedded } from '../../dist/runtime/embedded.js';
import type { Headliner } from '../../dist/runtime/headliner.js';
import { type Server, startServer } from '../../dist/server/server.js';
import { localServer, NEWS } from '../sources/networks.ts';
import { inProject } from '../support/cli.ts';
import { tinyPipeline } from '../support/tiny.ts';
import { echoServer } from './client.ts';

const onPath = process.env
  .PATH!.split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
const skip = !executablePath && !process.env.CI && 'no Chromium on PATH; run .ci/install-browser, or set CHROMIUM';
const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

describe('the page', { skip }, () => {
  let browser: Browser;
  let headliner: Headliner;
  let server: Server;

  before(async () => {
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
    headliner = await openEmbedded({ pipeline: await tinyPipeline(), workers: 1 });
    server = await startServer(headliner, { port: 0 });
  });
  after(async () => {
    await browser?.close();
    await server?.close();
    await headliner?.close();
  });

  async function open(t: TestContext, url: string, width = 1280): Promise<{ page: Page; faults: string[] }> {
    const page = await browser.newPage({ viewport: { width, height: 800 } });
    t.after(() => page.close());
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
    await page.goto(url);
    return { page, faults };
  }

  async function write(page: Page, text: string): Promise<void> {
    await page.getByLabel('Post', { exact: true }).fill(text);
    await Promise.all([page.waitForResponse(/headlines/), page.click('#write')]);
    await page.waitForSelector('#write:enabled');
  }

  test('shows a headline, its candidates, the gate and the stages, and loads nothing from outside', async (t) => {
    const { page, faults } = await open(t, server.url);
    const [expected] = await headliner.write([{ id: 'a', text: NEWS }], { explain: true, alternatives: 2 });
    await write(page, NEWS);
    await page.waitForSelector('#gate span');
    assert.equal(await page.inputValue('#headline'), expected.headline);
    assert.deepEqual(
      await page.locator('#gate span').allTextContents(),
      expected.gate!.map(({ word }) => word),
    );
    await page.click('#more');
    const candidates = expected.candidates!.map(({ headline, score }) => headline + score.toFixed(2));
    assert.deepEqual(await page.locator('#candidates li').allTextContents(), candidates);
    await page.waitForSelector('#stages tr');
    assert.deepEqual(await page.locator('#stages th').allTextContents(), [
      'filter',
      'vocabulary',
      'retrieve',
      'rerank',
      'generate',
    ]);
    await write(page, 'Hello');
    await page.getByText('No headline: too short to summarise.').waitFor();
    assert.deepEqual(faults, []);
  });

  for (const pipeline of ['lcsts-bert', 'default']) {
    test(`offers no templates or gate for a generator that has none, in the ${pipeline} pipeline`, async (t) => {
      const bert = await openEmbedded({ pipeline, models: [inProject('test/fixtures/stored/v2/bundle')], workers: 1 });
      const own = await startServer(bert, { port: 0 });
      const { page, faults } = await open(t, own.url);
      t.after(() => own.close().then(bert.close));
      await write(page, '市议会今天决定关闭大桥进行维修');
      assert.notEqual(await page.inputValue('#headline'), '');
      assert.doesNotMatch(await page.innerText('#result'), /template|approve|gate/i);
      assert.deepEqual(faults, []);
    });
  }

  test('a corrected headline becomes a template, stays text, and fits a phone', async (t) => {
    const { page, faults } = await open(t, server.url, 360);
    const [post, headline] = [
      'Zookeepers weighed the newborn okapi calves on Tuesday morning',
      `${MARKUP} ${'w'.repeat(90)}`,
    ];
    await write(page, post);
    await page.fill('#headline', headline);
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.getByText('Approved as a template.').waitFor();
    await write(page, 'Visitors queued all day to see two okapi calves and their zookeepers');
    await page.getByText('Correct it if need be').waitFor();
    if (await page.isVisible('#more')) await page.click('#more');
    await page.locator('#candidates').getByText('w'.repeat(90)).waitFor();
    assert.equal(await page.locator('main img, main b').count(), 0);
    assert.ok(await page.evaluate('document.documentElement.scrollWidth <= 360'));
    assert.deepEqual(faults, []);
  });

  test('asks for the token, shows live results as text, and drops a deleted one', async (t) => {
    const { url, pipeline } = await echoServer(t, { token: 'secret' });
    const { page } = await open(t, url);
    for (const [token, then] of [
      ['wrong', 'That token was refused'],
      ['secret', 'connected'],
    ]) {
      await page.fill('#token', token);
      await page.getByRole('button', { name: 'Unlock' }).click();
      await page.getByText(then).waitFor();
    }
    await pipeline.send([
      { id: 'a', text: MARKUP },
      { id: 'b', text: 'Later' },
    ]);
    await page.getByText('Later').waitFor();
    assert.deepEqual(await page.locator('#stream .words').allTextContents(), ['Later', MARKUP]);
    await pipeline.send([{ id: 'b', status: 'filtered', reason: 'deleted' }]);
    await page.getByText('Later').waitFor({ state: 'detached' });
    assert.equal(await page.title(), 'Headwater');
  });

  test('a page on another site can neither read from the server nor post to it', async (t) => {
    const { url, pipeline } = await echoServer(t);
    const { host } = await localServer(t, (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Elsewhere'),
    );
    const { page } = await open(t, `http://${host}`);
    const outcomes = await page.evaluate(`Promise.allSettled([
      fetch('${url}/v1/status'),
      fetch('${url}/v1/results'),
      fetch('${url}/v1/headlines', { method: 'POST', body: '["a"]', headers: { 'content-type': 'application/json' } }),
      fetch('${url}/v1/headlines', { method: 'POST', body: '["a"]', mode: 'no-cors' }),
    ]).then((all) => all.map(({ status }) => status))`);
    assert.deepEqual([outcomes, pipeline.posts], [Array(4).fill('rejected'), 0]);
  });
});
