// Preloaded into the thread or process in which AVA runs one file.
'use strict';
const { pathToFileURL } = require('node:url');
const { followChildren, preload } = require('./children.cjs');
const coverage = require('./coverage.cjs');
const { markRunning, settings } = require('./record.cjs');

const chosen = new RegExp(settings.names ? `^(${settings.names})$` : '');
/** @type {string[]} tests run side by side, and the last to start is the likeliest to block */
const running = [];
let file = '';

/** @param {any} runner the prototype of AVA's class */
function watchRunner(runner) {
  const { start, runSingle } = runner;
  runner.start = function () {
    file = this.file;
    // AVA's own patterns have no way to escape a star.
    for (const kind of ['serial', 'concurrent', 'todo'])
      this.tasks[kind] = this.tasks[kind].filter((/** @type {any} */ { title }) =>
        chosen.test(title),
      );
    return start.call(this);
  };
  runner.runSingle = async function (/** @type {any} */ test) {
    if (test.metadata.type !== 'test') return runSingle.call(this, test);
    running.push(test.title);
    markRunning(file, [test.title]);
    try {
      return await runSingle.call(this, test);
    } finally {
      const wasLast = running.at(-1) === test.title;
      running.splice(running.indexOf(test.title), 1);
      if (wasLast) markRunning(file, running.length ? running.slice(-1) : undefined);
    }
  };
}

// The threads that a test starts inherit this script, and not the variable.
const runnerPath = process.env.AVA_RUNNER_PATH;
delete process.env.AVA_RUNNER_PATH;
process.execArgv = process.execArgv.filter((option) => !option.includes(__dirname));
if (runnerPath) {
  import(pathToFileURL(runnerPath).href).then((module) => watchRunner(module.default.prototype));
  const isPlanted = () => file && file === settings.planted;
  followChildren((launch) => isPlanted() || preload(launch, 'child.cjs'));
  coverage.start();
  process.on('exit', () => file && !isPlanted() && coverage.finish(file));
}
