// Preloaded into the process of one node:test file, and so into its threads too.
'use strict';
const { AsyncResource } = require('node:async_hooks');
const { isMainThread } = require('node:worker_threads');
const { followChildren, preload } = require('./children.cjs');
const { markRunning, record, settings } = require('./record.cjs');
const tracer = require('./tracer.cjs');

const file = isMainThread ? process.argv[1] : undefined;
const counts = file !== settings.planted;

/**
 * @param {any} test
 * @param {string[]} inner
 * @returns {string[]}
 */
function titlesOf(test, inner) {
  if (!test.parent) return inner;
  const isSuite = test.constructor.name === 'Suite';
  return titlesOf(test.parent, isSuite ? [test.name, ...inner] : [[test.name, ...inner].join(' / ')]);
}

/** A reporter hears of a test too late if it blocks, so this sees node:test call its function. */
function watchTests() {
  /** @type {any[]} */
  let running = [];
  const mark = () => markRunning(file, running.length ? titlesOf(running.at(-1), []) : undefined);
  const resources = AsyncResource.prototype;
  resources.runInAsyncScope = new Proxy(resources.runInAsyncScope, {
    apply(run, test, given) {
      if (test?.constructor?.name === 'Test' && test.parent && !Object.hasOwn(test, 'postRun')) {
        const { postRun } = test;
        test.postRun = (/** @type {unknown[]} */ ...reasons) => {
          running = running.filter((other) => other !== test);
          mark();
          return postRun.apply(test, reasons);
        };
        running.push(test);
        mark();
      }
      return Reflect.apply(run, test, given);
    },
  });
}

tracer.start();
if (file) tracer.workFor(file);
if (file) watchTests();
process.execArgv = process.execArgv.filter((word) => !word.includes(__dirname));
followChildren((launch) => counts && preload(launch, 'child.cjs'));
if (counts) require('./coverage.cjs').measureProcess(file);
// process.exit() skips this event.
if (file) process.once('beforeExit', () => record({ type: 'end', file }));
