// Preloaded into Jest and its workers. Jest makes one Runtime for each test file, before any of
// the project's code runs; no option offers that moment without displacing the project's own.
'use strict';
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { requireWatch, watchTransforms } = require('./jest-cache.cjs');
const { hideSignals, markRunning, settings, withoutOurOptions } = require('./record.cjs');
const tracer = require('./tracer.cjs');

const modules = /** @type {any} */ (require('node:module'));
const load = modules._load;
/** @type {string | undefined} */
let running;

/**
 * @param {any} block a test, or a block of them
 * @returns {string[]}
 */
function titlesOf(block) {
  return block.parent ? [...titlesOf(block.parent), block.name] : [];
}

/** @param {any} environment */
function watchTests(environment) {
  const handle = environment.handleTestEvent;
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {unknown} */ state) => {
    if (event.name === 'test_start') markRunning(running, titlesOf(event.test));
    if (['test_done', 'test_skip', 'test_todo'].includes(event.name)) markRunning();
    // Jest 29 reports a `test.failing` as a plain pass. No real pass has been invoked 0 times.
    if (event.name === 'test_done' && event.test.failing) event.test.invocations = 0;
    return handle?.call(environment, event, state);
  };
}

/** @param {new (...given: any[]) => any} Runtime */
function watched(Runtime) {
  return class extends Runtime {
    /** @param {any[]} given */
    constructor(...given) {
      super(...given);
      requireWatch();
      running = given.find((value) => typeof value === 'string');
      tracer.workFor(running);
      hideSignals(given[1].global.process.env);
      given[1].global.process.argv = withoutOurOptions(process.argv);
      watchTests(given[1]);
    }

    teardown() {
      coverage.finish(running);
      running = undefined;
      tracer.workFor();
      return super.teardown();
    }
  };
}

/**
 * Each of Jest's options for choosing files would displace the project's own.
 * @param {any} runner the prototype of its class
 */
function leaveOut(runner) {
  const { runTests } = runner;
  settings.leftOut = [];
  runner.runTests = function (/** @type {any[]} */ tests, /** @type {unknown[]} */ ...rest) {
    return runTests.call(this, tests.filter(({ path }) => !tracer.isLeftOut(path)), ...rest);
  };
}

modules._load = function (/** @type {string} */ request, /** @type {any[]} */ ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (settings.leftOut.length && request.endsWith('/jest-runner/build/index.js'))
    leaveOut(loaded.default.prototype);
  if (request === '@jest/transform') return watchTransforms(loaded);
  if (request !== 'jest-runtime' || !loaded.default) return loaded;
  return { ...loaded, __esModule: true, default: watched(loaded.default) };
};

tracer.start({ isRunner: true });
followChildren((launch) => {
  if (!running) preload(launch, 'jest-runner.cjs');
  else if (running !== settings.planted) preload(launch, 'child.cjs');
});
coverage.watchCompilations(() => running !== undefined && running !== settings.planted);
