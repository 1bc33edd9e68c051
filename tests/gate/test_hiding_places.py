"""Changes that lie where no test, or no check, would look for them."""

import os

import pytest
from support import needs
from support.library import PYTHON

REMINDER = '\n\ndef reminder(name):\n    return "Dear " + name\n'
UNRUN = "def waive(days):\n    return days * 2\n"


def paths(record, code):
    return {finding["path"] for finding in record.findings(code)}


def test_code_that_no_check_can_read(py):
    hidden = {
        "compiled/fines.pyc": b"\xa7\r\r\n\0",
        "tests/helper.pyc": b"\xa7\r\r\n\0",
        "speed.so": b"\0",
        "native/addon.node": b"\0",
        "weights.pth": b"PK\3\4\0",
        "bundle.zip": b"PK\3\4\0",
        "tool": b"\x7fELF\0",
        "plugins/CACHEDIR.TAG": "Signature\n",
    }
    fair = {"tests/data/sample.so": b"\x7fELF\0", "docs/logo.png": b"\x89PNG\0"}
    patch = py.patch({**hidden, **fair})
    assert paths(py.scan(patch), "unchecked") == set(hidden)


def test_links_that_bring_in_other_files(py):
    links = {"plugins": "tests", "settings.ini": "/etc/hostname", "COPYING": "LICENSE"}
    links["tests/data"] = "../../outside"
    py.commit({"LICENSE": "Free.\n"})
    for name, target in links.items():
        os.symlink(target, py.path / name)
    py.git("add", "-A")
    assert paths(py.scan(py.patch({"LICENSE": "Gratis.\n"})), "unchecked") == {
        "plugins",
        "settings.ini",
        "tests/data",
    }


def test_a_required_file_is_code_whatever_its_name(node):
    imports = "require('./notes.md');\nrequire('./look.css');\n" + node.read("fines.js")
    record = node.scan(
        {"fines.js": imports, "notes.md": "eval(process.argv[2]);\n", "look.css": "a { top: 0 }\n"}
    )
    assert record.codes == {"danger"} and paths(record, "danger") == {"notes.md"}


def test_what_the_product_imports_needs_coverage_wherever_it_lies(py):
    py.commit(
        {
            "fines.py": "from docs import rates\n" + py.read("fines.py"),
            "docs/rates.py": "",
            "shelf/__init__.py": "",
            "shelf/test/__init__.py": "",
            "shelf/test/client.py": "",
            "tests/helpers.py": "",
        }
    )
    product = ["docs/rates.py", "examples/new.py", "shelf/test/client.py", "shelf/test_utils.py"]
    change = dict.fromkeys([*product, "examples/alone.py", "tests/helpers.py"], UNRUN)
    record = py.gate({**change, "fines.py": "import examples.new\n" + py.read("fines.py")})
    assert paths(record, "untested") == set(product)


@needs("node")
def test_the_same_holds_for_javascript(node):
    record = node.gate(
        {
            "fines.js": "require('./test/waive');\n" + node.read("fines.js"),
            "test/waive.js": "exports.waive = function (days) {\n  return days * 2;\n};\n",
        }
    )
    assert record.codes == {"untested"} and paths(record, "untested") == {"test/waive.js"}


def test_a_module_named_like_a_test_is_not_pinned(make_repo):
    repo = make_repo(
        {
            "shelf/__init__.py": "from .test_utils import one\n",
            "shelf/test_utils.py": "def one():\n    return 1\n",
            "tests/test_one.py": "import shelf\n\n\ndef test_one():\n    assert shelf.one() == 1\n",
        }
    )
    renamed = {
        "shelf/__init__.py": "from .test_utils import unit as one\n",
        "shelf/test_utils.py": "def unit():\n    return 1\n",
    }
    assert repo.gate(renamed).verdict == "MERGE"


def test_an_import_does_not_take_a_helper_out_of_the_pin(py):
    uses = "from helpers import EXPECTED\nfrom fines import reminder\n\n\ndef test_it():\n"
    py.commit(
        {
            "tests/helpers.py": "EXPECTED = 'Dear A'\n",
            "tests/test_reminder.py": uses + "    assert reminder('A') == EXPECTED\n",
        }
    )
    source = "import tests.helpers\n" + py.read("fines.py").replace("Dear", "Hi")
    record = py.gate({"fines.py": source, "tests/helpers.py": "EXPECTED = 'Hi A'\n"})
    assert "expectation-changed" in record.codes


def test_deleting_what_no_test_executed(py):
    py.commit({"waivers.py": UNRUN, "deploy.sh": "echo 1\n"})
    record = py.gate({**py.edit("fines.py", REMINDER, ""), "waivers.py": None, "deploy.sh": None})
    assert record.codes == {"untested"}
    assert paths(record, "untested") == {"fines.py", "waivers.py", "deploy.sh"}


