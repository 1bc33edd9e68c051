// Loaded once in each of Vitest's workers.
'use strict';
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { hideSignals, settings } = require('./record.cjs');

let counts = false;

followChildren((launch) => counts && preload(launch, 'child.cjs'));
coverage.watchCompilations(() => counts);

/**
 * Begins a test file, and gives the function that ends it.
 * @param {string} file
 */
module.exports = (file) => {
  hideSignals(process.env);
  counts = file !== settings.canary;
  if (counts) coverage.start();
  return () => coverage.finish(file);
};
