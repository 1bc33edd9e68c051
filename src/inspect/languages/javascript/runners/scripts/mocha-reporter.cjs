'use strict';
const { explainError, markRunning, record, recordEnd, withoutOurOptions } = require('./record.cjs');

/**
 * @param {any} test a test, or a hook that failed
 * @param {string} status
 * @param {unknown} [error]
 */
function recordTest(test, status, error) {
  const file = test.file ?? test.parent?.file;
  markRunning();
  const message = error === undefined ? undefined : explainError(error);
  if (test.type === 'hook') record({ type: 'break', file, message: `${test.title}: ${message}` });
  else record({ type: 'test', file, titles: test.titlePath(), status, message });
}

module.exports = class {
  /** @param {import('node:events')} runner */
  constructor(runner) {
    process.argv = withoutOurOptions(process.argv);
    runner.on('test', (test) => markRunning(test.file, test.titlePath()));
    runner.on('pass', (test) => recordTest(test, 'passed'));
    runner.on('pending', (test) => recordTest(test, 'skipped'));
    runner.on('fail', (test, error) => recordTest(test, 'failed', error));
    runner.on('end', () => recordEnd({ failureCode: 0 }));
  }
};
