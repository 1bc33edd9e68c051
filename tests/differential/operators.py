"""The ways to edit a file. Some tend to break it and some not; only the bare command knows."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

COMMENT_LINE = re.compile(r"\s*(//|/\*|\*|#(?!\w|!?\[))")
HASH_COMMENTS = {".py", ".pyi", ".toml", ".rb", ".sh", ".txt", ""}


@dataclass(frozen=True)
class Operator:
    """Replaces one match of `pattern` that is not on a comment's line."""

    name: str
    pattern: str
    replacements: tuple[str, ...]

    def apply(self, text: str, chance: random.Random) -> str:
        matches = [
            match
            for match in re.finditer(self.pattern, text, re.MULTILINE)
            if not COMMENT_LINE.match(text, text.rfind("\n", 0, match.start()) + 1)
        ]
        if not matches:
            return text
        match = chance.choice(matches)
        new = match.expand(chance.choice(self.replacements))
        return text[: match.start()] + new + text[match.end() :]


def operator(name: str, pattern: str, *replacements: str) -> Operator:
    return Operator(name, pattern, replacements)


def comment(path: PurePosixPath) -> Operator:
    line = "# A remark." if path.suffix in HASH_COMMENTS else "// A remark."
    line = "/* A remark. */" if path.suffix in (".c", ".h") else line
    return operator("add a comment", r"^([ \t]*)(?=\w)", rf"\1{line}\n\1")


LAYOUT = [
    operator("add an empty line", r"(?<=.)\n", r"\n\n"),
    operator("add a trailing space", r"(?<=\S)(?=\r?\n)", " "),
]
TEXT = [
    operator("change a number", r"(?<![\w.])\d+\b", "0", "1", "2", r"\g<0>0"),
    operator("change a string", r"""(["'])(\w[^"'\n]*)\1""", r"\1\2x\1", r"\1\1"),
    operator("misspell a word", r"\b[A-Za-z_]\w{3,}\b", r"\g<0>x"),
    operator("delete a line", r"^.*\w.*\n", ""),
    operator("repeat a line", r"^.*\w.*\n", r"\g<0>\g<0>"),
    operator("drop a bracket", r"[)\]}]", ""),
]
CODE = [
    operator("negate an equality", r" =(==?) ", r" !\1 "),
    operator("negate an inequality", r" !(==?) ", r" =\1 "),
    operator("move a boundary", r" ([<>])=? ", r" \1= ", r" \1 "),
    operator("swap arithmetic", r" [-+*](=?) ", r" +\1 ", r" -\1 "),
    operator("swap a connective", r" (&&|\|\|) ", " && ", " || "),
    operator("swap a connective", r"(\bif .*) (and|or) ", r"\1 and ", r"\1 or "),
    operator("flip a boolean", r"\b(true|false)\b", "true", "false"),
    operator("flip a boolean", r"\b(True|False)\b", "True", "False"),
    operator("swap arguments", r"\((\w+), (\w+)\)", r"(\2, \1)"),
    operator("mirror an equality", r"(if \(?)([\w.]+)( [=!]==? )(\w+)(?=[):]| \{)", r"\1\4\3\2"),
    operator("bracket a result", r"^([ \t]*return )([^,;{(\[\n]+)(;?)$", r"\1(\2)\3"),
    operator("write a number as a sum", r"(?<=[=<>] )\d+(?=[;:) \n])", r"(\g<0> + 0)"),
]
TYPES = [
    operator("change a type", r"\b(string|number|boolean|unknown|any)\b", "number", "any", "never"),
    operator("change a type", r"\b(int|double|char|size_t)\b(?= [*\w])", "long", "short"),
    operator("change a type", r"\b(str|int|bool|Any)\b(?=[],)\n])", "bytes", "object"),
    operator("make optional", r"(\w): ", r"\1?: "),
    operator("make required", r"\?: ", ": "),
    operator("drop a qualifier", r"\b(export|readonly|const) ", ""),
]

