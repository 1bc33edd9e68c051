"""What is vendored, and what TOML says, is the same for every language."""

import pytest
from support import write_files
from support.adapter import Project, ask

PACKAGES = {
    "pytest": {"pyproject.toml": "", "test_a.py": "def test_a(): pass\n"},
    "go": {"go.mod": "module a\n", "a_test.go": "package a\n"},
    "cargo": {"Cargo.toml": "", "src/lib.rs": "#[test]\nfn a() {}\n"},
    "ctest": {"CMakeLists.txt": "enable_testing()\n"},
}
FOREIGN = "vendor/a third-party/a deps/a src/external/a x/fixtures/a templates/a .cache/a fuzz"
OWN = ["packages/deps", "packages/template-engine", "vendoring"]


@pytest.mark.parametrize("framework", PACKAGES)
def test_only_the_projects_own_packages_are_suites(tmp_path, framework):
    places = [*FOREIGN.split(), *OWN]
    files = {f"{place}/{n}": text for place in places for n, text in PACKAGES[framework].items()}
    assert Project(tmp_path, files).found == [(framework, place) for place in OWN]


def test_a_module_called_external_keeps_its_tests(tmp_path):
    files = {"shop/external/test_a.py": "def test_a(): pass\n"}
    [suite] = Project(tmp_path, files).suites
    assert suite["own"]["ignored"] == []


@pytest.mark.parametrize(
    "manifest",
    [
        "[options]\npackage_dir =\n    = lib\n",
        "setup(\n    package_dir={\n        '': 'lib',\n    },\n)\n",
        "setup(packages=find_packages('lib'))\n",
        '[tool.setuptools.packages.find]\nwhere = [\n  "lib",\n]\n',
        "[tool]\nsetuptools.package-dir = { '' = 'lib' }\n",
        '[[tool.poetry.packages]]\ninclude = "shop"\n"fr\\u006fm" = """\n\\\n  l\\U00000069b"""\n',
    ],
)
def test_the_import_root_is_found_however_it_is_written(tmp_path, manifest):
    files = {"lib/shop.py": "", "tests/test_a.py": "import shop, pytest\ndef test_a(): pass\n"}
    name = {"[op": "setup.cfg", "set": "setup.py"}.get(manifest[:3], "pyproject.toml")
    project = Project(tmp_path, {**files, name: manifest}, executable="/usr/bin/python3")
    assert project.run().statuses == {"tests/test_a.py::test_a": "passed"}


CRATE = '[package]\nname = "a"\n'
PYTEST = '[tool.pytest.ini_options]\naddopts = "-q"\n'


@pytest.mark.parametrize(
    ("framework", "before", "after", "pinned"),
    [
        ("cargo", CRATE, CRATE + 'description = """\n[lib]\ndoctest = false"""\n', None),
        ("cargo", CRATE, "lib.doctest = false\n" + CRATE, CRATE),
        ("cargo", CRATE, "lib = { doctest = false }\n" + CRATE + "a = 1\n", CRATE),
        (
            "cargo",
            CRATE + "[lib]\ntest = true\n",
            CRATE + "a = 1\n[lib]\n",
            CRATE + "a = 1\n[lib]\ntest = true\n",
        ),
        ("cargo", CRATE, CRATE + "[lib\n", CRATE),
        ("pytest", PYTEST, "[tool.pytest]\nini_options = { addopts = '-q' } # why\n", None),
        ("pytest", PYTEST, 'a = 1\n[tool."\\u0070ytest".ini_options]\n', "a = 1\n" + PYTEST),
        ("pytest", PYTEST, "tool = { pytest = { addopts = ['-x'] } }\n", PYTEST),
    ],
)
def test_settings_are_pinned_by_their_meaning(tmp_path, framework, before, after, pinned):
    name = next(iter(PACKAGES[framework]))
    project = Project(tmp_path, {**PACKAGES[framework], name: before})
    assert project.pin({name: after}) == ({name: ("runner", pinned)} if pinned else {})


@pytest.mark.parametrize(
    "damage",
    ["x = " + "[" * 5000, "x" + ".x" * 5000 + " = 1\n=", 'x = "\\', "x = {\n a = 1,\n}"],
    ids=["arrays", "keys", "string", "table"],
)
def test_what_follows_an_error_still_counts(tmp_path, damage):
    def needed(version):
        lock = f'{damage}\n[[package]]\nsource = "x"\nversion = "{version}"\n'
        write_files(tmp_path, {"Cargo.toml": '[dependencies]\nb = "1"\n', "Cargo.lock": lock})
        return ask("dependencies", tmp_path, directories=["."])["installs"][0]["needs"]

    assert needed(1) != needed(2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "setup(install_requires=['a>=1', B] + more, extras_require={'test': ('c',)})"),
        (
            "setup.py",
            "test = 'd'\nsetup(install_requires=['a>=1', 'c'],"
            "tests_require=[x for x in open('e')])",
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n a>=1\n # b\n[options.extras_require]\ntest = c\n",
        ),
    ],
)
def test_setups_literal_requirements(tmp_path, name, text):
    write_files(tmp_path, {name: text})
    [install] = ask("dependencies", tmp_path, directories=["."])["installs"]
    assert install["packages"] == ["a@>=1", "c@*"]
