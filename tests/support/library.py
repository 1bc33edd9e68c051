"""A small lending library, in Python and in JavaScript, for tests of the gate."""

PYTHON = {
    "fines.py": """
        def fine(days_late):
            if days_late <= 3:
                return 0
            return min(days_late * 25, 1000)


        def reminder(name):
            return "Dear " + name
        """,
    "tests/test_fines.py": """
        import pytest

        from fines import fine


        def test_grace():
            assert fine(2) == 0


        def test_daily():
            assert fine(14) == 350


        @pytest.mark.parametrize("days", [40, 400])
        def test_cap(days):
            assert fine(days) == 1000
        """,
}

NODE = {
    "package.json": '{"name": "fines", "scripts": {"test": "node --test"}}\n',
    "fines.js": """
        function fine(daysLate) {
          if (daysLate <= 3) return 0;
          return Math.min(daysLate * 25, 1000);
        }
        module.exports = { fine };
        """,
    "test/fines.test.js": """
        const assert = require('node:assert');
        const { test } = require('node:test');
        const { fine } = require('../fines.js');

        test('grace', () => {
          assert.strictEqual(fine(2), 0);
        });
        test('daily', () => {
          assert.strictEqual(fine(14), 350);
        });
        """,
}


def source_of(repo):
    return "fines.py" if (repo.path / "fines.py").exists() else "fines.js"


def harmless(repo):
    return repo.edit(source_of(repo), "* 25", "* 5 * 5")


def bug(repo):
    return repo.edit(source_of(repo), "* 25", "* 26")