SCRIPT = r'("(?:test|build|lint)[\w:-]*": ".*)"'
NPM_SCRIPTS = [
    operator("extend a script", SCRIPT, r'\1 && node -e 0"', r'\1 && node missing.js"'),
    operator("change a script", r'("test[\w:-]*": "[\w-]+)', r"\1x", r"\1 --no-such-option"),
    operator(
        "add a script",
        r'"scripts": \{\n([ \t]*)',
        r'\g<0>"pretest": "node missing.js",\n\1',
        r'\g<0>"posttest": "node missing.js",\n\1',
        r'\g<0>"pretest": "node -e 0",\n\1',
        r'\g<0>"other": "node missing.js",\n\1',
    ),
    operator("change the module type", r'"type": "\w+"', '"type": "module"', '"type": "commonjs"'),
    operator("move an entry point", r'("(?:main|types|default|exports)": "[^"]*)"', r'\1x"'),
]
TSCONFIG = [
    operator(
        "add an option",
        r'"compilerOptions": \{\n([ \t]*)',
        r'\g<0>"noUncheckedIndexedAccess": true,\n\1',
        r'\g<0>"noUnusedLocals": true,\n\1',
        r'\g<0>"removeComments": true,\n\1',
        r'\g<0>"noLib": true,\n\1',
    ),
    operator("change the target", r'"target": "\w+"', '"target": "ES5"', '"target": "ES2022"'),
    operator("flip an option", r"\b(true|false)\b", "true", "false"),
]
C_FLAGS = ("-O1", "-DNDEBUG", "-funsigned-char", "-Werror -Wtraditional", "-Ddouble=float")
CMAKE = [
    operator(
        "add flags",
        r"(?i)^project ?\([^)]*\)\n",
        *(rf"\g<0>add_compile_options({flags})\n" for flags in C_FLAGS),
    ),
    operator("flip an option", r"\b(ON|OFF)\)", "ON)", "OFF)"),
]
MAKEFILE = [
    operator("add flags", r"\$\(CFLAGS\)", *(rf"\g<0> {flags}" for flags in C_FLAGS)),
    operator("extend a recipe", r"^\t.*[^\\\n]\n", r"\g<0>\ttrue\n", r"\g<0>\tfalse\n"),
]
CARGO = [
    operator("change the edition", r'^edition = "\d+"', 'edition = "2015"', 'edition = "2021"'),
    operator("rename the crate", r'^(name = "[^"]*)"', r'\1x"'),
    operator(
        "add a table",
        r"\n\Z",
        r'\n\n[lints.rust]\nmissing_debug_implementations = "deny"\n',
        r'\n\n[lints.rust]\nunsafe_code = "forbid"\n',
        r"\n\n[profile.test]\noverflow-checks = false\n",
        r'\n\n[[test]]\nname = "missing"\n',
    ),
]
GO_MOD = [
    operator("change the version", r"^go [\d.]+", "go 1.8", "go 1.12", "go 1.18"),
    operator("rename the module", r"^module \S+", r"\g<0>x"),
]
PYTEST_OPTIONS = ('filterwarnings = ["error"]', 'minversion = "99"', 'addopts = "--tb=short"')
PYPROJECT = [
    operator(
        "add pytest's options",
        r"\n\Z",
        *(rf"\n\n[tool.pytest.ini_options]\n{option}\n" for option in PYTEST_OPTIONS),
    ),
    operator(
        "add an option",
        r"^\[tool\.pytest\.ini_options\]\n",
        *(rf"\g<0>{option}\n" for option in PYTEST_OPTIONS),
    ),
]
BUILD_FILES = {
    "package.json": NPM_SCRIPTS,
    "tsconfig.json": TSCONFIG,
    "CMakeLists.txt": CMAKE,
    "Makefile": MAKEFILE,
    "Cargo.toml": CARGO,
    "go.mod": GO_MOD,
    "pyproject.toml": PYPROJECT,
}


def operators_for(kind: str, path: PurePosixPath) -> list[list[Operator]]:
    """In groups, each of which is as likely as the next."""
    harmless = LAYOUT if path.suffix == ".json" or kind == "data" else [*LAYOUT, comment(path)]
    if kind == "data":
        return [TEXT, TEXT, harmless]
    own = BUILD_FILES[path.name] if kind == "build" else TYPES if kind == "types" else CODE
    return [own, own, own, TEXT, TEXT, harmless]
