'use strict';
const { explain, record, recordEnd } = require('./record.cjs');

/** @param {any} test */
function statusOf(test) {
  if (test.status === 'passed') return test.invocations === 0 ? 'xfailed' : 'passed';
  return test.status === 'failed' ? 'failed' : 'skipped';
}

module.exports = class {
  /** @param {{testFailureExitCode: number}} config */
  constructor(config) {
    this.failureCode = Number(config.testFailureExitCode);
  }

  /** @param {{path: string}} test */
  onTestFileStart({ path }) {
    record({ type: 'start', file: path });
  }

  /**
   * @param {any} suite
   * @param {any} result
   */
  onTestFileResult({ path: file, context }, result) {
    const project = context.config.displayName?.name;
    for (const test of result.testResults) {
      const message = test.failureMessages?.[0];
      record({
        type: 'test',
        file,
        project,
        titles: [...test.ancestorTitles, test.title],
        line: test.location?.line,
        status: statusOf(test),
        message: message && explain(message),
      });
    }
    if (result.testExecError) {
      const text = result.failureMessage ?? result.testExecError.message;
      record({ type: 'break', file, message: explain(conciseFailure(text)) });
    }
    record({ type: 'end', file });
  }

  onRunComplete() {
    recordEnd({ failureCode: this.failureCode });
  }
};

/**
 * Without Jest's heading, and its page of general advice on syntax errors.
 * @param {string} text
 */
function conciseFailure(text) {
  return text
    .replace(/^.*Test suite failed to run.*\n/, '')
    .replace(/^[^]*Jest encountered an unexpected token[^]*?Details:.*\n/, '')
    .replace(/^ {4}(?!at )/gm, '');
}
