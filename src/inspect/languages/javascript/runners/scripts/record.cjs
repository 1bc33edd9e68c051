// The run's settings, and the log of events that results.c reads. Every process appends to it.
'use strict';
const { openSync, readFileSync, writeSync } = require('node:fs');
const { join, relative } = require('node:path');
const { threadId } = require('node:worker_threads');

/**
 * @typedef {object} Settings
 * @property {string} workspace
 * @property {string} reports
 * @property {string} planted the planted file, or ''
 * @property {string[]} signals the variables to hide from the tests
 * @property {Record<string, number[][]>} points by file, what points.c wants to know about
 * @property {string} [names] a pattern for the only tests to run
 * @property {boolean} failFast
 * @property {boolean} traces
 * @property {string[]} leftOut the test files not to run
 * @property {string} [unfit] the file to write if the runner's cache may not be kept
 * @property {string[]} untracked globs for the names of the files that this cache may rest on
 */
/** @type {Settings} */
const settings = JSON.parse(readFileSync(join(__dirname, 'settings.json'), 'utf8'));
settings.workspace = readFileSync(join(settings.reports, 'workspace'), 'utf8').slice(0, -1);
settings.planted = settings.planted ? join(settings.workspace, settings.planted) : '';
const log = openSync(join(settings.reports, 'events.jsonl'), 'a');
// Tests replace these, so they are taken before any test runs.
const { stringify } = JSON;
const clock = process.hrtime.bigint;
const LONGEST_CAUSE = 16;
const MOST_FRAMES = 3;
let unwritten = '';
let entries = 0;
/** @type {number | undefined} */
let progress;

/** @param {string} path */
function inWorkspace(path) {
  return relative(settings.workspace, path);
}

/**
 * Spells out the lone surrogates in JSON, which its reader cannot take.
 * @param {string} json
 */
function wellFormed(json) {
  return json.replace(/\\(\\|ud[89a-f])/g, (escape, what) =>
    what === '\\' ? escape : `\\${escape}`,
  );
}

/** @param {{type: string, file?: string} & Record<string, unknown>} event */
function record(event) {
  if (event.type === 'test' || event.type === 'break') entries++;
  const line = stringify({ ...event, file: event.file && inWorkspace(event.file) });
  unwritten += `${wellFormed(line)}\n`;
  try {
    writeSync(log, unwritten);
    unwritten = '';
  } catch {
    // A test has mocked the file system. The next event takes this one along.
  }
}

/**
 * Ends the results of this process, which are those of one file or of the whole run.
 * @param {{file?: string, failureCode?: number}} [facts] the latter is the exit status that failed
 *   tests give if it is not 1, and 0 if it varies
 */
function recordEnd(facts = {}) {
  record({ type: facts.file ? 'end' : 'finished', ...facts, entries });
}

/**
 * Tells the watchdog which test is running, or with no titles that none is.
 * @param {string} [file]
 * @param {string[]} [titles]
 */
function markRunning(file, titles) {
  const key = file && titles ? `${inWorkspace(file)}::${titles.join(' > ')}` : '';
  try {
    progress ??= openSync(join(settings.reports, `progress.${process.pid}.${threadId}`), 'a');
    writeSync(progress, `${clock() / 1000000n} ${key.replaceAll('\n', ' ')}\n`);
  } catch {
    // A test has mocked the file system, and goes without a budget.
  }
}

/**
 * The cause of a failure, then the project's own frames as path:line.
 * @param {string} trace
 */
function explain(trace) {
  const lines = trace
    // eslint-disable-next-line no-control-regex
    .replace(/\x1b\[[0-9;]*m/g, '')
    .replaceAll(`file://${settings.workspace}/`, `${settings.workspace}/`)
    .split('\n');
  const isFrame = (/** @type {string} */ line) => /^\s+at .*(:\d+|\))( \{)?$/.test(line);
  const end = lines.findIndex(isFrame);
  const cause = lines.slice(0, end < 0 ? undefined : end).filter((line) => line.trim());
  // Mocha takes the directory off its frames.
  const isRelative = (/** @type {string} */ line) =>
    /[( ][^/\s():][^\s():]*:\d+:\d+\)?$/.test(line);
  const frames = lines
    .filter((line) => isFrame(line) && (line.includes(`${settings.workspace}/`) || isRelative(line)))
    .filter((line) => !line.includes('/node_modules/'))
    .map((line) => line.trim().replace(/ \{$/, ''));
  return [...cause.slice(0, LONGEST_CAUSE), ...frames.slice(0, MOST_FRAMES)]
    .join('\n')
    .replaceAll(`${settings.workspace}/`, '');
}

/** @param {any} error anything that can be thrown */
function explainError(error) {
  const stack = typeof error?.stack === 'string' ? error.stack : '';
  const message = typeof error?.message === 'string' ? error.message : null;
  if (message === null) return explain(stack || require('node:util').inspect(error));
  return explain(stack.includes(message) ? stack : `${message}\n${stack}`);
}

/** @param {NodeJS.ProcessEnv} env */
function hideSignals(env) {
  for (const name of settings.signals) delete env[name];
}

/**
 * Our options start at the one that names our reporter. Code that parses the command line must not
 * find them.
 * @param {string[]} argv
 */
function withoutOurOptions(argv) {
  const ours = argv.findIndex((word) => word.startsWith('--') && word.includes(__dirname));
  return ours < 0 ? argv : argv.slice(0, ours);
}

module.exports = {
  settings,
  inWorkspace,
  record,
  recordEnd,
  markRunning,
  explain,
  explainError,
  hideSignals,
  withoutOurOptions,
};
