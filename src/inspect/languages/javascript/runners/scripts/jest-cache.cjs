// Jest files a transformed module under its source and the transformer's options. That misses a
// transformer or a plugin of the project's own, and any other file that one reads or looks for,
// as a type checker does. A run in which that happens says so, and its cache is not kept.
'use strict';
const { mkdirSync, writeFileSync } = require('node:fs');
const { basename, dirname, join, resolve } = require('node:path');
const { isProjects, watchFiles } = require('./files.cjs');
const { settings } = require('./record.cjs');

const marker = join(settings.workspace, settings.unfit ?? '');
const globs = settings.untracked.map((glob) => glob.replaceAll('.', '\\.').replaceAll('*', '.*'));
const allowed = new RegExp(`^(${globs.join('|')})$`);
/** @type {unknown[]} the files that are being transformed */
const inHand = [];
let isWatching = false;
let isUnfit = !settings.unfit;

function giveUp() {
  if (isUnfit) return;
  isUnfit = true;
  mkdirSync(dirname(marker), { recursive: true });
  writeFileSync(marker, '');
}

/**
 * The directories above a file are looked at for Babel's settings, and those above the cache too.
 * @param {string} kind
 * @param {string} named
 */
function notice(kind, named) {
  // Source maps are sought for Node's own modules too, as if their names were paths.
  if (!inHand.length || isUnfit || named.startsWith('node:')) return;
  const path = resolve(named);
  const isKnown =
    `${path}/`.startsWith(`${dirname(marker)}/`) ||
    inHand.includes(path) ||
    (kind === 'probed' && [...inHand, marker].some((file) => String(file).startsWith(`${path}/`)));
  if (isProjects(path) && !isKnown && !allowed.test(basename(path))) giveUp();
}

/** @param {(...given: any[]) => any} call it may give a promise */
function watched(call) {
  /** @type {(this: unknown, ...given: any[]) => any} */
  return function (...given) {
    const done = () => void inHand.splice(inHand.indexOf(given[0]), 1);
    let result;
    inHand.push(given[0]);
    try {
      return (result = call.apply(this, given));
    } finally {
      if (result instanceof Promise) result.then(done, done);
      else done();
    }
  };
}

/** @param {any} library @jest/transform */
function watchTransforms(library) {
  if (isUnfit || !library.createScriptTransformer) return library;
  const createScriptTransformer = async (/** @type {unknown[]} */ ...given) => {
    if (!isWatching) watchFiles(notice);
    isWatching = true;
    const transformer = await watched(library.createScriptTransformer)(...given);
    if (!transformer.transformSource) giveUp();
    for (const name of ['transformSource', 'transformSourceAsync'])
      transformer[name] &&= watched(transformer[name]);
    return transformer;
  };
  return { ...library, __esModule: true, createScriptTransformer };
}

/** For a version of Jest that makes its transformers in another way. */
function requireWatch() {
  if (!isWatching) giveUp();
}

module.exports = { watchTransforms, requireWatch };
