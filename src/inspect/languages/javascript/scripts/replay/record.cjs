// Appended to each instrumented module. Keeps a few calls of each function, as source text. It may
// run before the module's own statements, and beside any of its names, so it is one function.

/**
 * @param {typeof import('node:fs')} fs
 * @param {string} path
 * @param {string} [name] none when the module has loaded
 * @param {ArrayLike<unknown>} [given]
 * @param {unknown} [receiver]
 */
// eslint-disable-next-line no-unused-vars
function __record(fs, path, name, given = [], receiver = undefined) {
  const { Array, JSON, Map, Object, Set, String, process } = globalThis;
  const MOST_CALLS = 24;
  const EAGER_CALLS = 300;
  let room = 16384;

  /** @type {(value: any, depth: number) => string} */
  const source = (value, depth) => {
    room -= typeof value === 'string' ? value.length : 8;
    if (room < 0 || depth > 8 || typeof value === 'symbol') throw new RangeError();
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'function') return `(${value})`;
    if (typeof value !== 'object' || value === null) return String(value);
    const items = () => `[${Array.from(value, (item) => source(item, depth + 1)).join(', ')}]`;
    // Tags, unlike instanceof, hold across a runner's realms.
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    const kind = Object.getPrototypeOf(value)?.constructor?.name ?? 'Object';
    if (tag === 'Array') return items();
    if (kind === 'Buffer') return `Buffer.from(${items()})`;
    if (/^(Map|Set|\w+Array)$/.test(tag)) return `new ${tag}(${items()})`;
    if (tag === 'Date') return `new Date(${value.getTime()})`;
    if (tag === 'RegExp') return String(value);
    if (tag === 'Error') return `new Error(${JSON.stringify(value.message)})`;
    if (tag !== 'Object') throw new TypeError();
    const fields = Object.entries(Object.getOwnPropertyDescriptors(value))
      .filter(([, field]) => field.enumerable && 'value' in field)
      .map(([key, field]) => `[${JSON.stringify(key)}]: ${source(field.value, depth + 1)}`);
    const object = `{${fields.join(', ')}}`;
    return kind === 'Object' ? object : `revive(${JSON.stringify(kind)}, ${object})`;
  };

  /** @type {{samples?: Map<unknown, {count: number, seen: Set<string>}>} & Function} */
  const state = __record;
  state.samples = state.samples || new Map();
  const sample = state.samples.get(name) || { count: 0, seen: new Set() };
  state.samples.set(name, sample);
  const sparse = ++sample.count > EAGER_CALLS && sample.count & (sample.count - 1);
  if (sparse || sample.seen.size >= MOST_CALLS) return;
  try {
    const owned = typeof receiver === 'object' && receiver?.constructor?.name !== 'Object';
    const line = JSON.stringify({
      path,
      function: name,
      receiver: owned ? source(receiver, 0) : undefined,
      arguments: source(Array.from(given), 0),
    });
    if (sample.seen.has(line)) return;
    sample.seen.add(line);
    fs.appendFileSync(`${process.env.RECORDED_CALLS}/calls.jsonl`, `${line}\n`);
  } catch {
    // A call that cannot be written down is not replayed.
  }
}
