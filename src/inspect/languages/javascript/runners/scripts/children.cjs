// Follows the run into the processes that it starts, without leaving NODE_OPTIONS in plain view.
'use strict';
const { ChildProcess } = require('node:child_process');
const { join } = require('node:path');

/** @typedef {{file: string, args: string[], envPairs: string[]}} Launch */

/** @param {string} script */
function requireOption(script) {
  return `--require "${join(__dirname, script)}"`;
}

/** @param {string} options */
function withoutOurs(options) {
  return options.replace(/--require "([^"]*)" ?/g, (option, path) =>
    path.startsWith(__dirname) ? '' : option,
  );
}

/**
 * Takes a variable out of a launch, and gives its value.
 * @param {Launch} launch
 * @param {string} name
 */
function takeVariable(launch, name) {
  const pair = launch.envPairs.find((entry) => entry.startsWith(`${name}=`));
  launch.envPairs = launch.envPairs.filter((entry) => entry !== pair);
  return pair?.slice(name.length + 1);
}

/**
 * @param {Launch} launch
 * @param {string} script
 */
function preload(launch, script) {
  const options = withoutOurs(takeVariable(launch, 'NODE_OPTIONS') ?? '');
  launch.envPairs.push(`NODE_OPTIONS=${requireOption(script)} ${options}`.trim());
}

/**
 * Lets `prepare` edit each launch. It is also given the child, unless that is synchronous.
 * @param {(launch: Launch, child?: ChildProcess) => void} prepare
 */
function followChildren(prepare) {
  const options = withoutOurs(process.env.NODE_OPTIONS ?? '');
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  /** @type {any[]} */
  const spawners = [ChildProcess.prototype];
  try {
    spawners.push(/** @type {any} */ (process).binding('spawn_sync'));
  } catch {
    // Without it, only what synchronous children execute goes uncounted.
  }
  for (const spawner of spawners) {
    spawner.spawn = new Proxy(spawner.spawn, {
      apply(spawn, self, [launch]) {
        if (launch?.envPairs) prepare(launch, self instanceof ChildProcess ? self : undefined);
        return Reflect.apply(spawn, self, [launch]);
      },
    });
  }
}

module.exports = { followChildren, preload, takeVariable };
