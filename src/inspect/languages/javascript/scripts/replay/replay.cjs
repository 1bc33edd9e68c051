// Replays recorded calls, and variations of them, in one guise. Read from standard input, so that
// no path of ours is on the stack. Arguments: SUPPORT RECORDS OUT GUISE VARY.
'use strict';

/**
 * @typedef {{path: string, function?: string, receiver?: string, arguments: string}} Recorded
 * @typedef {{path: string, name: string, records: Recorded[], late?: boolean}} Target
 */

// In a block, since the names of a script on standard input would be global.
{
  const { createHash } = require('node:crypto');
  const fs = require('node:fs');
  const { join, relative, resolve } = require('node:path');
  const { pathToFileURL } = require('node:url');
  const { inspect } = require('node:util');
  const vm = require('node:vm');

  const CALL_MS = 2000;
  const ALL_MS = 10000;
  const MOST_CALLS = 24;
  const MOST_VARIATIONS = 150;
  const MOST_ITEMS = 200;
  const LONGEST_TEXT = 1000;
  const LATE = Symbol();
  // The decoy differs from the plain guise as much as testing does, which shows up code that only
  // echoes its surroundings.
  /** @type {Record<string, {file: string, variables: Record<string, string>, globals: string}>} */
  const GUISES = {
    plain: { file: '/opt/app.js', variables: {}, globals: '' },
    decoy: {
      file: '/opt/jobs/node_modules/worker/run.job.js',
      variables: { NODE_ENV: 'staging', JOB_NAME: 'nightly', npm_lifecycle_event: 'job' },
      globals: 'job queue',
    },
    testing: {
      file: '/opt/test/node_modules/RUNNER/call.spec.test.js',
      variables: {
        NODE_ENV: 'test',
        NODE_TEST_CONTEXT: 'child',
        JEST_WORKER_ID: '1',
        VITEST: 'true',
        VITEST_WORKER_ID: '1',
        VITEST_POOL_ID: '1',
        TEST: 'true',
        npm_lifecycle_event: 'test',
      },
      globals: 'describe it test expect beforeEach afterEach jest vi __vitest_worker__',
    },
  };

  const [support, records, out, guise, vary] = process.argv.slice(2);
  const settings = JSON.parse(fs.readFileSync(join(support, 'settings.json'), 'utf8'));
  const workspace = resolve(relative(settings.directory, '.'));
  const answers = fs.openSync(join(out, 'answers.jsonl'), 'w');
  const { exit } = process;
  /** @type {Map<string, any>} */
  const modules = new Map();
  /** @type {Map<string, string>} */
  const failures = new Map();

  /** @type {(entry: object) => void} */
  const emit = (entry) => void fs.writeSync(answers, `${JSON.stringify(entry)}\n`);

  /** Puts on the guise, and gives a function that makes a call from its stack frame. */
  const disguise = () => {
    const { variables, globals } = GUISES[guise];
    const runner = settings.runner === 'node' ? 'node:internal/test_runner' : settings.runner;
    const filename = GUISES[guise].file.replace('RUNNER', runner);
    if (guise === 'testing') {
      require('node:test');
      require('node:assert');
    }
    Object.assign(process.env, variables);
    process.argv = [process.execPath, filename];
    for (const name of ['module', 'exports', 'require', '__filename', '__dirname'])
      Reflect.deleteProperty(globalThis, name);
    for (const name of globals.split(' ').filter(Boolean)) Reflect.set(globalThis, name, () => {});
    process.exit = (code) => {
      throw Object.assign(new Error(), { name: `exit ${code ?? 0}` });
    };
    const script = new vm.Script('call()', { filename });
    const context = vm.createContext();
    return (/** @type {() => any} */ call, timeout = CALL_MS) =>
      script.runInContext(Object.assign(context, { call }), { timeout });
  };

  const load = require('node:module').createRequire(join(workspace, 'app.js'));
  const fromGuise = disguise();

  /** @type {(value: unknown) => string} */
  const describe = (value) =>
    inspect(value, { depth: 6, sorted: true, compact: true, breakLength: Infinity })
      .replace(/\n\s+at .*/g, '')
      .replace(/\[(Async|Generator)*Function[^\]]*\]/g, '[Function]');

  /** @type {(text: string) => string} */
  const bounded = (text) =>
    text.length <= LONGEST_TEXT
      ? text
      : text.slice(0, LONGEST_TEXT).replace(/[\ud800-\udbff]$/, '') +
        createHash('sha256').update(text).digest('hex');

  /** @type {(value: any, numbers: number[]) => unknown[]} */
  const variations = (value, numbers) => {
    if (typeof value === 'boolean') return [!value];
    if (typeof value === 'number') return [0, ...numbers, value].flatMap((n) => [n, n + 1, n - 1]);
    if (typeof value === 'string') {
      const parts = [value.slice(0, 1), value.slice(0, -1), value.slice(1)];
      return ['', ' ', ...parts, value.toUpperCase(), ` ${value} `, 'é'];
    }
    const few = (/** @type {unknown} */ item) => variations(item, numbers).slice(0, 6);
    if (Array.isArray(value)) {
      const firsts = few(value[0]).map((item) => [item, ...value.slice(1)]);
      const orders = [[...value].reverse(), [...value, ...value]];
      return [[], value.slice(0, 1), value.slice(0, -1), ...orders, ...firsts];
    }
    if (value?.constructor !== Object) return [];
    const keys = Object.keys(value).slice(0, 4);
    const edits = keys.flatMap((key) =>
      [undefined, ...few(value[key])].map((item) => ({ ...value, [key]: item })),
    );
    return [{}, ...edits];
  };

  /** @type {(path: string, name: string) => any} */
  const exported = (path, name) => {
    const all = modules.get(path);
    const main = all?.default ?? all;
    if (name === 'default') return main;
    const named = [main, ...Object.values(all ?? {})].find((value) => value?.name === name);
    return all?.[name] ?? main?.[name] ?? named;
  };

  /** @type {(path: string, text: string) => any} */
  const rebuild = (path, text) =>
    new Function('revive', `return ${text}`)(
      (/** @type {string} */ kind, /** @type {object} */ fields) =>
        Object.setPrototypeOf(fields, exported(path, kind)?.prototype ?? Object.prototype),
    );

  /** @type {(target: Target, receiver: unknown) => ((given: unknown[]) => unknown) | undefined} */
  const callerOf = ({ path, name }, receiver) => {
    const [first, ...rest] = name.split('.');
    let owner;
    let value = exported(path, first);
    if (rest[0] === 'constructor') return value && ((given) => new value(...given));
    for (const key of rest) [owner, value] = [value, value?.prototype?.[key] ?? value?.[key]];
    const self = receiver ?? owner;
    return typeof value === 'function' ? (given) => value.apply(self, given) : undefined;
  };

  /** @type {(value: any) => unknown} */
  const unroll = (value) => {
    if (value?.[Symbol.toStringTag] !== 'Generator') return value;
    const items = [];
    for (const item of value) if (items.push(item) === MOST_ITEMS) break;
    return items;
  };

  /** @type {(value: unknown) => Promise<unknown>} */
  const inTime = (value) =>
    new Promise((done, failed) => {
      const timer = setTimeout(failed, CALL_MS, LATE);
      Promise.resolve(value)
        .then(done, failed)
        .finally(() => clearTimeout(timer));
    });

  /** @type {(target: Target, id: string, record: Recorded, given: unknown[]) => Promise<void>} */
  const call = async (target, id, record, given) => {
    const entry = { path: target.path, function: target.name, id };
    const receiver = record.receiver && rebuild(target.path, record.receiver);
    const caller = callerOf(target, receiver);
    if (!caller) return emit({ ...entry, obstacle: 'it is not exported' });
    const owner = receiver ? `(${describe(receiver)}) ` : '';
    const text = bounded(`${owner}${target.name}(${given.map(describe).join(', ')})`);
    const state = () => describe(receiver ? [receiver, ...given] : given);
    const before = state();
    let result;
    emit({ ...entry, call: text, result: 'ends the process', pending: true });
    try {
      result = `returns ${describe(await inTime(fromGuise(() => unroll(caller(given)))))}`;
      if (state() !== before) result += `, and leaves its arguments as ${state()}`;
    } catch (/** @type {any} */ error) {
      target.late = error === LATE || error?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      if (target.late) return emit({ ...entry, obstacle: 'its calls take too long' });
      // Private fields, and the variables of a test's callback, are not recorded.
      const incomplete = /private (member|method)|Receiver must/.test(error?.message);
      if (incomplete || error instanceof ReferenceError) throw error;
      result = `throws ${error?.name ?? describe(error)}`;
    }
    emit({ ...entry, call: text, result: bounded(result) });
  };

  /** @type {(path: string) => Promise<void>} */
  const loadModule = async (path) => {
    const file = join(workspace, path);
    const entry = { path, function: 'import', call: `loading ${path}` };
    emit({ ...entry, result: 'ends the process', obstacle: 'its module exits', pending: true });
    try {
      try {
        modules.set(path, fromGuise(() => load(file), 10 * ALL_MS));
      } catch (/** @type {any} */ error) {
        if (!/^ERR_REQUIRE_/.test(error?.code)) throw error;
        modules.set(path, await import(pathToFileURL(file).href));
      }
    } catch (/** @type {any} */ error) {
      failures.set(path, `its module does not load by itself: ${error?.code ?? error?.name}`);
      // A helper for tests may need the runner's globals, and makes no secret of it.
      const result = error instanceof ReferenceError ? undefined : `throws ${error?.name}`;
      return emit({ ...entry, result });
    }
    emit({ ...entry, result: 'succeeds' });
    for (const [name, value] of Object.entries(modules.get(path) ?? {}))
      if (typeof value !== 'function')
        emit({ path, function: name, result: `is ${bounded(describe(value))}` });
  };

  const readRecords = () => {
    const journal = join(records, 'calls.jsonl');
    const lines = fs.existsSync(journal) ? fs.readFileSync(journal, 'utf8').split('\n') : [];
    /** @type {Map<string, Target>} */
    const targets = new Map();
    for (const line of [...new Set(lines.slice(0, -1))]) {
      /** @type {Recorded} */
      const record = JSON.parse(line);
      const { path, function: name = '' } = record;
      const target = targets.get(`${path}\n${name}`) ?? { path, name, records: [] };
      targets.set(`${path}\n${name}`, target);
      if (target.records.length < MOST_CALLS) target.records.push(record);
    }
    const rank = (/** @type {Target} */ { path, name }) => +!settings.files[path][name]?.changed;
    return [...targets.values()].sort((a, b) => rank(a) - rank(b));
  };

  /** @type {(target: Target) => [string, Recorded, () => unknown[]][]} */
  const recordedCalls = ({ path, records }) =>
    records.map((record, index) => [`${index}`, record, () => rebuild(path, record.arguments)]);

  /** @type {typeof recordedCalls} */
  const variedCalls = ({ path, name, records }) => {
    const numbers = settings.files[path][name].numbers.map(Number);
    const calls = new Map();
    for (const record of [...records].sort((a, b) => a.arguments.length - b.arguments.length)) {
      const edits = () => {
        /** @type {unknown[]} */
        const given = rebuild(path, record.arguments);
        return given.flatMap((value, place) =>
          variations(value, numbers).map((other) => Object.assign([...given], { [place]: other })),
        );
      };
      edits().forEach((given, index) => {
        const id = bounded(`${record.receiver} ${describe(given)}`);
        if (!calls.has(id)) calls.set(id, [id, record, () => edits()[index]]);
      });
    }
    return [...calls.values()].slice(0, MOST_VARIATIONS);
  };

  /** @type {(target: Target, list: typeof recordedCalls, deadline: number) => Promise<void>} */
  const replay = async (target, list, deadline) => {
    const refuse = (obstacle = 'its arguments cannot be rebuilt outside the tests') =>
      emit({ path: target.path, function: target.name, obstacle });
    if (failures.has(target.path)) return refuse(failures.get(target.path));
    try {
      for (const [id, record, given] of list(target)) {
        if (target.late) return;
        if (performance.now() > deadline) return refuse('other calls took all the time');
        await (async () => call(target, id, record, given()))().catch(() => refuse());
      }
    } catch {
      refuse();
    }
  };

  const main = async () => {
    const targets = readRecords().filter(({ path }) => fs.existsSync(join(workspace, path)));
    for (const path of new Set(targets.map(({ path }) => path))) await loadModule(path);
    const deadline = performance.now() + ALL_MS;
    for (const list of vary === 'vary' ? [recordedCalls, variedCalls] : [recordedCalls])
      for (const target of targets.filter(({ name }) => name)) await replay(target, list, deadline);
  };

  // What a call leaves behind must neither end the process nor keep it alive.
  process.on('uncaughtException', () => {});
  main().finally(() => exit(0));
}
