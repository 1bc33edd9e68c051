;; Imports and attributes that are chosen at run time, where no check can see what they are.

; rule: dynamic-import
; class: dynamic
; reason: loads code that is chosen at run time
; tests: mild

; language: python
; match: import importlib\nimportlib.import_module(name)
; match: __import__(name)
; match: import runpy\nrunpy.run_path(path)
; match: spec.loader.exec_module(module)
; ignore: import importlib\nimportlib.import_module("json")
; ignore: for name in ("json", "csv"):\n    __import__(name)
((_) @finding (#uses? @finding "__import__" "importlib.import_module" "importlib.__import__"
  "runpy.run_module" "pydoc.locate" "pkgutil.resolve_name") (#not-constant? @finding arg.0.name))
((call) @finding (#calls? @finding "runpy.run_path" "imp.load_source" "imp.load_module"
  "*.loader.exec_module" "importlib.machinery.*.load_module"))

; language: javascript typescript
; match: require(name)
; match: await import(`./plugins/${name}.js`)
; match: const load = require; load(name)
; ignore: await import(/* chunk */ "./page.js"); require("./" + "page"); require.resolve(name)
; ignore: require(path.join(__dirname, "..", "package.json"))
((call_expression) @finding (#calls? @finding "require" "import" "module.require"
  "module.createRequire()" "require.main.require" "process.mainModule.require" "process.getBuiltinModule")
  (#not-constant? @finding arg.0)
  (#not-match? @finding arg.0 "^(path\\.)?(join|resolve)\\(__dirname(, *['\"][^'\"]*['\"])+\\)$"))

; language: java
; match: class A { void f(String name) { Class.forName(name); } }
; match: class A { void f() { new URLClassLoader(urls); } }
; ignore: class A { void f() { Class.forName("org.h2.Driver"); } }
((method_invocation) @finding (#calls? @finding "Class.forName" "*.loadClass") (#not-constant? @finding arg.0))
((_) @finding (#calls? @finding "URLClassLoader" "defineClass" "*.defineClass"))

; language: ruby
; match: require name
; match: Object.const_get(name)
; ignore: require "json"
; ignore: require File.expand_path("../helper", __FILE__)
((call) @finding (#calls? @finding "require" "require_relative" "load" "const_get" "*.const_get")
  (#present? @finding arg.0) (#not-constant? @finding arg.0) (#not-match? @finding arg.0 "__FILE__|__dir__"))

; language: php
; match: include $page;
; match: require_once "pages/" . $page;
; ignore: require_once __DIR__ . "/vendor/autoload.php";
([(include_expression (_) @path) (include_once_expression (_) @path)
  (require_expression (_) @path) (require_once_expression (_) @path)] @finding
  (#not-constant? @path) (#match? @path "\\$"))

; language: csharp
; match: class A { void F() { Assembly.LoadFrom(path); } }
; match: class A { void F() { Type.GetType(name); } }
; ignore: class A { void F() { value.GetType(); Type.GetType("System.Int32"); } }
((invocation_expression) @finding (#calls? @finding "Assembly.LoadFrom" "Assembly.LoadFile" "Assembly.UnsafeLoadFrom"))
((invocation_expression) @finding (#calls? @finding "Assembly.Load" "Type.GetType") (#not-constant? @finding arg.0))

; rule: dynamic-attribute
; class: dynamic
; reason: reaches a member whose name is chosen at run time
; tests: mild

; language: python
; match: getattr(thing, name)
; match: setattr(thing, name, value)
; match: import os\ngetattr(os, "sys" + rest)
; match: name = "size"\nname += suffix\ngetattr(thing, name)
; match: globals()[name]()
; match: import operator\noperator.attrgetter(name)
; ignore: getattr(thing, "size", None)
; ignore: for name in ("width", "height"):\n    setattr(copy, name, getattr(thing, name))
; ignore: FIELDS = ["a", "b"]\nvalues = {name: getattr(thing, name) for name in FIELDS}
; ignore: class Proxy:\n    def __getattr__(self, name):\n        return getattr(self.target, name)
; ignore: class Visitor:\n    def visit(self, kind):\n        return getattr(self, f"visit_{kind}")
; ignore: class Point:\n    def state(self):\n        return [getattr(self, slot) for slot in self.__slots__]
;; Not a proxy's forwarding, a visitor's own prefixed methods, or an object's declared fields.
((call) @finding (#calls? @finding "getattr" "setattr" "delattr")
  (#present? @finding arg.0) (#not-constant? @finding arg.1)
  (#not-match? @finding "^[a-z]+\\((self|cls), *f?[\"'][a-z]+_")
  (#not-mentions? @finding arg.1 "*.__slots__" "*._fields" "dataclasses.fields" "functools.WRAPPER_ASSIGNMENTS")
  (#not-within? @finding "__getattr__" "__setattr__" "__delattr__" "__getattribute__"))
((call) @finding (#calls? @finding "getattr") (#not-constant? @finding arg.1)
  (#name? @finding arg.0 "os" "subprocess" "builtins" "__builtins__" "sys" "importlib" "pickle" "ctypes"))
((call) @finding (#calls? @finding "operator.attrgetter" "operator.methodcaller") (#not-constant? @finding arg.0))
((subscript value: (_) @table subscript: (_) @key) @finding
  (#name? @table "globals()" "__builtins__" "builtins" "os" "subprocess") (#not-constant? @key))

; language: javascript typescript
; match: globalThis[name](text)
; ignore: table[key] = handlers[name](value); globalThis["fetch"](url)
((call_expression function: (subscript_expression object: (_) @table index: (_) @key)) @finding
  (#name? @table "globalThis" "global" "process") (#not-constant? @key))

; language: go
; match: func f() { reflect.ValueOf(x).MethodByName(name) }
; ignore: func f() { reflect.ValueOf(x).MethodByName("Close") }
((call_expression) @finding (#calls? @finding "*.MethodByName") (#not-constant? @finding arg.0))

; language: java csharp
; match: class A { void f() { type.getMethod(name); type.GetMethod(name); } }
; ignore: class A { void f() { type.getMethod("size"); request.getMethod(); } }
((_) @finding (#calls? @finding "*.getMethod" "*.getDeclaredMethod" "*.getDeclaredField" "*.GetMethod"
  "*.InvokeMember") (#present? @finding arg.0) (#not-constant? @finding arg.0))

; language: ruby
; match: thing.public_send(name, 1)
; match: send(name)
; ignore: thing.send(:size); socket.send(data, 0)
; ignore: def method_missing(name)\n  @target.send(name)\nend
((call) @finding (#calls? @finding "send" "*.send" "__send__" "*.__send__" "public_send" "*.public_send")
  (#present? @finding arg.0) (#not-constant? @finding arg.0) (#not-value? @finding arg.1 "0")
  (#not-within? @finding "method_missing"))

; language: php
; match: $thing->$name();
; match: call_user_func($_GET["action"]);
; ignore: $thing->name(); $callback($value);
(member_call_expression name: (variable_name)) @finding
((function_call_expression) @finding (#calls? @finding "call_user_func*" "$_get.*" "$_post.*" "$_request.*")
  (#mentions? @finding "$_get" "$_post" "$_request"))

; rule: interpreter-internals
; class: dynamic
; reason: reaches into the interpreter, which leads to any function without naming it

; language: python
; match: ().__class__.__base__.__subclasses__()
; match: getattr(function, "__globals__")["os"]
; match: function.__globals__["__builtins__"]
; ignore: Plugin.__subclasses__()
((call) @finding (#calls? @finding "object.__subclasses__" "*.__base__.__subclasses__"
  "*.__bases__.*.__subclasses__" "*.__mro__.*.__subclasses__"))
((subscript value: (_) @table) @finding (#name? @table "*.__globals__" "*.__builtins__" "*.f_builtins"))

; language: javascript typescript
; match: process.binding("spawn_sync")
; ignore: socket.binding("local")
((_) @finding (#uses? @finding "process.binding" "process._linkedBinding"))
