// Relates a script, as V8 compiled it, to the files that it was made from.
'use strict';
const { readFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
// What Jest and Vitest put in front of a module after its map was made.
const WRAPPER =
  /^(\(\{"Object\.<anonymous>":function\([^)]*\)\{|'use strict';async \([^)]*\)=>\{\{)/;

/** @typedef {{sources: string[], mappings: string}} SourceMap */
/** @typedef {{line: number, column: number, offset: number}} Mark a place in both texts */

/** @param {string} url a path, or the URL of one */
function pathOf(url) {
  return url.startsWith('file://') ? fileURLToPath(url) : url;
}

/**
 * The map that the code ends with, with absolute sources.
 * @param {string} code
 * @param {string} path
 * @returns {SourceMap | undefined}
 */
function sourceMapOf(code, path) {
  const at = code.lastIndexOf('//# source' + 'MappingURL=');
  const url = at < 0 ? undefined : /=(\S+)/.exec(code.slice(at))?.[1];
  if (!url) return undefined;
  try {
    const inline = url.startsWith('data:');
    const place = inline ? path : resolve(dirname(path), decodeURIComponent(url));
    const bytes = inline
      ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64')
      : readFileSync(place);
    const { sources, sourceRoot, mappings } = JSON.parse(bytes.toString());
    const absolute = (/** @type {string} */ source) =>
      resolve(dirname(place), pathOf(sourceRoot ?? ''), pathOf(source ?? ''));
    return typeof mappings === 'string' ? { sources: sources.map(absolute), mappings } : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} text */
function lineOffsets(text) {
  const offsets = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) offsets.push(at + 1);
  return offsets;
}

/** @param {string} segment base-64 numbers of variable length */
function decode(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >> 1) : value >> 1);
    value = shift = 0;
  }
  return numbers;
}

/**
 * The marks of one source, in its own order.
 * @param {string} code
 * @param {SourceMap} map
 * @param {number} wanted
 */
function marksOf(code, map, wanted) {
  const offsets = lineOffsets(code);
  offsets[0] = WRAPPER.exec(code)?.[0].length ?? 0;
  /** @type {Mark[]} */
  const marks = [];
  let [source, line, column] = [0, 0, 0];
  map.mappings.split(';').forEach((segments, row) => {
    let offset = offsets[row];
    for (const segment of segments.split(',')) {
      const steps = decode(segment);
      offset += steps[0] ?? 0;
      if (steps.length < 4) continue;
      [source, line, column] = [source + steps[1], line + steps[2], column + steps[3]];
      if (source === wanted) marks.push({ line, column, offset });
    }
  });
  return marks.sort((a, b) => a.line - b.line || a.column - b.column);
}

/**
 * Gives, for a span of the source, the offsets in the code of its first part that has any.
 * @param {string} code
 * @param {SourceMap} map
 * @param {number} source
 * @returns {(span: number[]) => number[]}
 */
function locateByMap(code, map, source) {
  const marks = marksOf(code, map, source);
  const firstFrom = (/** @type {number} */ line, /** @type {number} */ column) => {
    let [low, high] = [0, marks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((marks[middle].line - line || marks[middle].column - column) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return ([line, column, endLine, endColumn]) => {
    const first = firstFrom(line, column);
    if (first >= firstFrom(endLine, endColumn)) return [];
    const end = firstFrom(marks[first].line, marks[first].column + 1);
    return marks.slice(first, end).map((mark) => mark.offset);
  };
}

/**
 * The same for code that keeps the text's positions: wrapped, or with its types blanked out.
 * @param {string} code
 * @param {string} text
 * @returns {((span: number[]) => number[]) | undefined}
 */
function locateDirectly(code, text) {
  const offsets = lineOffsets(text);
  const start = Math.max(
    code.indexOf(text.replace(/^#!.*/, '')) - (/^#!.*/.exec(text)?.[0].length ?? 0),
    0,
  );
  const aligned = offsets.every((offset) => !offset || code[start + offset - 1] === '\n');
  return aligned && code.length >= text.length
    ? ([line, column]) => [start + offsets[line] + column]
    : undefined;
}

module.exports = { pathOf, sourceMapOf, locateByMap, locateDirectly };
