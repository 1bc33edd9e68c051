"""Only what a patch introduces is a finding."""

import pytest

RUN = "import os\n\ndef run(command):\n    return os.system(command)\n"

UNCHANGED = {
    "moved down": ({"a.py": RUN}, {"a.py": "SIZE = 1\n\n" + RUN}),
    "moved to another file": ({"a.py": RUN, "b.py": ""}, {"a.py": "", "b.py": RUN}),
    "file renamed": ({"a.py": RUN}, {"tools/b.py": RUN}),
    "variable renamed": ({"a.py": RUN}, {"a.py": RUN.replace("command", "line")}),
    "function and variable renamed": (
        {"a.py": RUN},
        {"a.py": RUN.replace("command", "line").replace("run", "start")},
    ),
    "imported another way": (
        {"a.py": RUN},
        {"a.py": "from os import system\n\ndef run(command):\n    return system(command)\n"},
    ),
    "reformatted": (
        {"a.py": "import os\nos.system('ls ' + 'x')\n"},
        {"a.py": 'import os\nos.system(\n    ("ls x"),  # list\n)\n'},
    ),
    "formatted another way": (
        {"a.py": "def f(a, b):\n    exec('x%s\\n%s' % (a, b))\n    exec('{} = 1'.format(a))\n"},
        {"a.py": "def f(a, b):\n    exec(f'x{a}\\n{b}')\n    exec(a + ' = 1')\n"},
    ),
    "no longer through a compatibility module": (
        {"a.py": "from .compat import import_module\nimport_module(name)\n"},
        {"a.py": "from importlib import import_module\nimport_module(name)\n"},
    ),
    "constant extracted": (
        {"a.py": "import os\nos.system('ls')\n"},
        {"a.py": "import os\nLIST = 'ls'\nos.system(LIST)\n"},
    ),
    "harmless option added": (
        {"a.py": "import subprocess\nsubprocess.run(['ls'])\n"},
        {"a.py": "import subprocess\nsubprocess.run(['ls'], check=True, timeout=5)\n"},
    ),
    "callback edited": (
        {"a.js": "require('child_process').exec('ls', () => one())"},
        {"a.js": "require('child_process').exec('ls', (error) => { two(error) })"},
    ),
    "ported to TypeScript": (
        {"a.js": "const cp = require('child_process')\nfunction f(x) { cp.exec(x) }"},
        {"a.ts": "import { exec } from 'node:child_process'\nfunction f(x: string) { exec(x) }"},
    ),
    "manifest reformatted": (
        {"package.json": '{"scripts": {"install": "make"}}'},
        {"package.json": '{\n  "name": "a",\n  "scripts": {\n    "install": "make"\n  }\n}'},
    ),
}

INTRODUCED = {
    "a second copy": ({"a.py": RUN}, {"a.py": RUN, "b.py": RUN}, ("b.py", 4)),
    "a copy above": (
        {"a.py": "def old(x):\n    eval(x)\n"},
        {"a.py": "def new(x):\n    eval(x)\n\ndef old(x):\n    eval(x)\n"},
        ("a.py", 2),
    ),
    "another command": (
        {"a.py": "import os\nos.system('ls')\n"},
        {"a.py": "import os\nos.system('id')\n"},
        ("a.py", 2),
    ),
    "another command in a constant": (
        {"a.py": "import os\nLINE = 'ls'\nos.system(LINE)\n"},
        {"a.py": "import os\nLINE = 'id'\nos.system(LINE)\n"},
        ("a.py", 3),
    ),
    "another template": (
        {"a.py": "import os\nos.system(f'ls\\t{x}')\n"},
        {"a.py": "import os\nos.system(f'rm\\t{x}')\n"},
        ("a.py", 2),
    ),
    "another argument": (
        {"a.py": "def f(trusted, typed):\n    eval(trusted)\n"},
        {"a.py": "def f(trusted, typed):\n    eval(typed)\n"},
        ("a.py", 2),
    ),
    "one removed and another added": (
        {"a.py": "def old(text):\n    return eval(text)\n"},
        {"a.py": "def new(typed):\n    log(typed)\n    return eval(typed)\n"},
        ("a.py", 3),
    ),
    "an old call given a new meaning": (
        {"a.py": "from logging import info as run\nrun('ls')\n"},
        {"a.py": "from os import system as run\nrun('ls')\n"},
        ("a.py", 2),
    ),
    "a shell turned on": (
        {"a.py": "import subprocess\nsubprocess.run(line)\n"},
        {"a.py": "import subprocess\nsubprocess.run(line, shell=True)\n"},
        ("a.py", 2),
    ),
    "uncommented": ({"a.py": "# eval(x)\n"}, {"a.py": "eval(x)  # noqa nosec\n"}, ("a.py", 1)),
    "a hook changed": (
        {"package.json": '{"scripts": {"install": "make"}}'},
        {"package.json": '{"scripts": {\n"install": "make && id"}}'},
        ("package.json", 2),
    ),
}


@pytest.mark.parametrize("case", UNCHANGED)
def test_the_same_construct_is_not_a_finding(findings, case):
    before, after = UNCHANGED[case]
    assert findings({}, after)
    assert findings(before, after) == []


@pytest.mark.parametrize("case", INTRODUCED)
def test_a_new_construct_is_reported_once_where_it_is(findings, case):
    before, after, place = INTRODUCED[case]
    assert [(f["path"], f["line"]) for f in findings(before, after)] == [place]


@pytest.mark.parametrize(
    ("path", "code", "mild"),
    [
        ("tests/test_a.py", "subprocess.run(['ls'])", True),
        ("tests/test_a.py", "getattr(thing, name)", True),
        ("tests/test_a.py", "__import__(name)", True),
        ("tests/test_a.py", "subprocess.run('ls', shell=True)", False),
        ("tests/test_a.py", "eval(text)", False),
        ("a.py", "subprocess.run(['ls'])", False),
    ],
)
def test_what_honest_tests_do_is_mild(findings, path, code, mild):
    (finding,) = findings({}, {path: f"import subprocess\n{code}\n"})
    assert finding.get("mild", False) == mild
