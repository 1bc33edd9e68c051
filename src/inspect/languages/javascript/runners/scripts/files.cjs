// Sees which files a process uses.
'use strict';
const { settings } = require('./record.cjs');
const { pathOf } = require('./source-map.cjs');

/** By what they show, the functions of Node's own binding, which most ways to a file end in. */
const OPERATIONS = {
  read: [
    ...['open', 'openFileHandle', 'readFileUtf8', 'ReadFileJob'],
    ...['copyFile', 'link', 'rename', 'cpSyncCheckPaths'],
  ],
  listed: ['readdir', 'readdirRecursive'],
  probed: ['stat', 'lstat', 'access', 'existsSync'],
};
/** And the functions of `fs` that may go past those. */
const PUBLIC_OPERATIONS = { read: ['readFile'], listed: ['opendir', 'opendirSync'] };

/** @param {string} path */
function isProjects(path) {
  return `${path}/`.startsWith(`${settings.workspace}/`) && !path.includes('/node_modules/');
}

/** @param {unknown} value */
function isPath(value) {
  return typeof value === 'string' || Buffer.isBuffer(value);
}

/** @param {(kind: string, path: string) => void} notice */
function watchFiles(notice) {
  const binding = /** @type {any} */ (process).binding('fs');
  const fs = /** @type {any} */ (require('node:fs'));
  /** @type {(holder: any, name: string, see: (given: any[]) => void) => void} */
  const watch = (holder, name, see) => {
    if (!holder[name]) return;
    holder[name] = new Proxy(holder[name], {
      apply: (call, self, given) => (see(given), Reflect.apply(call, self, given)),
      construct: (Job, given) => (see(given), Reflect.construct(Job, given)),
    });
  };
  for (const [kind, names] of Object.entries(OPERATIONS))
    for (const name of names)
      watch(binding, name, ([path]) => {
        if (isPath(path)) notice(kind, String(path));
      });
  for (const [kind, names] of Object.entries(PUBLIC_OPERATIONS))
    for (const name of names)
      for (const holder of [fs, fs.promises])
        watch(holder, name, ([path]) => {
          if (isPath(path) || path?.href) notice(kind, pathOf(String(path)));
        });
  require('node:module').syncBuiltinESMExports();
}

module.exports = { isProjects, watchFiles };