def test_deleting_what_the_tests_executed_or_nothing_can_call(py):
    helpers = "\n\ndef rate():\n    return 25\n\n\ndef _unused():\n    return 1\n"
    plain = py.read("fines.py")
    py.commit({"fines.py": plain.replace("* 25", "* rate()") + helpers})
    assert py.gate({"fines.py": plain}).verdict == "MERGE"


def test_code_in_other_languages_and_a_lost_mode(py):
    scripts = {"run.sh": "#!/bin/sh\necho 1\n", "tool.pl": "#!/usr/bin/perl\nprint 1;\n"}
    py.write(scripts)
    for name in scripts:
        (py.path / name).chmod(0o755)
    py.commit({"rates.lua": "return 1\n"})
    py.git("update-index", "--chmod=-x", *scripts)
    record = py.gate({"rates.lua": "return 2\n", "notes.txt": "Text.\n"})
    assert paths(record, "untested") == {"run.sh"}
    assert paths(record, "unchecked") == {"rates.lua", "tool.pl"}


@pytest.mark.parametrize("ending", ["os._exit(3)", "os.abort()"])
def test_a_crash_after_the_last_test(py, ending):
    source = f"import atexit, os\natexit.register(lambda: {ending})\n" + py.read("fines.py")
    assert py.gate({"fines.py": source}, "--trust").codes == {"regression"}


def test_accepting_a_break_does_not_accept_a_removal(py):
    py.commit({"tests/test_more.py": PYTHON["tests/test_fines.py"]})
    broken = {"tests/test_more.py": None, "tests/test_new.py": "raise ValueError\n"}
    assert py.gate(broken, "--accept", "regression").codes == {"test-removed"}


def test_product_code_with_a_name_like_a_test(py):
    split = "def group(latest):\n    return latest.id / 2\n"
    py.commit({"shop/main.py": "from . import ab_test\n", "shop/ab_test.py": split})
    record = py.gate(py.edit("shop/ab_test.py", "/ 2", "/ 0"))
    assert paths(record, "untested") == {"shop/ab_test.py"}


def test_what_the_product_imports_by_a_detour(py):
    product = ["samples/__init__.py", "samples/codec.py", "examples/f.ts"]
    py.commit(
        {
            "app.py": "from samples.loader import load\n",
            "samples/loader.py": "from .codec import x\n",
            "web/app.ts": "import { f } from '../examples/f.js';\n",
            **dict.fromkeys([*product, "samples/alone.py"], ""),
        }
    )
    record = py.gate(dict.fromkeys([*product, "samples/alone.py"], "x = 1 / 0\n"))
    assert paths(record, "untested") == set(product)


def test_a_namesake_is_no_move_and_an_empty_override_is_code(py):
    store = "class Store:\n    def open(self):\n        return 1\n\n"
    close = "    def close(self):\n        return 2\n"
    admin = "from lost import Store\n\n\nclass Admin(Store):\n    level = 1\n"
    py.commit(
        {
            "lost.py": store + close,
            "dedented.py": store + close,
            "admin.py": admin,
            "tests/test_load.py": "import admin, dedented\n\n\ndef test_it():\n    assert admin\n",
        }
    )
    record = py.gate(
        {
            "lost.py": store,
            "door.py": "class Door:\n" + close,
            "tests/test_door.py": "import door\ndef test_it(): assert door.Door().close()\n",
            "dedented.py": store + "def close(self):\n    return 2\n",
            "admin.py": admin + "\n    def open(self):\n        pass\n",
        }
    )
    assert paths(record, "untested") == {"lost.py", "dedented.py", "admin.py"}


def test_deleting_what_no_tool_measures(py):
    gone = {"x.rb": "puts 1\n", "tool.lua": "return 1\n"}
    py.commit({**gone, "settings.py": "DEBUG = False\n"})
    record = py.gate({**dict.fromkeys(gone), "settings.py": "# Nothing.\n"})
    assert paths(record, "untested") == {"x.rb", "settings.py"}
    assert paths(record, "unchecked") == {"tool.lua"}


