"""`files` and `fail_fast`, which mutation relies on, for each JavaScript runner."""

import pytest
from support import needs
from support.adapter import Project
from support.suites import manifest, needs_module

pytestmark = needs("node")


@pytest.mark.parametrize(
    "command, header",
    [
        ("node --test", "const { test } = require('node:test');\n"),
        pytest.param("jest", "", marks=needs_module("jest")),
        pytest.param(
            "vitest run", "import { test } from 'vitest';\n", marks=needs_module("vitest")
        ),
    ],
)
def test_only_the_chosen_file_runs_and_its_failure_is_reported(tmp_path, command, header):
    files = {
        "package.json": manifest(command),
        "test/a.test.js": header + "test('wrong', () => { throw new Error('no'); });\n",
        "test/b.test.js": header + "test('right', () => {});\n",
    }
    results = Project(tmp_path, files, modules=True).run(files=["test/a.test.js"], fail_fast=True)
    assert results.statuses == {"test/a.test.js::wrong": "failed"}
