// What a user meets before any post is read: the help, and what gets loaded.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { Command } from 'commander';
import { openKafka } from '../../dist/index.js';
import { inProject } from '../support/cli.ts';
import { scratch } from '../support/tiny.ts';

for (const name of readdirSync(inProject('src/cli/commands')).map((file) => basename(file, '.ts'))) {
  test(`the help of ${name} has an example that the command accepts`, async (t) => {
    let help = '';
    const program = new Command().exitOverride().configureOutput({ writeOut: (text) => (help += text) });
    (await import(`../../dist/cli/commands/${name}.js`)).register(program);
    const [command] = program.commands;
    command.outputHelp();
    const example = /^Example:\n {2}headwater (.+)$/m.exec(help)?.[1];
    assert.ok(example, help);

    const ran = t.mock.fn();
    command.action(ran);
    await program.parseAsync(example.split(' '), { from: 'user' });
    assert.equal(ran.mock.callCount(), 1);
  });
}

test("the library loads Kafka's packages only when it opens Kafka", async () => {
  const script = `import(${JSON.stringify(new URL('../../dist/index.js', import.meta.url))})
    .then(() => console.log(Object.keys(require.cache).join('\\n')))`;
  const { stdout } = spawnSync(process.execPath, ['--eval', script], { encoding: 'utf8' });
  assert.match(stdout, /node_modules.pino/);
  assert.doesNotMatch(stdout, /node_modules.(?:kafkajs|avsc|node-rdkafka)/);
  await assert.rejects(openKafka({ brokers: [], pipeline: 'absent' }), { code: 'bad-pipeline' });
});

test('the installed command runs, or says that its package was not built', () => {
  const { bin, version } = JSON.parse(readFileSync(inProject('package.json'), 'utf8'));
  const start = (file) => spawnSync(process.execPath, [file, '--version'], { encoding: 'utf8' });
  assert.equal(start(inProject(bin.headwater)).stdout.trim(), version);

  const unbuilt = scratch();
  for (const file of ['package.json', bin.headwater]) cpSync(inProject(file), join(unbuilt, file));
  const { status, stderr } = start(join(unbuilt, bin.headwater));
  assert.equal(status, 1);
  assert.match(stderr, /without being built; run `npm start && npm pack`/);
});
