// Preloaded into a process whose coverage counts, but which reports no tests.
'use strict';
const { followChildren, preload } = require('./children.cjs');

require('./tracer.cjs').start();
followChildren((launch) => preload(launch, 'child.cjs'));
// `node --test` only starts the files, and has no inspector of its own.
if (!process.execArgv.includes('--test')) require('./coverage.cjs').measureProcess();
