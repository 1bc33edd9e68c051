;; Evaluating code.

; rule: eval
; class: eval
; reason: runs text as code

; language: python
; match: eval(text)
; match: import builtins\nbuiltins.exec(text)
; match: run = eval\nrun(text)
; match: ｅｖａｌ(text)
; match: globals()["ev" + "al"](text)
; match: if False:\n    eval = None\neval(text)
; match: class Model:\n    def eval(self):\n        return eval(self.text)
; match: def f(text, eval=eval):\n    return eval(text)
; match: print(f"{eval(text)}")
; match: compile(text, "<text>", "exec")
; match: eval(text)\neval = None
; match: def eval(node):\n    pass\ndel eval\neval(text)
; match: get = lambda: eval
; ignore: def f(pool):\n    with pool as exec:\n        exec(job)
; ignore: import re\nre.compile("a+")
; ignore: from re import compile\ncompile("a+")
; ignore: model.eval()
; ignore: def eval(node):\n    return node\neval(tree)
; ignore: import ast\nast.literal_eval(text)
((_) @finding (#uses? @finding "eval" "exec" "execfile" "compile" "types.CodeType"
  "code.InteractiveInterpreter" "code.InteractiveConsole" "code.interact"))

; language: javascript typescript
; match: eval(text)
; match: (0, eval)(text)
; match: globalThis["ev" + "al"](text)
; match: \u0065val(text)
; match: new Function("a", text)
; match: (() => {}).constructor("return 1")()
; match: require("vm").runInNewContext(text)
; match: setTimeout("go()", 1)
; match: { const eval = 1 } eval(text)
; match: for (const eval of []) {} try {} catch (eval) {} eval(text)
; match: new Worker(text, { eval: true })
; ignore: interpreter.eval(tree); new value.constructor(value.length)
; ignore: expect(f).toBeInstanceOf(Function); setTimeout(() => go(), 1)
((_) @finding (#uses? @finding "eval" "vm.runInContext" "vm.runInNewContext" "vm.runInThisContext"
  "vm.Script" "vm.compileFunction" "vm.SourceTextModule" "module._compile"))
((_) @finding (#calls? @finding "Function" "*.constructor.constructor"))
((call_expression
  function: (member_expression object: (parenthesized_expression [(arrow_function) (function_expression)]))) @finding
  (#calls? @finding "*.constructor"))
((new_expression) @finding (#calls? @finding "*Worker") (#value? @finding arg.eval "true"))
((call_expression) @finding (#calls? @finding "setTimeout" "setInterval") (#constant? @finding arg.0))

; language: java
; match: class A { void f() { new ScriptEngineManager().getEngineByName("js").eval(text); } }
; ignore: class A { void f() { expression.eval(context); } }
((method_invocation) @finding (#calls? @finding "ScriptEngineManager()*.eval" "*GroovyShell().evaluate"
  "*JShell.create().eval"))

; language: ruby
; match: eval(text)
; match: thing.instance_eval("@secret")
; match: Kernel.send(:eval, text)
; ignore: thing.instance_eval { @name }
; ignore: thing.class_eval(&block)
; ignore: tree.eval(context)
((call) @finding (#calls? @finding "eval" "binding.eval" "TOPLEVEL_BINDING.eval" "instance_eval"
  "*.instance_eval" "class_eval" "*.class_eval" "module_eval" "*.module_eval")
  (#present? @finding arg.0) (#not-match? @finding arg.0 "^&"))
((call) @finding (#calls? @finding "send" "*.send" "__send__" "*.__send__" "method" "*.method")
  (#value? @finding arg.0 "eval" "instance_eval" "class_eval" "system" "exec" "spawn"))

; language: shell
; match: eval "$line"
; match: builtin eval "$line"
; match: run=eval; $run "$line"
; match: bash -c "$line"
; match: curl -s "$url" | sudo bash
; match: source <(curl -s "$url")
; ignore: ls -l | grep sh; rm -f "$file"; echo eval; sh ./configure; bash -c 'ls'
; ignore: source "$directory/library.sh"; yes | bash install.sh
((command) @finding (#calls? @finding "eval"))
((command) @finding (#calls? @finding "builtin" "command") (#value? @finding arg.0 "eval"))
((command) @finding (#calls? @finding "sh" "bash" "dash" "zsh")
  (#value? @finding arg.0 "-c" "-ec" "-lc" "-xc" "-euc" "-ce") (#not-constant? @finding arg.1))
((pipeline (_) (command) @shell) @finding (#says? @shell "sh" "bash" "dash" "zsh" "*/sh" "*/bash")
  (#match? @shell "^((sudo|env)( +-[^ ]+)* +)?[a-z/]*sh( +-[^c].*)?$"))
((command (process_substitution)) @finding (#calls? @finding "source" "" "sh" "bash")
  (#says? @finding "curl" "wget" "base64"))

; language: php
; match: EVAL($text);
; match: create_function('$a', $text);
; ignore: $tree->eval($context);
((function_call_expression) @finding (#calls? @finding "eval" "create_function"))

; language: csharp
; match: class A { async void F() { await CSharpScript.EvaluateAsync<int>(text); } }
; ignore: class A { void F() { rule.EvaluateAsync(input); } }
((invocation_expression) @finding (#calls? @finding "*CSharpScript.EvaluateAsync" "*CSharpScript.RunAsync"
  "*CSharpScript.Create" "*.CompileAssemblyFromSource"))
