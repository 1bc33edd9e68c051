;; Source that reads differently to a person and to a compiler. Comments and strings count here.

; rule: bidi-control
; class: unicode
; reason: holds a bidirectional control character, which can make code look like a comment
; match in .py: role = "user" # <U+202E> "admin"
; match in .c: /* <U+2066> */ int x;
; ignore in .js: const mark = "\u202e", word = "שלום"
; ignore in notes.md: <U+202B>שלום<U+202C>
; characters: 202A-202E 2066-2069
