// Records the files that each test file loads and reads, for --affected. affected/trace.c has the
// format. It writes at once, so a process may end in any way.
'use strict';
const { openSync, readFileSync, writeSync } = require('node:fs');
const { basename, join, resolve } = require('node:path');
const vm = require('node:vm');
const { followChildren } = require('./children.cjs');
const { isProjects, watchFiles } = require('./files.cjs');
const { inWorkspace, settings } = require('./record.cjs');
const { pathOf } = require('./source-map.cjs');

const VARIABLE = 'TESTCELL_TRACED_FOR';
const { stringify } = JSON;
const leftOut = new Set(settings.leftOut);
const seen = new Set();
/** @type {number | undefined} */
let log;
/** @type {string | undefined} with none, the runner is at its own work */
let owner;
/** @type {Record<string, unknown>[] | undefined} what happened before anyone could say for whom */
let early;

/** @param {Record<string, unknown>} event */
function write(event) {
  if (early) return void early.push(event);
  const line = `${stringify({ owner: owner ?? 'all', ...event })}\n`;
  if (log === undefined || seen.has(line)) return;
  seen.add(line);
  writeSync(log, line);
}

/** The files of the calls that led here. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => pathOf(frame.getFileName() ?? ''));
  Error.stackTraceLimit = 30;
  const files = /** @type {string[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return files.filter((file) => !file.startsWith(__dirname));
}

/**
 * @param {string} kind
 * @param {string} named
 * @param {boolean} [sharesModules] Node loads a module here once for all test files
 */
function notice(kind, named, sharesModules) {
  const path = resolve(named);
  if (!isProjects(path)) return;
  const stack = sharesModules ? callers() : [];
  const first = stack.find((file) => !/^node:(fs|internal\/fs|internal\/util)/.test(file));
  const isLoad = first?.startsWith('node:internal/modules/');
  if (isLoad && kind !== 'read') return;
  if (!owner && !early && !isLoad && sharesModules && !stack.some(isProjects)) return;
  write({ [kind]: [inWorkspace(path) || '.'], ...(isLoad && { owner: 'all' }) });
}

/**
 * Vite looks for the files that such an import may mean, out of our sight.
 * @param {string} path
 */
function importsByPattern(path) {
  try {
    return isProjects(path) && /import\.meta\.glob|import\s*\(\s*`/.test(readFileSync(path, 'utf8'));
  } catch {
    return false; // It is no file.
  }
}

/** Vitest's modules come from another process, and are only compiled here. */
function watchCompilations() {
  const compilers = /** @type {Record<string, any>} */ (vm);
  const see = (/** @type {any[]} */ given) => {
    const name = given.at(-1)?.filename ?? given.at(-1)?.identifier ?? '';
    if (!/^(\/|file:)/.test(name)) return given;
    const path = pathOf(name).replace(/\?.*/, '');
    notice('read', path);
    if (importsByPattern(path)) write({ blind: [''] });
    return given;
  };
  for (const name of ['Script', 'SourceTextModule', 'runInThisContext', 'runInContext'])
    compilers[name] &&= new Proxy(compilers[name], {
      apply: (compile, self, given) => Reflect.apply(compile, self, see(given)),
      construct: (Compiled, given, target) => Reflect.construct(Compiled, see(given), target),
    });
}

/**
 * Starts in this process, if the run is traced.
 * @param {{isRunner?: boolean, compiles?: boolean, isEarly?: boolean}} [role] a runner works for
 *   many test files; an early start waits for `claimEarlyWork`
 */
function start({ isRunner = false, compiles = false, isEarly = false } = {}) {
  if (!settings.traces || log !== undefined) return;
  log = openSync(join(settings.reports, 'trace.jsonl'), 'a');
  owner = isRunner ? undefined : process.env[VARIABLE];
  write({});
  early = isEarly ? [] : undefined;
  watchFiles((kind, path) => notice(kind, path, isRunner));
  followChildren(noticeLaunch);
  if (compiles) watchCompilations();
  // Only a file's own process starts its threads with our script.
  if (isRunner || compiles) process.on('worker', () => owner && write({ blind: [''] }));
}

/** @param {string} [file] the test file that the process works for from now on, if any */
function workFor(file) {
  if (log === undefined) return;
  owner = file && `group ${inWorkspace(file)}`;
  // Threads and child processes find it there.
  process.env[VARIABLE] = owner ?? 'all';
  if (file) notice('read', file);
}

/** What the process has used so far counts for its present owner, if it was traced at all. */
function claimEarlyWork() {
  if (settings.traces && log === undefined) {
    start();
    giveUp();
  }
  const events = early;
  early = undefined;
  events?.forEach(write);
}

function isStartedByTest() {
  return VARIABLE in process.env;
}

/** @param {string[]} paths what every test depends on */
function shared(paths) {
  write({ owner: 'all', read: paths.filter(isProjects).map(inWorkspace) });
}

/** Says that nothing can be known of what the tests use. */
function giveUp() {
  write({ owner: 'all', blind: [''] });
}

/**
 * Another program may read anything. Node is followed, if the launch has our script.
 * @param {import('./children.cjs').Launch} launch
 */
function noticeLaunch(launch) {
  if (!owner && !callers().some(isProjects)) return;
  const isFollowed = launch.envPairs.some((pair) => pair.includes(join(__dirname, 'child.cjs')));
  if (!isFollowed || basename(launch.file) !== basename(process.execPath)) write({ blind: [''] });
  launch.envPairs = launch.envPairs.filter((pair) => !pair.startsWith(`${VARIABLE}=`));
  launch.envPairs.push(`${VARIABLE}=${owner ?? 'all'}`);
}

/** @param {string} file */
function isLeftOut(file) {
  return leftOut.has(inWorkspace(file));
}

module.exports = { start, workFor, claimEarlyWork, isStartedByTest, shared, giveUp, isLeftOut };
