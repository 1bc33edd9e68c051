const path = require('node:path');

const modules = process.env.TESTCELL_TEST_MODULES ?? path.join(__dirname, 'node_modules');

module.exports = [
  require(path.join(modules, '@eslint/js')).configs.recommended,
  { languageOptions: { globals: require(path.join(modules, 'globals')).node } },
];
