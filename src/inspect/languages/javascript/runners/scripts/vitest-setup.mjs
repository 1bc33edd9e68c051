// Vitest runs this before each test file, and before the project's own set-up files.
import { createRequire } from 'node:module';
// @ts-ignore: Vitest resolves its own name, wherever the importer lies.
import { afterAll, beforeEach, expect } from 'vitest';

const { beginFile, beginTest } = createRequire(import.meta.url)('./vitest-file.cjs');
afterAll(beginFile(expect.getState().testPath));
beforeEach((/** @type {any} */ { task }) => beginTest(task));
