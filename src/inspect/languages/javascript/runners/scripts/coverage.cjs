// Asks V8 which points of the changed files ran. The code under test is left as it is.
'use strict';
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const vm = require('node:vm');
const { inWorkspace, record, settings } = require('./record.cjs');
const { locateByMap, locateDirectly, pathOf, sourceMapOf } = require('./source-map.cjs');

/** @typedef {import('node:inspector').Profiler.ScriptCoverage} ScriptCoverage */

const measured = new Set(
  Object.keys(settings.points).map((path) => join(settings.workspace, path)),
);
/** @type {Map<string, boolean>} */
const relevance = new Map();
/** @type {Map<string, string>} the code that went through `vm`, by path */
const compiled = new Map();
/** @type {import('node:inspector').Session | undefined} */
let session;
let compilations = 0;

/** @param {string} path */
function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/**
 * Whether the file is measured, or was built from one that is.
 * @param {string} path
 */
function isRelevant(path) {
  if (!path.startsWith(`${settings.workspace}/`) || path.includes('/node_modules/')) return false;
  if (!relevance.has(path)) {
    const sources = measured.has(path) ? [path] : sourceMapOf(read(path), path)?.sources;
    relevance.set(path, sources?.some((source) => measured.has(source)) ?? false);
  }
  return relevance.get(path);
}

/**
 * A session in its own thread is answered at once.
 * @param {string} method
 * @param {object} [parameters]
 * @returns {any}
 */
function ask(method, parameters) {
  let answer;
  session?.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

function start() {
  if (session || !measured.size) return;
  session = new (require('node:inspector').Session)();
  session.connect();
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: false, detailed: true });
}

/**
 * Keeps what a framework compiles for itself, which is far cheaper than asking the debugger for it
 * later, and starts measuring only when the first relevant file comes.
 * @param {() => boolean} isWanted
 */
function watchCompilations(isWanted) {
  /** @param {any[]} given */
  function notice([code, ...rest]) {
    const options = rest.at(-1);
    const path = pathOf(options?.filename ?? options?.identifier ?? '');
    if (!isWanted() || !isRelevant(path)) return [code, ...rest];
    start();
    // V8 would otherwise reuse an earlier compilation, which has lost its counters.
    const fresh = `${code}\n//${compilations++}`;
    compiled.set(path, fresh);
    return [fresh, ...rest];
  }
  const compilers = /** @type {Record<string, any>} */ (vm);
  for (const name of [
    'Script',
    'SourceTextModule',
    'compileFunction',
    'runInThisContext',
    'runInContext',
  ]) {
    if (!measured.size || !compilers[name]) continue;
    compilers[name] = new Proxy(compilers[name], {
      apply: (compile, self, given) => Reflect.apply(compile, self, notice(given)),
      construct: (Compiled, given, target) => Reflect.construct(Compiled, notice(given), target),
    });
  }
}

/**
 * @param {ScriptCoverage} script
 * @param {string} path
 * @returns {string}
 */
function codeOf(script, path) {
  const length = script.functions[0].ranges[0].endOffset;
  const known = compiled.get(path) ?? read(path);
  if (known.length === length) return known;
  ask('Debugger.enable');
  return ask('Debugger.getScriptSource', { scriptId: script.scriptId })?.scriptSource ?? '';
}

/**
 * @param {ScriptCoverage} script
 * @param {string} path
 * @param {string} [file] the test file to credit
 */
function report(script, path, file) {
  const code = codeOf(script, path);
  // Outer ranges come before the ranges inside them.
  const ran = new Uint8Array(code.length);
  for (const { ranges } of script.functions)
    for (const range of ranges) ran.fill(range.count ? 1 : 0, range.startOffset, range.endOffset);
  const text = read(path);
  const map = measured.has(path) && code === text ? undefined : sourceMapOf(code, path);
  // Transformers name a lone source carelessly.
  const sources = !map || (map.sources.length === 1 && measured.has(path)) ? [path] : map.sources;
  sources.forEach((source, index) => {
    if (!measured.has(source)) return;
    const locate = map
      ? locateByMap(code, map, index)
      : locateDirectly(code, code === text ? text : text.replace(/^\uFEFF/, ''));
    const points = settings.points[inWorkspace(source)];
    const hit =
      locate && [...points.keys()].filter((at) => locate(points[at]).some((offset) => ran[offset]));
    record({ type: hit ? 'coverage' : 'unmapped', file, path: inWorkspace(source), hit });
  });
}

/** @param {string} [file] the test file to credit */
function finish(file) {
  if (!session) return;
  /** @type {ScriptCoverage[]} */
  const scripts = ask('Profiler.takePreciseCoverage')?.result ?? [];
  for (const script of scripts) {
    const path = pathOf(script.url);
    if (isRelevant(path)) report(script, path, file);
  }
  ask('Profiler.stopPreciseCoverage');
  session.disconnect();
  session = undefined;
  compiled.clear();
}

/**
 * Measures from now until the process ends.
 * @param {string} [file] the test file to credit
 */
function measureProcess(file) {
  start();
  process.on('exit', () => finish(file));
}

module.exports = { start, finish, measureProcess, watchCompilations };
