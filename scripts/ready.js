// Installs and builds whatever a checkout lacks. It runs before anything is installed, so it is plain JavaScript.
// With --kafka it also compiles node-rdkafka. All that it prints goes to standard error.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] });
  return status === 0;
}

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json') - 5000) {
  if (!run('npm install --include=dev --no-audit --no-fund')) process.exit(1);
}
if (!run('tsc')) process.exit(1);
if (process.argv.includes('--kafka') && !existsSync('node_modules/node-rdkafka/build/Release/node-librdkafka.node')) {
  console.error('Compiling node-rdkafka, which takes a few minutes.');
  if (!run('npm rebuild node-rdkafka --ignore-scripts=false')) {
    console.error('node-rdkafka did not compile, so the Kafka runtime is unavailable: see docs/kafka.md.');
  }
}