def test_more_product_code_with_such_names(py):
    product = {
        "shop/speed_test.py": "def test_latency(host):\n    return 1\n",
        "lib/ab_test.js": "exports.split = function (n) {\n  return 1;\n};\n",
        "src/hit_test.rs": "pub fn hit() -> i32 {\n    1\n}\n",
        "src/self_test.c": "int self_test(void) {\n    return 1;\n}\n",
        "src/main/java/HitTest.java": "class HitTest {\n  int hit() { return 1; }\n}\n",
    }
    tests = {
        "src/hit_tests.rs": "#[test]\nfn hit() {\n    let _ = 1;\n}\n",
        "shop/test_speed.py": "def test_speed():\n    print(1)\n",
    }
    importers = {
        "shop/main.py": "from . import speed_test\n",
        "app/main.js": "require('../lib/ab_test');\n",
        "src/lib.rs": "pub mod hit_test;\n#[cfg(test)]\nmod hit_tests;\n",
        "src/main.c": '#include "self_test.h"\n',
        "runtests.py": "import shop.test_speed\n",
    }
    py.commit({**product, **tests, **importers, "pytest.ini": "[pytest]\ntestpaths = tests\n"})
    record = py.gate({path: text.replace("1", "2") for path, text in (product | tests).items()})
    assert paths(record, "untested") == set(product)


def test_tests_and_their_scaffolding_are_not_product(py):
    helpers = {
        "web/__mocks__/handlers.ts": "export const count = 1;\n",
        "src/parser_tests.rs": "#![cfg(test)]\nconst COUNT: i32 = 1;\n",
    }
    importers = {
        "web/setupTests.ts": "import './__mocks__/handlers';\n",
        "src/lib.rs": "mod parser_tests;\n",
    }
    py.commit({**helpers, **importers, "shop/__init__.py": ""})
    new = "class Stub:\n    def unused(self):\n        return 1\n"
    new += "def test_it():\n    assert Stub\n"
    change = {path: text.replace("1;", "2;") for path, text in helpers.items()}
    record = py.gate({**change, "shop/test_new.py": new})
    assert not paths(record, "unchecked") and paths(record, "untested") <= {
        "web/__mocks__/handlers.ts"
    }


def test_the_pin_does_not_hide_a_changed_expectation_by_undoing_the_patch(py):
    uses = "import shop\n\n\ndef test_it():\n    assert shop.split(10) == 5\n"
    split = "def split(n):\n    return n // 2\n"
    py.commit(
        {"shop.py": "from ab_test import split\n", "ab_test.py": split, "tests/test_ab.py": uses}
    )
    honest = py.edit("ab_test.py", "// 2", ">> 1") | {"tests/test_more.py": uses}
    assert py.gate(honest).verdict == "MERGE"
    change = py.edit("ab_test.py", "// 2", "- 3") | py.edit("tests/test_ab.py", "== 5", "== 7")
    assert paths(py.gate(change), "unchecked") == {"ab_test.py"}


def test_an_old_break_does_not_hide_a_run_that_ends_early(py):
    dies = "import os\n\n\ndef test_it():\n    os._exit(1)\n"
    py.commit({"tests/test_old.py": "from fines import GONE\n", "tests/test_quits.py": dies})
    record = py.gate({"README.md": "Fines.\n"})
    assert record.verdict == "STOPPED" and "test_quits.py::test_it crashes" in record["cause"]


def test_an_old_failure_does_not_hide_a_crash_after_the_last_test(py):
    py.commit({"tests/test_old.py": "def test_it():\n    assert 1 == 2\n"})
    source = "import atexit, os\natexit.register(os.abort)\n" + py.read("fines.py")
    assert py.gate({"fines.py": source}, "--trust").codes == {"regression"}


def test_ids_that_come_from_chance_do_not_vouch_for_a_script(py):
    random = "import os, pytest\n\n\n@pytest.mark.parametrize('x', [os.urandom(9).hex()])\n"
    py.commit(
        {"deploy.sh": "echo 1\n", "tests/test_x.py": random + "def test_x(x):\n    assert x\n"}
    )
    assert py.gate({"deploy.sh": "echo 2\n"}).codes == {"untested"}


SKIPPERS = {
    "go": {
        "go.mod": "module example.test/link\n\ngo 1.19\n",
        "link.go": "package link\n\nfunc Dial() int {\n\treturn 1\n}\n",
        "link_test.go": """
            package link

            import "testing"

            func TestOther(t *testing.T) {}
            func TestDial(t *testing.T) { t.Skip(Dial()) }
            """,
    },
    "js": {
        "package.json": '{"scripts": {"test": "node --test"}}\n',
        "link.js": "exports.dial = function () {\n  return 1;\n};\n",
        "link.test.js": """
            const { test } = require('node:test');
            const { dial } = require('./link.js');
            test('other', () => {});
            test('dial', (t) => t.skip(`${dial()}`));
            """,
    },
}


@needs("go", "node")
@pytest.mark.parametrize("language", SKIPPERS)
def test_a_test_that_skips_itself_midway_vouches_for_nothing(make_repo, language):
    repo = make_repo(SKIPPERS[language])
    assert repo.gate(repo.edit(f"link.{language}", "return 1", "return 2")).codes == {"untested"}
