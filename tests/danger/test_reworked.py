"""A call that was there before, and is given other variables."""

import pytest
from support import Repo

REGISTER = """\
def register(self, plugin, name=None):
    for name in dir(plugin):
        method = getattr(plugin, name)
        name = method.spec or name
        setattr(self.hook, name, getattr(self.hook, name, None))
"""
SPLIT = """\
def register(self, plugin, name=None):
    for attribute in dir(plugin):
        method = getattr(plugin, attribute)
        hook = method.spec or attribute
        setattr(self.hook, hook, getattr(self.hook, hook, None))
"""


def test_a_loop_variable_split_in_two_is_for_review(tmp_path):
    repo = Repo(tmp_path / "repo", {"hooks.py": REGISTER})
    record = repo.scan({"hooks.py": SPLIT})
    assert (record.verdict, record.codes) == ("REVIEW", {"danger"})
    assert "was there before" in record.findings("danger")[0]["message"]


@pytest.mark.parametrize(
    ("body", "mild"),
    [
        ("line = input()\n    os.system(line)", True),
        ("os.system(typed)", False),
        ("os.system(input())", False),
        ("line = input()\n    os.system('rm ' + line)", False),
        ("line = input()\n    os.popen(line)", False),
    ],
)
def test_another_value_is_always_a_finding(findings, body, mild):
    start = "import os\ndef run(typed):\n    "
    before = start + "command = build()\n    os.system(command)\n"
    (finding,) = findings({"a.py": before}, {"a.py": f"{start}{body}\n"})
    assert finding.get("mild", False) == mild


def test_one_old_call_softens_one_new_call(findings):
    before = "function f() { const a = one(); eval(a) }"
    after = "function f() { const b = two(), c = three(); eval(b); eval(c) }"
    found = findings({"a.js": before}, {"a.js": after})
    assert [finding.get("mild", False) for finding in found] == [True, False]
