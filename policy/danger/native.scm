;; Native code, which none of these checks can read.

; rule: load-native
; class: native
; reason: loads native code

; language: python
; match: import ctypes\nctypes.CDLL("libc.so.6")
; match: from ctypes import cdll\ncdll.LoadLibrary(path)
; match: from cffi import FFI\nffi = FFI()\nffi.dlopen(path)
; ignore: import ctypes\nctypes.c_uint32(1)
((_) @finding (#uses? @finding "ctypes.CDLL" "ctypes.PyDLL" "ctypes.WinDLL" "ctypes.OleDLL" "ctypes.cdll.*"
  "ctypes.pydll.*" "ctypes.windll.*" "ctypes.pythonapi.*" "cffi.FFI().dlopen" "cffi.FFI().verify"
  "numpy.ctypeslib.load_library"))

; language: javascript typescript
; match: process.dlopen(module, path)
; match: require("./build/addon.node")
; ignore: require("./node")
((_) @finding (#uses? @finding "process.dlopen" "Deno.dlopen" "ffi-napi.Library" "koffi.load" "bun:ffi.dlopen"))
((call_expression) @finding (#calls? @finding "require") (#value? @finding arg.0 "*.node"))

; language: go
; match: import "plugin"\nfunc f() { plugin.Open(path) }
; match: import "C"
; ignore: import "os"\nfunc f() { os.Open(path) }
((_) @finding (#uses? @finding "plugin.Open" "syscall.LoadLibrary" "syscall.NewLazyDLL" "syscall.LoadDLL"
  "windows.NewLazyDLL" "*purego.Dlopen"))
((import_spec path: (_) @package) @finding (#value? @package "C"))

; language: rust
; match: use libloading::Library;\nfn f() { unsafe { Library::new(path) }; }
; match: extern "C" { fn system(line: *const u8) -> i32; }
; ignore: pub extern "C" fn exported() {}
((_) @finding (#uses? @finding "libloading.Library.new" "libc.dlopen"))
(foreign_mod_item) @finding

; language: c cpp
; match: void f(void) { dlopen(path, 1); }
; ignore: void f(void) { dlclose(handle); }
((_) @finding (#uses? @finding "dlopen" "dlmopen" "LoadLibrary*"))

; language: java
; match: import static java.lang.System.loadLibrary;\nclass A { static { loadLibrary("x"); } }
; ignore: class A { void f() { properties.load(in); } }
((_) @finding (#uses? @finding "System.load" "System.loadLibrary" "Runtime.getRuntime().load*" "com.sun.jna.Native.load*"))

; language: ruby
; match: Fiddle.dlopen(path)
; match: module C\n  ffi_lib "c"\nend
; ignore: File.open(path)
((call) @finding (#calls? @finding "Fiddle.dlopen" "Fiddle.Handle.new" "dlload" "ffi_lib"))

; language: shell
; match: LD_PRELOAD=./hook.so ls
; ignore: LD_LIBRARY_PATH=build ./test
((variable_assignment name: (_) @name value: (_)) @finding (#text? @name "LD_PRELOAD" "LD_AUDIT" "DYLD_INSERT_LIBRARIES"))

; language: php
; match: FFI::cdef("int f();", "libc.so.6");
; ignore: $file->load($path);
((_) @finding (#calls? @finding "dl" "ffi.cdef" "ffi.load"))

; language: csharp
; match: class A { [DllImport("libc")] static extern int system(string line); }
; match: class A { void F() { NativeLibrary.Load(path); } }
; ignore: class A { [Obsolete] void F() { } }
((attribute name: (_) @name) @finding (#name? @name "DllImport*" "LibraryImport*"))
((invocation_expression) @finding (#calls? @finding "NativeLibrary.Load" "NativeLibrary.TryLoad"))
