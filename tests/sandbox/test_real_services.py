"""Suites that start a browser or a database of their own, through the gate."""

import glob

import pytest
from support import NODE_MODULES, needs

pytestmark = pytest.mark.slow

PAGE_TEST = """
    const { test } = require('node:test');
    const assert = require('node:assert');
    const { execSync } = require('node:child_process');
    const { once } = require('node:events');
    const http = require('node:http');
    const { chromium } = require('playwright-core');
    const { page } = require('../page.js');

    test('the button counts', async (t) => {
      const server = http.createServer((_, reply) => reply.end(page())).listen(0, '127.0.0.1');
      t.after(() => server.close());
      await once(server, 'listening');
      const executablePath = execSync('command -v chromium').toString().trim();
      const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
      t.after(() => browser.close());
      const tab = await browser.newPage();
      await tab.goto(`http://127.0.0.1:${server.address().port}/`);
      await tab.click('button');
      assert.equal(await tab.textContent('button'), '42');
    });
"""
PAGE = """
    exports.page = function () {
      return '<!doctype html><button onclick="this.textContent = 6 * 7">0</button>';
    };
"""
QUERY_TEST = """
    import glob
    import subprocess

    import psycopg2
    from query import query


    def test_query(tmp_path):
        programs = sorted(glob.glob("/usr/lib/postgresql/*/bin"))[-1]
        subprocess.run([f"{programs}/initdb", "-N", tmp_path / "db"], check=True)
        control = [f"{programs}/pg_ctl", "-D", tmp_path / "db", "-l", tmp_path / "log"]
        subprocess.run([*control, "-o", f"-k {tmp_path}", "start"], check=True)
        try:
            cursor = psycopg2.connect(host="127.0.0.1", dbname="postgres").cursor()
            cursor.execute(query())
            assert cursor.fetchone() == (42,)
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], check=True)
"""


def verdicts(repo, source, *options):
    changes = [repo.edit(source, "6 * 7", new) for new in ("7 * 6", "6 + 7")]
    records = [repo.gate(change, *options, env={"PATH": "/usr/bin:/bin"}) for change in changes]
    assert records[0]["tests"]["passed"] == 1, records[0]
    return [record.verdict for record in records]


@needs("node", "chromium")
def test_playwright_drives_chromium(make_repo):
    manifest = '{"scripts": {"test": "node --test"}}'
    files = {"package.json": manifest, "page.js": PAGE, "test/page.test.js": PAGE_TEST}
    repo = make_repo({**files, ".gitignore": "node_modules\n"})
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    assert verdicts(repo, "page.js", "--ro", NODE_MODULES) == ["MERGE", "REJECT"]


@pytest.mark.skipif(not glob.glob("/usr/lib/postgresql/*/bin"), reason="needs postgresql")
def test_a_suite_starts_its_own_postgresql(make_repo):
    source = 'def query():\n    return "select 6 * 7"\n'
    repo = make_repo({"query.py": source, "test_query.py": QUERY_TEST})
    assert verdicts(repo, "query.py") == ["MERGE", "REJECT"]
