// Preloaded into every process of a traced run. Vitest runs the project's configuration before it
// loads a reporter, and a worker loads some of the project's code before any set-up file.
'use strict';
const tracer = require('./tracer.cjs');

if (tracer.isStartedByTest()) {
  // child.cjs sees to it.
} else if (process.env.VITEST) {
  tracer.start({ compiles: true, isEarly: true });
} else if (/\/vitest(\.mjs)?$/.test(process.argv[1] ?? '')) {
  const { NODE_OPTIONS } = process.env;
  tracer.start({ isRunner: true, compiles: true, isEarly: true });
  // That took this script away, and the workers need it, be they processes or threads.
  process.env.NODE_OPTIONS = NODE_OPTIONS;
}
