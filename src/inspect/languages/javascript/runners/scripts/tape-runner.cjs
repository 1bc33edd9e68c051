// Preloaded into tape, which runs every file in one process.
'use strict';
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { explain, explainError, markRunning, record, recordEnd, settings } = require('./record.cjs');
const { pathOf } = require('./source-map.cjs');

/** @typedef {{file?: string, line?: number, name: string, titles: string[], status: string, message?: string}} Test */

const modules = /** @type {any} */ (require('node:module'));
const load = modules._load;
const { exit } = process;
const chosen = new RegExp(settings.names ? `^(${settings.names})$` : '');
/** @type {Test[]} */
const tests = [];
/** @type {Test[]} the test that is running, after its parents */
const running = [];
let counts = true;
let done = false;

/** The outermost frame of the project: a helper may stand between a file and its tests. */
function caller() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 40;
  const frames = (new Error().stack ?? '').split('\n').filter((frame) => !frame.includes('node:'));
  Error.stackTraceLimit = limit;
  const own = frames.filter(
    (frame) => frame.includes(`${settings.workspace}/`) && !frame.includes('/node_modules/'),
  );
  const [, url, line] = /(?:\(|at )((?:file:\/\/)?\/.*):(\d+):\d+\)?$/.exec(own.at(-1) ?? '') ?? [];
  return url ? { file: pathOf(url), line: Number(line) } : {};
}

/**
 * @param {Test} test
 * @param {any} result
 */
function noteResult(test, result) {
  if (typeof result !== 'object' || result.ok || test.status === 'failed') return;
  const { inspect } = require('node:util');
  const values = ['expected', 'actual']
    .filter((key) => key in result)
    .map((key) => `${key}: ${inspect(result[key])}`);
  const frames = String(result.error?.stack ?? '').replace(/^[^]*?(?=\n\s+at )/, '');
  test.status = result.todo ? 'xfailed' : 'failed';
  test.message = explain([result.name, ...values].join('\n') + frames);
}

/**
 * @param {any} tapeTest
 * @param {Test} [parent]
 */
function watch(tapeTest, parent) {
  const { name } = tapeTest;
  const place = parent ? { file: parent.file } : caller();
  /** @type {Test} */
  const test = {
    ...place,
    name,
    titles: [parent ? `${parent.titles[0]} / ${name}` : name],
    status: 'skipped',
  };
  if (!parent && !chosen.test(name)) tapeTest._skip = true;
  tests.push(test);
  tapeTest.on('prerun', () => {
    counts &&= test.file !== settings.planted;
    if (!counts) coverage.finish();
    running.push(test);
    markRunning(test.file, test.titles);
  });
  tapeTest.on('test', (/** @type {any} */ child) => watch(child, test));
  tapeTest.on('result', (/** @type {any} */ result) => noteResult(test, result));
  tapeTest.once('end', () => {
    if (running.includes(test)) running.splice(running.indexOf(test), 1);
    markRunning(running.at(-1)?.file, running.at(-1)?.titles);
    if (test.status === 'skipped' && !tapeTest._skip && !tapeTest._todo) test.status = 'passed';
  });
  return test;
}

/** @param {any} results the first harness; any other is a test's own business */
function watchHarness(results) {
  let planted = 0;
  // The planted tests stay last in the queue, because what they import must not count.
  results.on('_push', (/** @type {any} */ tapeTest) => {
    if (watch(tapeTest).file === settings.planted) planted++;
    else results.tests.splice(results.tests.length - 1 - planted, 0, results.tests.pop());
  });
  results.on('done', () => {
    done = true;
    process.exit = exit;
    // What the planted test imported may keep the process alive.
    if (!counts) setTimeout(exit, 100).unref();
  });
}

modules._load = function (/** @type {string} */ request, /** @type {any[]} */ ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (request !== './lib/results' || !rest[0]?.path?.endsWith('/tape')) return loaded;
  modules._load = load;
  const { push } = loaded.prototype;
  loaded.prototype.push = function (/** @type {any} */ test) {
    loaded.prototype.push = push;
    watchHarness(this);
    return push.call(this, test);
  };
  return loaded;
};

process.on('uncaughtExceptionMonitor', (error) => {
  if (!counts) return;
  const test = running.at(-1);
  if (test) Object.assign(test, { status: 'failed', message: explainError(error) });
  record({ type: 'break', file: test?.file, message: explainError(error) });
});

process.on('exit', () => {
  coverage.finish();
  const reached = done || !counts;
  for (const test of running) test.status = 'failed';
  for (const test of tests)
    if (reached || test.status !== 'skipped') record({ type: 'test', ...test });
  if (reached) recordEnd();
});

followChildren((launch) => counts && preload(launch, 'child.cjs'));
coverage.start();
