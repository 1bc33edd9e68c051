// Preloaded into AVA, which has no reporters. It runs each file in a thread or a process of its own,
// and this listens to what they tell it.
'use strict';
const childProcess = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const threads = require('node:worker_threads');
const { followChildren } = require('./children.cjs');
const { explain, record, recordEnd, settings } = require('./record.cjs');
const { pathOf } = require('./source-map.cjs');

/** @param {any} error as AVA serialises it */
function describe(error) {
  /** @type {{label?: string, formatted: string}[]} */
  const details = error?.formattedDetails ?? error?.values ?? [];
  const stack = String(error?.stack ?? '');
  const cause = [
    error?.message,
    error?.formattedError,
    ...details.flatMap(({ label, formatted }) => [label, formatted]),
  ];
  const frames = stack.slice(Math.max(0, stack.search(/^\s+at /m)));
  return explain([...cause.filter(Boolean), frames].join('\n'));
}

/** Follows the thread or process that runs one file. */
class Watcher {
  file = '';
  finished = false;
  selected = false;
  timedOut = false;
  /** @type {Set<string>} */
  pending = new Set();

  /**
   * @param {any} worker
   * @param {string} id that of its progress file
   * @param {string} ender the method with which AVA ends it
   */
  constructor(worker, id, ender) {
    const end = worker[ender].bind(worker);
    this.id = id;
    worker[ender] = () => {
      this.timedOut = true;
      return end();
    };
    worker.on('message', (/** @type {any} */ message) => {
      if (message?.ava) this.hear(message.ava);
      // What the planted test imported may keep it alive.
      if (this.finished && this.file === settings.planted) end();
    });
    worker.on('error', (/** @type {any} */ error) => this.break(describe(error)));
    worker.on('exit', (/** @type {any} */ code, /** @type {any} */ signal) =>
      this.close(code, signal),
    );
  }

  /** @param {string} file */
  begin(file) {
    this.file = file;
    record({ type: 'start', file });
  }

  /** @param {string} message */
  break(message) {
    record({ type: 'break', file: this.file, message });
  }

  /**
   * @param {string} title
   * @param {string} status
   * @param {string} [message]
   */
  result(title, status, message) {
    this.pending.delete(title);
    record({ type: 'test', file: this.file, titles: [title], status, message });
  }

  /** @param {any} event */
  hear({ type, title, err, ...event }) {
    this.selected ||= type === 'selected-test';
    if (type === 'selected-test' && (event.skip || event.todo)) this.result(title, 'skipped');
    else if (type === 'selected-test') this.pending.add(title);
    else if (type === 'test-passed') this.result(title, event.knownFailing ? 'xfailed' : 'passed');
    else if (type === 'test-failed') this.result(title, 'failed', describe(err));
    else if (type === 'worker-finished') this.finished = true;
    else if (type === 'missing-ava-import') this.break('It does not import AVA.');
    else if (type === 'process-exit') this.break(explain(event.stack));
    else if (err) this.break(title ? `${title}: ${describe(err)}` : describe(err));
  }

  /** A thread that hangs sends nothing, so only its progress file can tell in which test. */
  running() {
    try {
      const marks = readFileSync(join(settings.reports, `progress.${this.id}`), 'utf8');
      return [...this.pending].find((title) => marks.endsWith(`::${title}\n`));
    } catch {
      return undefined;
    }
  }

  /**
   * @param {number | null} code
   * @param {NodeJS.Signals} [signal]
   */
  close(code, signal) {
    const { file } = this;
    // Older versions never say that a file is finished. They exit once its tests have reported.
    this.finished ||= code === 0 && this.selected && !this.pending.size;
    const hung = this.timedOut && this.running();
    if (hung) this.result(hung, 'failed', "It did not finish within AVA's timeout.");
    if (this.timedOut && (!hung || this.pending.size))
      this.break(`AVA's timeout ended it${hung ? ` in ${hung}` : ''}.`);
    else if (this.finished && this.pending.size && !settings.failFast)
      this.break(`There is no result for ${[...this.pending][0]}.`);
    if (this.finished || this.timedOut) record({ type: 'end', file });
    else {
      const status = signal ? 128 + require('node:os').constants.signals[signal] : code;
      record({ type: 'exit', file, code: status });
    }
  }
}

/**
 * The options with ava-file.cjs added, if the script is the one in which AVA runs a file.
 * @param {unknown} script
 * @param {any} options
 */
function prepared(script, options) {
  const path = pathOf(String(script));
  if (!path.endsWith('/lib/worker/base.js')) return undefined;
  return {
    ...options,
    env: { ...options.env, AVA_RUNNER_PATH: join(path, '../../runner.js') },
    execArgv: [`--require=${join(__dirname, 'ava-file.cjs')}`, ...options.execArgv],
  };
}

let started = false;

/** @type {any} */ (threads).Worker = new Proxy(threads.Worker, {
  construct(Worker, [script, given], target) {
    const options = prepared(script, given);
    if (!options) return Reflect.construct(Worker, [script, given], target);
    options.workerData.options.recordNewSnapshots = false;
    const worker = new Worker(script, options);
    const watcher = new Watcher(worker, `${process.pid}.${worker.threadId}`, 'terminate');
    watcher.begin(options.workerData.options.file);
    started = true;
    return worker;
  },
});

childProcess.fork = new Proxy(childProcess.fork, {
  apply(fork, self, given) {
    const options = prepared(given[0], given[2]);
    if (!options) return Reflect.apply(fork, self, given);
    const child = fork(given[0], given[1], options);
    const watcher = new Watcher(child, `${child.pid}.0`, 'kill');
    child.send = new Proxy(child.send, {
      apply(send, to, sent) {
        if (sent[0]?.ava?.type === 'options') {
          sent[0].ava.options.recordNewSnapshots = false;
          watcher.begin(sent[0].ava.options.file);
        }
        return Reflect.apply(send, to, sent);
      },
    });
    started = true;
    return child;
  },
});

require('node:module').syncBuiltinESMExports();
followChildren(() => {});
process.on('exit', () => started && recordEnd());
