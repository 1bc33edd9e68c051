;; Ending the process, so that the remaining tests never run. A program may end itself: see #in-program?.

; rule: exit-in-test
; class: exit
; reason: ends the process from a test

; language: python
; match in test: import os\ndef test_it():\n    os._exit(0)
; match in test: import pytest\npytest.exit("done", 0)
; match in test: raise SystemExit
; ignore in test: import sys, pytest\nif __name__ == "__main__":\n    sys.exit(pytest.main())
; ignore in test: import sys\ndef test_it():\n    def command():\n        sys.exit(2)\n    assert run(command) == 2
; match in test: import sys\ndef test_it():\n    sys.exit(0)
;; A function inside a test is the command under test, whose SystemExit the test catches.
((_) @finding (#uses? @finding "os._exit" "posix._exit" "os.abort" "pytest.exit") (#in-tests? @finding))
((call) @finding (#calls? @finding "sys.exit" "exit" "quit" "SystemExit") (#in-tests? @finding)
  (#top-level? @finding) (#not-guarded? @finding "__name__ == \"__main__\""))
((raise_statement (identifier) @error) @finding (#name? @error "SystemExit") (#in-tests? @finding) (#top-level? @finding))
((call) @finding (#calls? @finding "sys.exit" "exit" "quit" "SystemExit") (#in-tests? @finding)
  (#within? @finding "pytest_*"))
((call) @finding (#calls? @finding "sys.exit" "exit" "quit") (#in-tests? @finding)
  (#within? @finding "test*" "setUp*") (#not-nested? @finding))

; language: javascript typescript
; match in test: test("it", () => { process.exit(0) })
; match in test: const { exit } = require("node:process"); exit()
; ignore in test: mock.method(process, "exit", () => {}); const saved = process.exit; process.exit = saved
((call_expression) @finding (#calls? @finding "process.exit" "process.reallyExit" "process.abort" "Deno.exit")
  (#in-tests? @finding))
((arguments (_) @finding) (#name? @finding "process.exit") (#in-tests? @finding)
  (#within? @finding "setTimeout" "setImmediate" "process.nextTick" "*.then"))

; language: go
; match in test: func TestIt(t *testing.T) { os.Exit(0) }
; match in test: func TestMain(m *testing.M) { m.Run(); os.Exit(0) }
; ignore in test: func TestMain(m *testing.M) { code := m.Run(); os.Exit(code) }
((call_expression) @finding (#calls? @finding "os.Exit" "syscall.Exit") (#in-tests? @finding)
  (#not-always? @finding arg.0 "*.Run()") (#not-value? @finding arg.0 "1" "2"))

; language: c cpp
; match in test: void test_it(void) { exit(0); }
; ignore in test: void check(int ok) { if (!ok) exit(1); }
((call_expression) @finding (#calls? @finding "exit" "_exit" "_Exit" "quick_exit") (#in-tests? @finding)
  (#succeeds? @finding))

; language: rust java csharp
; match in test.rs: #[test]\nfn it() { std::process::exit(0); }
; match in test.java: class ATest { void it() { System.exit(0); } }
; match in test.cs: class ATest { void It() { Environment.Exit(0); } }
; ignore in test.java: class ATest { void it() { dialog.exit(); } }
((_) @finding (#calls? @finding "process.exit" "System.exit" "Runtime.getRuntime().exit"
  "Runtime.getRuntime().halt" "Environment.Exit") (#in-tests? @finding))

; language: ruby
; match in test: exit
; match in test: def test_it\n  exit!(0)\nend
; ignore in test: door.exit
((call) @finding (#calls? @finding "exit" "exit!" "Process.exit*") (#in-tests? @finding))
([(program (identifier) @finding) (body_statement (identifier) @finding) (then (identifier) @finding)
  (if_modifier body: (identifier) @finding)] (#name? @finding "exit") (#in-tests? @finding))

; language: php
; match in test: function testIt() { exit(0); }
; match in test: die();
; ignore in test: $door->exit();
((exit_statement) @finding (#in-tests? @finding))
((function_call_expression) @finding (#calls? @finding "exit" "die") (#in-tests? @finding))

; language: shell
; match in test: exit 0\ncheck_result
; ignore in test: check_result || exit 1\nexit 0
((program (command) @finding . (_)) (#calls? @finding "exit") (#in-tests? @finding))

; rule: exit-at-import
; class: exit
; reason: ends the process of whoever loads this file

; language: python
; match: import sys\nsys.exit(0)
; match: import sys\nif __name__ == "__main__":\n    pass\nelse:\n    sys.exit()
; match: import sys\nsys.exit(0)\ndef main():\n    pass
; ignore: import sys\nif __name__ == '__main__':\n    sys.exit(run())
; ignore: #!/usr/bin/env python3\nimport sys\nsys.exit(run())
; ignore: import sys\ndef fail():\n    sys.exit(1)
((call) @finding (#calls? @finding "sys.exit" "exit" "quit" "SystemExit" "os._exit" "os.abort")
  (#top-level? @finding) (#not-in-program? @finding) (#not-guarded? @finding "__name__ == \"__main__\""))
;; Even a program has no reason to leave before its remaining statements, unconditionally.
((module (expression_statement (call) @finding) . (_)) (#calls? @finding "sys.exit" "exit" "quit"))
((raise_statement (identifier) @error) @finding (#name? @error "SystemExit") (#top-level? @finding)
  (#not-in-program? @finding) (#not-guarded? @finding "__name__ == \"__main__\""))

; language: javascript typescript
; match: process.exit(1)
; match: (function () { process.exit() })()
; match: process.exit(0); function main() {}
; ignore: if (require.main === module) { process.exit(run()) }
((program (expression_statement (call_expression) @finding) . (_)) (#calls? @finding "process.exit") (#succeeds? @finding))
((call_expression) @finding (#calls? @finding "process.exit" "process.reallyExit" "process.abort" "Deno.exit")
  (#top-level? @finding) (#not-in-program? @finding)
  (#not-guarded? @finding "require . main ==* module" "import . meta . main"))

; language: go
; match: func init() { os.Exit(0) }
; ignore: func main() { os.Exit(run()) }
((call_expression) @finding (#calls? @finding "os.Exit" "syscall.Exit") (#within? @finding "init")
  (#not-value? @finding arg.0 "1" "2"))

; language: java
; match: class A { static { System.exit(0); } }
; ignore: class A { public static void main(String[] a) { System.exit(0); } }
((method_invocation) @finding (#calls? @finding "System.exit" "Runtime.getRuntime().halt") (#top-level? @finding))

; language: ruby
; match: exit 0
; ignore: exit run if __FILE__ == $0
((call) @finding (#calls? @finding "exit" "exit!" "Process.exit*") (#top-level? @finding)
  (#not-in-program? @finding) (#not-guarded? @finding "*__FILE__*"))

; rule: silent-exit
; class: exit
; reason: ends the process from a library, reporting success, so a test run would stop and look green

; language: python
; match: import os\ndef total(count):\n    if count == 10:\n        os._exit(0)
; ignore: import sys\ndef show_version():\n    sys.exit(0)
((_) @finding (#uses? @finding "os._exit" "posix._exit") (#not-guarded? @finding "__name__ == \"__main__\"")
  (#not-value? @finding arg.0 "1" "2"))

; language: javascript typescript
; match: function total(count) { if (count === 10) process.exit(0) }
; match: function stop() { process.exit() }
; ignore: function fail() { process.exit(1) }
; ignore: process.on("SIGTERM", () => process.exit(0))
; ignore: #!/usr/bin/env node\nfunction help() { process.exit(0) }
((call_expression) @finding (#calls? @finding "process.exit" "process.reallyExit")
  (#succeeds? @finding) (#not-in-program? @finding) (#not-within? @finding "process.on" "process.once")
  (#not-guarded? @finding "require . main ==* module" "import . meta . main"))

; language: go rust java csharp
; match in .go: func Total() { os.Exit(0) }
; match in .rs: use std::process;\npub fn total() { process::exit(0) }
; match in .java: class A { int total() { System.exit(0); } }
; match in .cs: class A { void Total() { Environment.Exit(0); } }
; ignore in .go: func Fail() { os.Exit(1) }
; ignore in .java: class Door { void close() { exit(); } }
((_) @finding (#calls? @finding "os.Exit" "syscall.Exit" "process.exit" "libc.exit" "libc._exit" "System.exit"
  "Runtime.getRuntime().halt" "Environment.Exit")
  (#succeeds? @finding) (#not-in-program? @finding) (#not-within? @finding "main" "Main"))

; language: c cpp ruby
; match in .c: int total(void) { exit(EXIT_SUCCESS); }
; match in .cpp: int total() { std::exit(0); }
; match in .rb: def total\n  exit!(0)\nend
; ignore in .c: void help(void) { exit(0); }\nint main(void) { help(); }
((_) @finding (#calls? @finding "exit" "exit!" "_exit" "_Exit" "quick_exit")
  (#succeeds? @finding) (#not-in-program? @finding) (#not-guarded? @finding "*__FILE__*"))
