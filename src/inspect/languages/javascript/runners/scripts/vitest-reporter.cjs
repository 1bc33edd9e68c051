'use strict';
const { join, relative } = require('node:path');
const { explainError, record, recordEnd, settings } = require('./record.cjs');
const tracer = require('./tracer.cjs');

/** @param {any} task */
function statusOf(task) {
  const state = task.result?.state;
  if (state === 'pass') return task.fails ? 'xfailed' : 'passed';
  return state === 'fail' ? 'failed' : 'skipped';
}

/**
 * @param {any} suite a file, or a suite within it
 * @param {any} file
 * @param {string[]} parents
 */
function recordSuite(suite, file, parents) {
  const [error] = suite.result?.errors ?? [];
  if (error) record({ type: 'break', file: file.filepath, message: explainError(error) });
  for (const task of suite.tasks) {
    const titles = [...parents, task.name];
    const failure = task.result?.state === 'fail' && task.result.errors?.[0];
    if (task.tasks) {
      recordSuite(task, file, titles);
      continue;
    }
    // It has no result, as when its worker died.
    if (task.result?.state === 'run') continue;
    record({
      type: 'test',
      file: file.filepath,
      project: file.projectName || undefined,
      titles,
      line: task.location?.line,
      status: statusOf(task),
      message: failure ? explainError(failure) : undefined,
    });
  }
}

/** @param {string} root */
function leftOutPatterns(root) {
  return settings.leftOut.map((file) =>
    relative(root, join(settings.workspace, file)).replace(/[\\*?!+@|()[\]{}]/g, '\\$&'),
  );
}

module.exports = class {
  /**
   * No option adds a set-up file while keeping the project's own.
   * @param {any} vitest
   */
  onInit(vitest) {
    this.vitest = vitest;
    tracer.claimEarlyWork();
    vitest.config.snapshotOptions.updateSnapshot = 'none';
    for (const project of vitest.projects) {
      const { config } = project;
      // As Vitest does for the set-up files that it knows of.
      (project.vite ?? project.server).config.server.fs.allow.push(__dirname);
      tracer.shared((project.vite ?? project.server).config.configFileDependencies);
      // Vitest 4 loads an environment in a way that leaves no trace.
      if (config.browser?.enabled || /^[./]/.test(config.environment)) tracer.giveUp();
      config.exclude = [...config.exclude, ...leftOutPatterns(config.dir || config.root)];
      config.bail = settings.failFast ? 1 : 0;
      config.allowOnly = true;
      config.includeTaskLocation = true;
      if (!config.browser?.enabled)
        config.setupFiles = [join(__dirname, 'vitest-setup.mjs'), ...config.setupFiles];
    }
  }

  /** The end of the run until Vitest 3, which calls both. */
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    const state = this.vitest?.state;
    this.vitest = undefined;
    if (!state) return;
    for (const file of state.getFiles()) {
      record({ type: 'start', file: file.filepath });
      recordSuite(file, file, []);
      if (!['run', 'queued', undefined].includes(file.result?.state) || file.mode === 'skip')
        record({ type: 'end', file: file.filepath });
    }
    for (const error of state.getUnhandledErrors())
      record({ type: 'break', file: error?.VITEST_TEST_PATH, message: explainError(error) });
    recordEnd();
  }
};
