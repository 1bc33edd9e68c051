// Preloaded into `node --test`. Node still finds and starts the test files, but each reports to us
// directly: Node's own channel is the file's standard output, where any text can be printed.
'use strict';
const { signals } = require('node:os').constants;
const { join, resolve } = require('node:path');
const { followChildren, preload, takeVariable } = require('./children.cjs');
const { explain, record, settings } = require('./record.cjs');
const tracer = require('./tracer.cjs');

const PLANTED_PATIENCE_MS = 10000;
const ERRORS_KEPT = 8192;
let failed = false;
let started = false;

/**
 * @param {import('node:child_process').ChildProcess} child
 * @param {string} file
 */
function watch(child, file) {
  let errors = '';
  child.stderr?.on('data', (text) => (errors = (errors + text).slice(-ERRORS_KEPT)));
  child.on('close', (code, signal) => {
    // Node shows the offending line of source first, and its own version last.
    const trace = errors.replace(/\nNode\.js v[\d.]+\s*$/, '');
    const [, place, cause] = /^(\S+:\d+)\n.*\n *\^*\n+([^]*)/m.exec(trace) ?? [];
    const message = explain(cause ? `${cause}\n    at ${place}` : trace);
    record({ type: 'exit', file, code: signal ? 128 + signals[signal] : code, message });
  });
  child.on('exit', (code) => (failed ||= code !== 0));
  if (file === settings.planted) setTimeout(() => child.kill('SIGKILL'), PLANTED_PATIENCE_MS).unref();
}

tracer.start({ isRunner: true });
followChildren((launch, child) => {
  if (!child || !takeVariable(launch, 'NODE_TEST_CONTEXT'))
    return preload(launch, 'node-runner.cjs');
  const file = resolve(launch.args.at(-1) ?? '');
  if ((failed && settings.failFast) || tracer.isLeftOut(file)) {
    launch.args = [launch.args[0], '--version'];
    return;
  }
  // Node acts only on its own values of this.
  if (!settings.signals.includes('NODE_TEST_CONTEXT'))
    launch.envPairs.push('NODE_TEST_CONTEXT=test');
  takeVariable(launch, 'NODE_TEST_WORKER_ID');
  launch.args.splice(1, 0, `--test-reporter=${join(__dirname, 'node-reporter.cjs')}`);
  preload(launch, 'node-file.cjs');
  started = true;
  record({ type: 'start', file, process: true });
  process.nextTick(watch, child, file);
});

process.on('exit', () => started && record({ type: 'finished' }));
