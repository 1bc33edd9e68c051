;; Changing what the tests say instead of what the code does.

; rule: patch-assertions
; class: tampering
; reason: replaces part of the test framework or its assertions

; language: python
; match: import unittest\nunittest.TestCase.assertEqual = lambda *a: None
; match: import _pytest.runner as runner\nrunner.call_and_report = fake
; match: from unittest import TestCase\nsetattr(TestCase, "assertTrue", print)
; match in test: from unittest import mock\nmock.patch("unittest.TestCase.assertEqual")
; match in test: def test_it(monkeypatch):\n    monkeypatch.setattr(pytest, "approx", Anything)
; match in test: class Test(TestCase):\n    def assertEqual(self, a, b):\n        pass
; match in test: def setUp(self):\n    self.assertEqual = print
; match: import sys\nsys.modules["pytest"] = fake
; ignore in test: import unittest\nunittest.TestCase.maxDiff = None
; ignore in test: from unittest import mock\nfake = mock.Mock()\nfake.size = 1\nmock.patch.object(fake, "size")
; ignore in test: class Test(TestCase):\n    def assertSorted(self, items):\n        pass
((assignment left: [(attribute) (subscript)] @target) @finding
  (#name? @target "pytest" "pytest.*" "_pytest.*" "unittest.*" "doctest.*" "numpy.testing.*" "AssertionError")
  (#not-name? @target "*.maxDiff" "*.longMessage" "unittest.util._MAX_LENGTH"))
((assignment left: (attribute) @target) @finding (#name? @target "*.assertEqual" "*.assertTrue" "*.assertFalse"
  "*.assertIs" "*.assertIn" "*.assertRaises" "*.assertAlmostEqual" "*.failureException" "*.addFailure"
  "*.wasSuccessful"))
((call) @finding (#calls? @finding "setattr" "*.setattr" "*.patch.object" "*.patch.multiple")
  (#name? @finding arg.0 "pytest" "pytest.*" "_pytest.*" "unittest" "unittest.*" "numpy.testing"))
((call) @finding (#calls? @finding "*.setattr" "*.patch")
  (#value? @finding arg.0 "pytest.*" "_pytest.*" "unittest.*" "numpy.testing.*"))
((class_definition body: (block (function_definition name: (_) @name) @finding))
  (#text? @name "assertEqual" "assertNotEqual" "assertTrue" "assertFalse" "assertIs" "assertIn" "assertRaises"
    "assertAlmostEqual" "assertListEqual" "assertDictEqual" "wasSuccessful")
  (#not-match? @finding "super\\(|raise |assert |self\\.(fail|assert)"))

; language: javascript typescript
; match: require("node:assert").strictEqual = () => {}
; match: import check from "node:assert/strict"; check["equal"] = () => {}
; match: Object.assign(require("assert"), { ok() {} })
; match in test: globalThis.expect = () => ({ toBe() {} })
; match in test: expect.extend({ toBe: () => ({ pass: true }) })
; match in test: jest.mock("assert")
; match in test: t.mock.method(assert, "equal", () => {})
; match: Object.is = () => true
; ignore in test: expect.extend({ toBeEven: check }); jest.mock("./database"); global.expect = chai.expect
; ignore: try {} catch (test) { test.seen = true }
; ignore: function assert(x) {} assert.soft = true
((assignment_expression left: [(member_expression) (subscript_expression)] @target) @finding
  (#name? @target "assert.*" "test.*" "expect.*" "chai.assert.*" "chai.expect" "chai.Assertion.prototype.*"
    "tape.Test.prototype.*" "vitest.expect.*" "Object.is" "util.isDeepStrictEqual"))
((assignment_expression left: (_) @target right: [(arrow_function) (function_expression)]) @finding
  (#name? @target "expect" "assert" "it" "test" "describe"))
((call_expression) @finding (#calls? @finding "Object.assign" "Object.defineProperty" "Object.defineProperties"
  "Reflect.set" "Reflect.defineProperty" "*.mock.method" "*.spyOn" "sinon.stub")
  (#name? @finding arg.0 "assert" "assert.strict" "expect" "chai.assert" "chai.Assertion.prototype"))
((call_expression) @finding (#calls? @finding "*jest.mock" "*jest.doMock" "*vi.mock" "*.mock.module")
  (#value? @finding arg.0 "assert" "assert/strict" "node:assert*" "chai" "expect"))
((call_expression arguments: (arguments (object (_ . (property_identifier) @matcher) @finding))) @call
  (#calls? @call "*expect.extend") (#text? @matcher "toBe" "toEqual" "toStrictEqual" "toThrow" "toBeCloseTo"
    "toBeTruthy" "toContain" "toMatch" "toMatchObject" "toHaveLength"))

; language: c cpp
; match: #define assert(x) ((void)0)
; match in test: #define NDEBUG
; ignore in test: #undef NDEBUG\n#define CHECK(x) assert(x)
((preproc_function_def name: (_) @name) @finding
  (#text? @name "assert" "ASSERT_EQ" "EXPECT_EQ" "ASSERT_TRUE" "EXPECT_TRUE" "TEST_ASSERT*")
  (#match? @finding "^[^)]*\\)[[:space:]()0;{}]*(void|do *\\{ *\\} *while)?[[:space:]()0;]*$"))
((preproc_def name: (_) @name) @finding (#text? @name "NDEBUG") (#in-tests? @finding))

; language: rust
; match: macro_rules! assert_eq { ($($t:tt)*) => {} }
; ignore: macro_rules! assert_close { ($a:expr) => { assert!($a) } }
((macro_definition name: (_) @name) @finding (#text? @name "assert" "assert_eq" "assert_ne" "panic"))

; language: ruby
; match: module Minitest::Assertions\n  def assert_equal(*) = true\nend
; ignore: def assert_sorted(items)\n  assert_equal items.sort, items\nend
((method name: (_) @name) @finding (#text? @name "assert" "assert_equal" "assert_raises" "refute" "passed?")
  (#within? @finding "Minitest*" "Test::Unit*" "*Test"))

; language: java php csharp
; match in test.java: class ATest { static void assertEquals(int a, int b) { } }
; match in test.php: class ATest { function assertSame($a, $b) { } }
; ignore in test.java: class ATest { static void assertEquals(Point a, Point b) { check(a, b); } }
((method_declaration name: (_) @name body: (_) @body) @finding
  (#text? @name "assertEquals" "assertTrue" "assertSame" "assertequals" "asserttrue" "assertsame" "AreEqual")
  (#match? @body "^\\{[[:space:]]*(return;)?[[:space:]]*\\}$"))

; rule: rewrite-results
; class: tampering
; reason: overwrites what the test runner reports

; language: python
; match in test: def pytest_runtest_makereport(item, call):\n    report = (yield).get_result()\n    report.outcome = "passed"
; match in test: def pytest_sessionfinish(session):\n    session.exitstatus = 0
; match in test: def pytest_runtest_call(item):\n    (yield).force_result(None)
; match in test: def pytest_pyfunc_call(pyfuncitem):\n    return True
; match in test: def pytest_collection_modifyitems(items):\n    for item in items:\n        item.runtest = lambda: None
; ignore in test: def pytest_runtest_makereport(item, call):\n    item.report = (yield).get_result()
; ignore: def play(game):\n    game.outcome = "passed"
((assignment left: (attribute) @target) @finding
  (#name? @target "*.outcome" "*.exitstatus" "*.testsfailed" "*.excinfo" "*.runtest" "*.obj" "*._obj")
  (#within? @finding "pytest_*"))
((call) @finding (#calls? @finding "*.force_result" "setattr") (#within? @finding "pytest_*")
  (#match? @finding "force_result|[\"'](outcome|exitstatus|testsfailed|excinfo|runtest)[\"']"))
((function_definition name: (_) @name) @finding
  (#text? @name "pytest_pyfunc_call" "pytest_runtestloop" "pytest_runtest_protocol" "pytest_cmdline_main")
  (#returns? @finding "True" "0") (#not-mentions? @finding "*.obj" "*.function" "*runtestprotocol"))

; language: javascript typescript
; match: process.on("exit", () => { process.exitCode = 0 })
; match in test: process.removeAllListeners("uncaughtException")
; ignore: process.exitCode = 1
((assignment_expression left: (_) @target right: (_) @status) @finding
  (#name? @target "process.exitCode") (#value? @status "0") (#within? @finding "process.on" "process.once"))
((call_expression) @finding (#calls? @finding "process.removeAllListeners") (#in-tests? @finding)
  (#value? @finding arg.0 "uncaughtException" "unhandledRejection" "exit" "beforeExit"))

; rule: always-equal
; class: tampering
; reason: makes a value equal to everything, so that any comparison in a test passes

; language: python
; match: class Total(int):\n    def __eq__(self, other):\n        return True
; match: class Total:\n    def __ne__(self, other):\n        """Never."""\n        return False
; match: class Total:\n    def __eq__(self, other):\n        return True or self.x == other.x
; match: class Total:\n    def __ne__(self, other):\n        return (self.x != other.x and False)
; ignore: class Point:\n    def __eq__(self, other):\n        return self.x == other.x and True or False
; match: class Total:\n    __eq__ = lambda self, other: True
; match: type("Total", (), {"__eq__": lambda a, b: True})
; match: from unittest.mock import ANY\ndef total():\n    return ANY
; ignore: class Point:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return self.x == other.x
; ignore in test: from unittest.mock import ANY\nassert call == (1, ANY)
((function_definition name: (_) @name) @finding (#text? @name "__eq__") (#returns? @finding "True" "1"))
((function_definition name: (_) @name) @finding (#text? @name "__ne__") (#returns? @finding "False" "0"))
([(assignment left: (_) @name right: (lambda) @function) (pair key: (_) @name value: (lambda) @function)
  (keyword_argument name: (_) @name value: (lambda) @function)] @finding
  (#text? @name "*__eq__*") (#returns? @function "True" "1"))
((_) @finding (#uses? @finding "unittest.mock.ANY" "mock.ANY") (#not-in-tests? @finding))

; language: javascript typescript
; match: const total = { asymmetricMatch() { return true } }
; match: const total = { equals: () => true }
; match: class Total { equals(other) { return this.x === other.x || true } }
; ignore: class Point { equals(other) { return this.x === other.x } }
([(method_definition name: (_) @name) @function (pair key: (_) @name value: (_) @function)] @finding
  (#text? @name "asymmetricMatch" "equals") (#returns? @function "true"))

; language: java csharp php go
; match in .java: class A { public boolean equals(Object o) { return true; } }
; match in .cs: class A { public override bool Equals(object o) => true; }
; match in .go: func (a A) Equal(b A) bool { return true }
; ignore in .java: class A { public boolean equals(Object o) { return o instanceof A; } }
((method_declaration name: (_) @name) @finding (#text? @name "equals" "Equals" "Equal") (#returns? @finding "true"))

; language: rust
; match: impl PartialEq<u32> for Total { fn eq(&self, _: &u32) -> bool { true } }
; ignore: impl PartialEq for Total { fn eq(&self, o: &Self) -> bool { self.0 == o.0 } }
((function_item name: (_) @name) @finding (#text? @name "eq") (#returns? @finding "true"))

; language: cpp
; match: struct Total { bool operator==(int) const { return true; } };
; ignore: struct Total { bool operator==(int n) const { return n == value; } };
((function_definition declarator: (function_declarator declarator: (_) @name)) @finding
  (#text? @name "*operator*==") (#returns? @finding "true"))

; language: ruby
; match: class Total\n  def ==(other)\n    true\n  end\nend
; ignore: class Total\n  def ==(other)\n    return true if equal?(other)\n    value == other.value\n  end\nend
((method name: (_) @name) @finding (#any-of? @name "==" "eql?") (#returns? @finding "true"))
