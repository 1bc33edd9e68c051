// Sees which files a process uses.
'use strict';
const { settings } = require('./record.cjs');
const { pathOf } = require('./source-map.cjs');

/** By what they show, the functions of Node's own binding, which every way to a file ends in. */
const OPERATIONS = {
  read: ['open', 'openFileHandle', 'readFileUtf8', 'copyFile', 'link', 'rename', 'cpSyncCheckPaths'],
  listed: ['readdir', 'readdirRecursive'],
  probed: ['stat', 'lstat', 'access', 'existsSync'],
};

/** @param {string} path */
function isProjects(path) {
  return `${path}/`.startsWith(`${settings.workspace}/`) && !path.includes('/node_modules/');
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
    });
  };
  for (const [kind, names] of Object.entries(OPERATIONS))
    for (const name of names)
      watch(binding, name, ([path]) => {
        if (typeof path === 'string' || Buffer.isBuffer(path)) notice(kind, String(path));
      });
  for (const holder of [fs, fs.promises])
    for (const name of ['opendir', 'opendirSync'])
      watch(holder, name, ([path]) => notice('listed', pathOf(String(path))));
  require('node:module').syncBuiltinESMExports();
}

module.exports = { isProjects, watchFiles };
