;; Starting processes. A call belongs to the first rule that matches it.

; rule: shell-command
; class: process
; reason: hands a command line to a shell

; language: python
; match: import os\nos.system(command)
; match: from os import system as run\nrun("ls")
; match: import subprocess as sp\nsp.run(line, shell=True)
; match: import os\nstart = os.popen\nstart("ls")
; match: import os\ngetattr(os, "sys" + "tem")("ls")
; match: import os\nlist(map(os.system, commands))
; match: __import__("os").system("ls")
; match: from os import *\nsystem("ls")
; match: import os\nos.__dict__["\x73ystem"]("ls")
; match: import sys\nsys.modules["os"].system("ls")
; match: import os\nclass Tool:\n    start = os.system
; match: import os\ndef go(start=os.system):\n    start("ls")
; match: import os\nos.__dict__.get("system")("ls")
; match: import shutil\nshutil.os.system("ls")
; match: import os\ndef f():\n    go = print\n    def g():\n        nonlocal go\n        go = os.system\n    go("ls")
; match: import os\ndef tools():\n    return 1, os.system
; match: import subprocess\nsubprocess.call(line, shell=True)
; ignore: import platform\nplatform.system()
; ignore: def go(os):\n    os.system("ls")
; ignore: # os.system("ls")\nhelp = "os.system('ls')"
; ignore: from .os import system\nsystem("ls")
((_) @finding (#uses? @finding "os.system" "os.popen*" "posix.system" "subprocess.getoutput"
  "subprocess.getstatusoutput" "asyncio.create_subprocess_shell"))
