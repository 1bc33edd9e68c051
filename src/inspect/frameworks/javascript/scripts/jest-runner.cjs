// Preloaded into Jest and its workers. Jest makes one Runtime for each test file, before any of
// the project's code runs; no option offers that moment without displacing the project's own.
'use strict';
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { hideSignals, settings } = require('./record.cjs');

const modules = /** @type {any} */ (require('node:module'));
const load = modules._load;
/** @type {string | undefined} */
let running;

/** @param {new (...given: any[]) => any} Runtime */
function watched(Runtime) {
  return class extends Runtime {
    /** @param {any[]} given */
    constructor(...given) {
      super(...given);
      running = given.find((value) => typeof value === 'string');
      if (running) hideSignals(given[1].global.process.env);
    }

    teardown() {
      coverage.finish(running);
      running = undefined;
      return super.teardown();
    }
  };
}

modules._load = function (/** @type {string} */ request, /** @type {any[]} */ ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (request !== 'jest-runtime' || !loaded.default) return loaded;
  return { ...loaded, __esModule: true, default: watched(loaded.default) };
};

followChildren((launch) => {
  if (!running) preload(launch, 'jest-runner.cjs');
  else if (running !== settings.canary) preload(launch, 'child.cjs');
});
coverage.watchCompilations(() => running !== undefined && running !== settings.canary);
