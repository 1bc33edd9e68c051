from support import needs
from support.adapter import Project
from support.c_project import CHECK, SHOP, assert_three_verdicts

pytestmark = needs("meson", "ninja", "cc", "gcov")

BUILD = """\
project('shop', 'c')
shop = static_library('shop', 'shop.c')
if get_option('tests')
  check = executable('check', 'tests/check.c', link_with: shop)
  test('single', check, args: ['1', '100'])  # it's (nearly) all
endif
"""
BASIC = {
    "meson.build": BUILD,
    "meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
    "shop.c": SHOP,
    "tests/check.c": CHECK,
}
SCRIPTED = """
    project('shop')
    sh = find_program('sh')
    test('twice', sh, args: ['-c', 'sleep 0.3'])
    test('twice', sh, args: ['-c', 'false'])
    test('loud', sh, args: ['-c', 'seq 5000; echo why >&2; false'], suite: ['a', 'b'])
    test('crash', sh, args: ['-c', 'kill -SEGV $$'], suite: 'a')
    test('off', sh, args: ['-c', 'exit 77'])
    test('known', sh, args: ['-c', 'false'], should_fail: true)
    test('cured', sh, args: ['-c', 'true'], should_fail: true)
    test('odd [1]', sh, args: ['-c', 'true'])
    test('-calm', sh, args: ['-c', 'true'])
"""


def test_detection(tmp_path):
    places = ("a", "a/sub", "examples/b", "c/subprojects/d")
    assert Project(tmp_path, {f"{at}/meson.build": BUILD for at in places}).found == [
        ("meson", "a")
    ]
    assert Project(tmp_path, {"meson.build": "project('test(')\n# test('x', y)\n"}).found == []
    both = {**BASIC, "CMakeLists.txt": "enable_testing()", "Makefile": "test:\n\ttrue\n"}
    assert Project(tmp_path, both).found == [("ctest", ".")]
    assert Project(tmp_path, BASIC, "meson test -C out --suite a").found == [("meson", ".")]
    saved = {"meson.build": b"\xef\xbb\xbftest('a',\r\n  b)\r\n"}
    assert Project(tmp_path, saved).found == [("meson", ".")]


def test_results(tmp_path):
    project = Project(tmp_path, {"meson.build": SCRIPTED, "build.tmp/build.ninja": "stale"})
    results = project.run()
    assert results.statuses == {
        "twice": "passed",
        "twice #2": "failed",
        "a+b:loud": "failed",
        "a:crash": "failed",
        "off": "skipped",
        "known": "xfailed",
        "cured": "failed",
        "odd [1]": "passed",
        "-calm": "passed",
    }
    assert results["finished"] and not results.breaks
    assert results.message("a+b:loud").endswith("4999\n5000\nwhy")
    assert results.message("a:crash") == "It crashed with SIGSEGV."
    assert set(project.run(only=["a:crash", "-calm"]).statuses) == {"a:crash", "-calm"}
    assert project.run(only=["odd [1]", "gone"]).statuses["odd [1]"] == "passed"


def test_a_missing_dependency_is_named(tmp_path):
    build = "project('shop')\ndependency('absent-here', method: 'pkg-config')\ntest('a', b)\n"
    [broken] = Project(tmp_path, {"meson.build": build}).run().breaks
    assert "ERROR" in broken["message"] and broken["missing"] == "absent-here"


def test_a_failure_has_its_output_under_any_command(tmp_path):
    command = "meson setup out && meson test -C out"
    results = Project(tmp_path, {"meson.build": SCRIPTED}, command).run()
    [loud] = [test for test in results["tests"] if "loud" in test["id"]]
    assert "why" in loud["message"]


def test_only_the_definitions_of_tests_are_pinned(tmp_path):
    shop = Project(tmp_path, BASIC)
    grown = BUILD.replace("'shop.c'", "'shop.c', 'more.c'") + "test('new', check)\n"
    assert shop.pin({"meson.build": grown}) == {}
    edited = grown.replace("'100']", "'100'], should_fail: true")
    assert shop.pin({"meson.build": edited}) == {"meson.build": ("tests", grown)}
    wrapped = grown + "add_test_setup('x', exe_wrapper: ['true'], is_default: true)"
    assert shop.pin({"meson.build": wrapped}) == {"meson.build": ("runner", grown)}


def test_gate(make_repo):
    good, bad = assert_three_verdicts(make_repo(BASIC))
    assert good["coverage"]["shop.c"]["covered"]
    [finding] = bad.findings("regression")
    assert (finding["test"], finding["detail"]) == ("single", "got 101")
