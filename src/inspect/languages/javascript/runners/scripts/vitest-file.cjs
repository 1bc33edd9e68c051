// Loaded once in each of Vitest's workers.
'use strict';
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { hideSignals, markRunning, settings } = require('./record.cjs');
const tracer = require('./tracer.cjs');

let counts = false;
let files = 0;

followChildren((launch) => counts && preload(launch, 'child.cjs'));
coverage.watchCompilations(() => counts);

/**
 * Begins a test file, and gives the function that ends it.
 * @param {string} file
 */
function beginFile(file) {
  hideSignals(process.env);
  // Without isolation, a module is loaded for only the first file that needs it.
  if (files++) tracer.giveUp();
  tracer.workFor(file);
  tracer.claimEarlyWork();
  counts = file !== settings.planted;
  if (counts) coverage.start();
  // Since 5.1, Vitest leaves a source map in the code only for a debugger.
  const inspector = /** @type {any} */ (globalThis).__vitest_worker__?.config?.inspector;
  if (inspector && Object.keys(settings.points).length) inspector.openInMainProcess = true;
  return () => {
    markRunning();
    coverage.finish(file);
  };
}

/**
 * The same for a test.
 * @param {any} test
 */
function beginTest(test) {
  const titles = [];
  for (let task = test; task && !task.filepath; task = task.suite) titles.unshift(task.name);
  markRunning(test.file?.filepath, titles);
  return () => markRunning();
}

module.exports = { beginFile, beginTest };
