// Vitest runs this before each test file, and before the project's own set-up files.
import { createRequire } from 'node:module';
// @ts-ignore: Vitest resolves its own name, wherever the importer lies.
import { afterAll, expect } from 'vitest';

afterAll(createRequire(import.meta.url)('./vitest-file.cjs')(expect.getState().testPath));
