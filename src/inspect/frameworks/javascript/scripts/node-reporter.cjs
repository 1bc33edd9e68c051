// The reporter inside the process of one node:test file.
'use strict';
const { explainError, record } = require('./record.cjs');

const file = process.argv[1];
/** @type {string[]} */
const titles = [];

/**
 * @param {any} data
 * @param {boolean} passed
 */
function recordTest(data, passed) {
  const error = data.details?.error;
  const isSuite = data.details?.type === 'suite';
  // A parent that fails only because of its subtests would repeat them.
  const derived = error?.failureType === 'subtestsFailed';
  if (isSuite && (passed ? !data.skip : derived)) return;
  let status = passed ? 'passed' : 'failed';
  if (data.skip && passed) status = 'skipped';
  else if (data.todo || data.expectFailure) status = passed && data.todo ? 'skipped' : 'xfailed';
  record({
    type: 'test',
    file,
    titles: [...titles.slice(0, data.nesting), data.name === file ? 'after' : data.name],
    line: data.file === file ? data.line : undefined,
    status,
    message: error && explainError(error.cause ?? error),
  });
}

/** @param {AsyncIterable<{type: string, data: any}>} events */
module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (type === 'test:start') titles[data.nesting] = data.name;
    else if (type === 'test:pass' || type === 'test:fail') recordTest(data, type === 'test:pass');
    else if (type === 'test:plan' && data.nesting === 0) record({ type: 'end', file });
    else if (type === 'test:diagnostic' && /^Error: /.test(data.message)) console.error(data.message);
  }
  yield '';
};