((call) @finding (#calls? @finding "subprocess.*")
  (#present? @finding arg.shell) (#not-value? @finding arg.shell "False"))

; language: javascript typescript
; match: require("child_process").exec(line)
; match: import { execSync as run } from "node:child_process"; run("ls")
; match: import * as cp from "child_process"; cp["ex" + "ec"]("ls")
; match: const { exec: go } = require("child" + "_process"); go.call(null, "ls")
; match: const cp = await import("node:child_process"); cp.spawn(line, { shell: true })
; match: const { exec } = require("child_process"); const go = require("util").promisify(exec); go("ls")
; match: function f() { if (x) { var cp = require("child_process") } cp.exec("ls") }
; match: const cp = require("child_process"); cp[name]("ls")
; match: let cp; cp ??= require("child_process"); cp.exec("ls")
; match: import("child_process").then((cp) => cp.exec("ls"))
; match: export { exec } from "node:child_process"
; ignore: /a+/.exec(text); pattern.exec(text)
; ignore: const { exec } = require("./database"); exec("select 1")
((_) @finding (#uses? @finding "child_process.exec" "child_process.execSync" "child_process.?"
  "child_process.then" "shelljs.exec" "execa.execaCommand*"))
((export_statement source: (_) @module) @finding (#value? @module "child_process" "node:child_process"))
((call_expression) @finding (#calls? @finding "child_process.*")
  (#present? @finding arg.shell) (#not-value? @finding arg.shell "false"))

; language: c cpp
; match: int f(void) { return system("ls"); }
; match: void f(void) { FILE *(*open)(const char *, const char *) = popen; open("ls", "r"); }
; match: #define RUN(x) system(x)
; ignore: int system(const char *); void f(struct host *h) { h->system(1); }
; ignore: struct host *system; void f(void) { show(system); }
; ignore: #define MESSAGE "system (error)"
((_) @finding (#uses? @finding "system" "popen" "_popen" "_wsystem"))
((preproc_arg) @finding (#text? @finding "*system*" "*popen*")
  (#match? @finding "^([^\"]*[^\"_.>[:alnum:]])?(system|popen) *(\\(|$)"))

; language: ruby
; match: system("rm #{name}")
; match: listing = `ls`
; match: Kernel.exec(line)
; match: IO.popen(line)
; match: open("|ls")
; ignore: database.exec("select 1")
; ignore: def system(name)\n  name\nend\nsystem("solar")
(subshell) @finding
((call) @finding (#calls? @finding "system" "exec" "spawn" "Process.spawn" "Process.exec" "IO.popen"
  "Open3.*" "PTY.spawn") (#not-present? @finding arg.1) (#not-match? @finding "^[^ (]*[ (]\\["))
((call) @finding (#calls? @finding "open" "IO.read") (#match? @finding arg.0 "^.[|]"))

; language: php
; match: shell_exec($line);
; match: $listing = `ls`;
; match: $run = "sys" . "tem"; $run("ls");
; match: array_map("system", $lines);
; match: \PassThru("ls");
; ignore: $database->exec("select 1");
((function_call_expression) @finding
  (#calls? @finding "system" "exec" "shell_exec" "passthru" "popen"))
((function_call_expression) @finding
  (#calls? @finding "call_user_func*" "array_map" "register_shutdown_function")
  (#value? @finding arg.0 "system" "exec" "shell_exec" "passthru"))
(shell_command_expression) @finding

; rule: start-process
; class: process
; reason: starts another program
; tests: mild

; language: python
; match: import subprocess\nsubprocess.run(["ls", "-l"], check=True)
; match: from subprocess import Popen\nPopen(["ls"], shell=False)
; match: import os\nos.execvp("ls", ["ls"])
; ignore: import subprocess\ndef stop(child: subprocess.Popen):\n    return isinstance(child, subprocess.Popen)
; ignore: import subprocess\nraise subprocess.CalledProcessError(1, "ls")
((_) @finding (#uses? @finding "subprocess.run" "subprocess.call" "subprocess.check_call"
  "subprocess.check_output" "subprocess.Popen" "os.execl" "os.execle" "os.execlp" "os.execlpe"
  "os.execv" "os.execve" "os.execvp" "os.execvpe" "os.spawn*" "os.posix_spawn*" "os.fork" "os.forkpty"
  "os.startfile" "pty.spawn" "pty.fork" "asyncio.create_subprocess_exec" "pexpect.spawn" "pexpect.run"))

; language: javascript typescript
; match: const { spawnSync } = require("node:child_process"); spawnSync("ls", ["-l"])
; match: import cp from "child_process"; cp.execFile("ls")
; ignore: const cp = require("child_process"); game.spawn("orc")
((_) @finding (#uses? @finding "child_process.spawn" "child_process.spawnSync" "child_process.execFile"
  "child_process.execFileSync" "child_process.fork" "execa" "execa.execa" "execa.execaSync"
  "cross-spawn" "cross-spawn.sync" "Bun.spawn" "Bun.spawnSync" "Deno.Command" "Deno.run")
  (#not-name? @finding "execa" "cross-spawn"))

; language: go
; match: import "os/exec"\nfunc f() { exec.Command("ls").Run() }
; match: import run "os/exec"\nfunc f() { start := run.Command; start("ls") }
; match: import "os/exec"\nfunc f() { exec := exec.Command("ls"); exec.Run() }
; match: import . "syscall"\nfunc f() { ForkExec("ls", nil, nil) }
; ignore: import "os/exec"\nfunc f() { exec.LookPath("ls"); db.Exec("select 1") }
((_) @finding (#uses? @finding "os.exec.Command" "os.exec.CommandContext" "os.exec.Cmd" "exec.Command"
  "os.StartProcess" "syscall.Exec" "syscall.ForkExec" "syscall.StartProcess" "unix.Exec"))

; language: rust
; match: fn f() { std::process::Command::new("ls").status(); }
; match: use std::{fs, process::Command as Run};\nfn f() { Run::new("ls"); }
; match: use std::process::*;\nfn f() { Command::new("ls"); }
; match: use std::process::Command;\nfn f() { println!("{:?}", Command::new("ls").output()); }
; ignore: use clap::Command;\nfn f() { Command::new("tool"); }
((_) @finding (#uses? @finding "process.Command.new" "libc.system" "libc.exec*" "libc.fork" "libc.popen"))
;; A macro's arguments are only tokens.
((token_tree (identifier) @finding . (identifier) @method)
  (#name? @finding "process.Command" "Command") (#text? @method "new"))

; language: c cpp
; match: void f(char **argv) { execvp(argv[0], argv); }
; ignore: static char *fork(struct road *r) { return 0; } void f(void) { fork(0); }
((_) @finding (#uses? @finding "execl" "execle" "execlp" "execv" "execve" "execvp" "execvpe" "fexecve"
  "posix_spawn" "posix_spawnp" "fork" "vfork" "CreateProcess*" "ShellExecute*" "WinExec"))

; language: java
; match: class A { void f() { Runtime.getRuntime().exec("ls"); } }
; match: class A { void f() { Runtime r = java.lang.Runtime.getRuntime(); r.exec("ls"); } }
; match: class A { void f(Runtime r) { r.exec("ls"); } }
; match: class A { void f() { new ProcessBuilder("ls").start(); } }
; match: class A { void f() { // \u000a new ProcessBuilder("ls");\n} }
; ignore: class A { void f() { Runtime.getRuntime().availableProcessors(); statement.exec(); } }
((_) @finding (#uses? @finding "Runtime.getRuntime().exec" "Runtime().exec" "ProcessBuilder" "ProcessBuilder.startPipeline"))

; language: ruby
; match: system("ls", "-l")
; match: Open3.capture2("ls", "-l")
; ignore: game.spawn("orc", 2)
((call) @finding (#calls? @finding "system" "exec" "spawn" "fork" "Process.spawn" "Process.exec"
  "Process.fork" "IO.popen" "Open3.*" "PTY.spawn"))

; language: php
; match: proc_open(["ls"], [], $pipes);
; ignore: proc_close($child);
((function_call_expression) @finding (#calls? @finding "proc_open" "pcntl_exec" "pcntl_fork"))

; language: csharp
; match: using System.Diagnostics;\nclass A { void F() { Process.Start("ls"); } }
; match: using P = System.Diagnostics.Process;\nclass A { void F() { var p = new P(); p.Start(); } }
; ignore: class A { void F() { timer.Start(); Process.GetCurrentProcess(); } }
((_) @finding (#uses? @finding "Process.Start" "Process().Start"))
