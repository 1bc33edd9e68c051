// Preloaded into the process of one node:test file, and so into its threads too.
'use strict';
const { isMainThread } = require('node:worker_threads');
const { followChildren, preload } = require('./children.cjs');
const { record, settings } = require('./record.cjs');

const file = isMainThread ? process.argv[1] : undefined;
const counts = file !== settings.canary;

process.execArgv = process.execArgv.filter((word) => !word.includes(__dirname));
followChildren((launch) => counts && preload(launch, 'child.cjs'));
if (counts) require('./coverage.cjs').measureProcess(file);
// process.exit() skips this event.
if (file) process.once('beforeExit', () => record({ type: 'end', file }));
