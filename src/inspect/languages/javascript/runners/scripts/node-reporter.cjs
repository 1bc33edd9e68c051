// The reporter inside the process of one node:test file.
'use strict';
const { explainError, record, recordEnd } = require('./record.cjs');

const file = process.argv[1];
/** @typedef {{titles: string[], name: string} & Record<string, unknown>} Test */
/** @type {Test[][]} by depth, the tests whose parent has yet to be reported */
const waiting = [];

/**
 * @param {any} data
 * @param {boolean} passed
 */
function statusOf(data, passed) {
  if (data.skip && passed) return 'skipped';
  if (data.todo || data.expectFailure) return passed && data.todo ? 'skipped' : 'xfailed';
  return passed ? 'passed' : 'failed';
}

/**
 * Children are reported before their parent, and only then is it known to be a suite or a test.
 * @param {any} data
 * @param {boolean} passed
 */
function recordTest(data, passed) {
  const error = data.details?.error;
  const isSuite = data.details?.type === 'suite';
  // Node names a failure of the file's own `after` hook by the file.
  const name = data.name === file ? 'after' : data.name;
  const tests = waiting.splice(data.nesting + 1).flat();
  for (const test of tests)
    test.titles = isSuite ? [name, ...test.titles] : [[name, ...test.titles].join(' / ')];
  if (!isSuite || (passed ? data.skip : error?.failureType !== 'subtestsFailed')) {
    const line = data.file === file ? data.line : undefined;
    const message = error && explainError(error.cause ?? error);
    tests.push({ titles: [name], name, line, status: statusOf(data, passed), message });
  }
  for (const test of tests) {
    if (data.nesting) (waiting[data.nesting] ??= []).push(test);
    else record({ type: 'test', file, ...test });
  }
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (type === 'test:pass' || type === 'test:fail') recordTest(data, type === 'test:pass');
    else if (type === 'test:plan' && data.nesting === 0) recordEnd({ file });
    else if (type === 'test:diagnostic' && /^Error: /.test(data.message))
      console.error(data.message);
  }
  yield '';
};
