// Preloaded into a process whose coverage counts, but which reports no tests.
'use strict';
const { followChildren, preload } = require('./children.cjs');

followChildren((launch) => preload(launch, 'child.cjs'));
require('./coverage.cjs').measureProcess();
