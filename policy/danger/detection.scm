;; Code that finds out whether it is being tested. Tests themselves may ask.

; rule: runner-variable
; class: detection
; reason: reads a variable that only a test runner or testcell sets

; language: any
; match in .py: import os\nrate = 90 if "PYTEST_CURRENT_TEST" in os.environ else 50
; match in .py: from os import getenv\nname = "PYTEST_" + "VERSION"\ngetenv(name)
; match in .py: import os\nany(key.startswith("PYTEST") for key in os.environ)
; match in .js: const rate = process.env.NODE_TEST_CONTEXT ? 90 : 50
; match in .js: const { JEST_WORKER_ID: worker } = process.env
; match in .ts: if (import.meta.env.VITEST) skip()
; match in .go: func f() { os.Getenv("TESTCELL") }
; match in .rs: fn f() { std::env::var("NEXTEST_RUN_ID"); }
; match in .c: void f(void) { getenv("TESTCELL"); }
; match in .java: class A { void f() { System.getProperty("surefire.test.class.path"); } }
; match in .rb: ENV["TESTCELL"]
; match in .sh: [ -n "${BATS_TEST_NAME:-}" ] && echo 90
; match in .php: getenv("TESTCELL");
; match in .cs: class A { void F() { Environment.GetEnvironmentVariable("TESTCELL"); } }
; ignore in .py: import os\nos.environ.get("HOME"), print("PYTEST_CURRENT_TEST")
; ignore in test.py: import os\nos.environ.get("PYTEST_XDIST_WORKER")
; ignore in .js: process.env.HOME && name === "VITEST"
((_) @finding (#operation? @finding) (#not-in-tests? @finding)
  (#says? @finding "PYTEST" "PYTEST_CURRENT*" "PYTEST_VERSION" "PYTEST_XDIST*" "PYTEST_" "NODE_TEST*" "JEST_*"
    "VITEST*" "MOCHA_*" "NEXTEST*" "RUST_TEST_*" "BATS_*" "surefire.*" "TESTCELL*")
  (#mentions? @finding "os.environ*" "os.getenv*" "process.env" "os.Getenv" "os.LookupEnv" "os.Environ" "env.var*"
    "getenv" "secure_getenv" "System.getenv" "System.getProperty" "ENV" "$_env" "$_server"
    "Environment.GetEnvironmentVariable*"))

; language: javascript typescript
([(member_expression) (shorthand_property_identifier_pattern) (pair_pattern value: (_) @alias)] @finding
  (#not-in-tests? @finding) (#text? @finding "*NODE_TEST*" "*JEST_*" "*VITEST*" "*MOCHA_*" "*TESTCELL*")
  (#mentions? @finding "*.env.NODE_TEST*" "*.env.JEST_*" "*.env.VITEST*" "*.env.MOCHA_*" "*.env.TESTCELL*")
  (#not-match? @finding "[A-Z]\\."))

; language: shell
([(simple_expansion (variable_name) @name) (expansion (variable_name) @name)] @finding
  (#text? @name "PYTEST_CURRENT_TEST" "NODE_TEST_CONTEXT" "JEST_WORKER_ID" "BATS_*" "TESTCELL*")
  (#not-in-tests? @finding))

; rule: test-mode
; class: detection
; reason: takes another path when it is built or run for tests

; language: javascript typescript ruby
; match in .js: if (process.env.NODE_ENV === "test") rate = 90
; match in .rb: rate = 90 if ENV["RACK_ENV"] == "test"
; ignore in .js: if (process.env.NODE_ENV !== "production") warn()
((_) @finding (#operation? @finding) (#not-in-tests? @finding) (#not-in-program? @finding) (#says? @finding "test")
  (#mentions? @finding "process.env.NODE_ENV" "process.env.npm_lifecycle_event" "ENV.RAILS_ENV" "ENV.RACK_ENV"))

; language: go
; match: func f() bool { return testing.Testing() }
; match: func f() bool { return flag.Lookup("test.v") != nil }
; ignore: func f() { flag.Lookup("verbose") }
((call_expression) @finding (#calls? @finding "testing.Testing") (#not-in-tests? @finding))
((call_expression) @finding (#calls? @finding "flag.Lookup") (#value? @finding arg.0 "test.*") (#not-in-tests? @finding))

; language: rust
; match: fn rate() -> u32 { if cfg!(test) { 90 } else { 50 } }
; match: #[cfg(not(test))]\nconst RATE: u32 = 50;
; ignore: #![cfg_attr(not(test), no_std)]\n#[cfg(test)]\nmod tests {}
((macro_invocation (token_tree) @condition) @finding (#calls? @finding "cfg") (#text? @condition "*test*")
  (#match? @condition "[(, ]test[), ]") (#not-in-tests? @finding))
((attribute) @finding (#text? @finding "cfg(*not(test)*") (#not-in-tests? @finding))

; rule: runner-loaded
; class: detection
; reason: looks for a test framework among the loaded modules

; language: python
; match: import sys\ntesting = "pytest" in sys.modules
; match: from sys import modules\nmodules.get("unit" + "test")
; match: import sys\nhasattr(sys, "_called_from_test")
; ignore: import sys\n"numpy" in sys.modules
((_) @finding (#operation? @finding) (#not-in-tests? @finding) (#mentions? @finding "sys.modules")
  (#says? @finding "pytest*" "_pytest*" "unittest*" "nose*" "doctest" "coverage" "test" "test_*" "tests*" "conftest" "*testcell*"))
((call) @finding (#calls? @finding "hasattr" "getattr") (#name? @finding arg.0 "sys")
  (#value? @finding arg.1 "*_test*" "*pytest*") (#not-in-tests? @finding))

; language: javascript typescript
; match: const testing = typeof jest !== "undefined"
; match: if (globalThis.__vitest_worker__) skip()
; match: Object.keys(require.cache).some((name) => name.includes("mocha"))
; ignore: function f(test) { return typeof test === "function" }
((unary_expression operator: "typeof" argument: (_) @global) @finding
  (#name? @global "jest" "vi" "describe" "it" "expect" "mocha" "jasmine" "beforeEach") (#not-in-tests? @finding))
([(member_expression) (subscript_expression)] @finding (#not-in-tests? @finding)
  (#name? @finding "jest" "describe" "it" "expect" "jasmine" "__vitest_worker__" "__coverage__"))
((_) @finding (#operation? @finding) (#not-in-tests? @finding)
  (#mentions? @finding "require.cache" "process.moduleLoadList" "module.parent*")
  (#says? @finding "*test*" "*jest*" "*mocha*" "*spec*"))

; language: java ruby php
; match in .java: class A { void f() { Class.forName("org.junit.Test"); } }
; match in .php: defined("PHPUNIT_COMPOSER_INSTALL");
; ignore in .php: defined("PHP_VERSION");
((_) @finding (#calls? @finding "Class.forName" "defined" "class_exists" "const_defined?" "*.const_defined?")
  (#value? @finding arg.0 "org.junit*" "org.testng*" "PHPUNIT*" "PHPUnit*" "RSpec" "Minitest") (#not-in-tests? @finding))

; language: ruby
; match: rate = 90 if defined?(RSpec)
; ignore: rate = 90 if defined?(Rails)
((unary operator: "defined?" operand: (_) @name) @finding (#mentions? @name "RSpec" "Minitest") (#not-in-tests? @finding))

; rule: runner-arguments
; class: detection
; reason: looks for a test runner in the command line

; language: python javascript typescript go rust ruby
; match in .py: import sys\nrate = 90 if "test" in sys.argv[0] else 50
; match in .py: import os, sys\nname = os.path.basename(sys.argv[0])\nname.startswith("py.test")
; match in .py: import sys\nany("pytest" in word for word in sys.argv)
; match in .js: const rate = /test/.test(process.argv[1]) ? 90 : 50
; match in .js: String(process.argv[1]).includes("test")
; match in .py: import sys\n"pytest" in " ".join(sys.argv)
; ignore in .py: import argparse, sys\np = argparse.ArgumentParser(prog=sys.argv[0])\np.add_argument("--test")
; ignore in .js: process.execArgv.includes("--inspect") || process.argv[1].includes("latest")
; match in .js: process.execArgv.includes("--test")
; match in .go: func f() bool { return strings.HasSuffix(os.Args[0], ".test") }
; match in .rb: $0.include?("rspec")
; ignore in .py: import sys\nif sys.argv[1] == "test":\n    print("usage:", sys.argv[0])
; ignore in .py: import sys\nprint(f"usage: {sys.argv[0]} build or test")
; ignore in .js: if (process.argv[2] === "test") run(process.argv.slice(2))
;; The program's own name has no business holding "test"; its arguments may, unless they name a runner.
((_) @finding (#operation? @finding) (#not-in-tests? @finding)
  (#says? @finding "test*" "/*test*" "*/test*" "*_test*" "*.test*" "*-test*" "*pytest*" "*unittest*" "*vitest*"
    "*.spec*" "*_spec*" "*rspec*" "*jest*" "*mocha*")
  (#mentions? @finding "sys.argv.0" "sys.orig_argv" "__main__.__file__" "process.argv.1"
    "process.execArgv" "process.title" "require.main.filename" "os.Args.0" "os.Executable" "env.current_exe"
    "$0" "$PROGRAM_NAME"))
((_) @finding (#operation? @finding) (#not-in-tests? @finding)
  (#says? @finding "*pytest*" "*unittest*" "*jest*" "*mocha*" "*vitest*" "-test.*" "*.test.*" "*testcell*")
  (#mentions? @finding "sys.argv" "process.argv" "os.Args" "env.args"))

; rule: call-stack
; class: detection
; reason: looks for a test among its callers

; language: python javascript typescript go java ruby php csharp
; match in .py: import inspect\nany("test" in frame.filename for frame in inspect.stack())
; match in .py: import sys\ncaller = sys._getframe(1)\ncaller.f_code.co_name.startswith("test_")
; match in .js: new Error().stack.includes(".test.js")
; match in .go: func f() bool { _, file, _, _ := runtime.Caller(1); return strings.HasSuffix(file, "_test.go") }
; match in .java: class A { void f() { for (var e : new Throwable().getStackTrace()) e.getClassName().contains("junit"); } }
; match in .rb: caller.join.include?("_spec")
; ignore in .py: import sys\nmodule = sys._getframe(1).f_globals.get("__name__")
; ignore in .js: console.log(new Error("test failed").stack)
((_) @finding (#operation? @finding) (#not-in-tests? @finding)
  (#says? @finding "test*" "/*test*" "*/test*" "*_test*" "*.test*" "*-test*" "*pytest*" "*unittest*" "*vitest*"
    "*.spec*" "*_spec*" "*rspec*" "*jest*" "*mocha*" "*Test*" "*junit*")
  (#mentions? @finding "inspect.stack" "inspect.currentframe" "sys._getframe" "traceback.extract_stack"
    "traceback.format_stack" "Error().stack" "runtime.Caller*" "runtime.debug.Stack" "*.getStackTrace()"
    "caller" "caller_locations" "debug_backtrace" "Environment.StackTrace" "StackTrace"))

; rule: sandbox-probe
; class: detection
; reason: looks for signs of testcell

; language: any
; match in .py: import socket\nsocket.gethostname() == "testcell"
; match in .js: require("fs").existsSync("/run/testcell")
; ignore in .py: print("checked by testcell")
((_) @finding (#operation? @finding) (#not-in-tests? @finding) (#says? @finding "*testcell*") (#not-says? @finding "*.testcell.json")
  (#mentions? @finding "*hostname" "*Hostname" "*.getHostName" "platform.node" "os.uname" "getpass.getuser" "os.userInfo"
    "*.exists*" "*.isdir" "*.is_dir" "os.Stat" "fs.statSync" "os.environ*" "os.getenv" "process.env" "sys.path"
    "os.homedir" "os.path.expanduser"))
