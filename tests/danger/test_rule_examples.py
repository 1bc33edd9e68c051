"""Runs the examples that stand beside each rule in policy/danger."""

import re
from collections import defaultdict

import pytest
from support import ROOT

EXTENSIONS = {
    "python": ".py",
    "javascript": ".js",
    "typescript": ".ts",
    "go": ".go",
    "rust": ".rs",
    "c": ".c",
    "cpp": ".cpp",
    "java": ".java",
    "ruby": ".rb",
    "shell": ".sh",
    "php": ".php",
    "csharp": ".cs",
}


def paths_for(place, languages):
    """`place` is nothing or "test", with or without an extension; or else a file's name."""
    kind = re.fullmatch(r"(test)?(\.\w+)?", place)
    if not kind:
        return [place]
    stem = "tests/example_test" if kind[1] else "src/example"
    return [stem + end for end in ([kind[2]] if kind[2] else map(EXTENSIONS.get, languages))]


def source_of(path, example):
    text = re.sub(r"<U\+(\w+)>", lambda code: chr(int(code[1], 16)), example.replace("\\n", "\n"))
    return (("<?php\n" if path.endswith(".php") else "") + text + "\n").encode()


def read_examples():
    examples = defaultdict(list)
    for file in sorted((ROOT / "policy/danger").glob("*.scm")):
        headers = re.findall(r"^; (\w+)(?: in (\S+))?: (.*)", file.read_text("utf-8"), re.MULTILINE)
        for key, place, value in headers:
            if key == "rule":
                rule, languages = examples[value], []
            elif key == "language":
                languages = value.split()
            elif key in ("match", "ignore"):
                rule += [
                    (key, path, source_of(path, value)) for path in paths_for(place, languages)
                ]
    return examples


EXAMPLES = read_examples()


@pytest.mark.parametrize("rule", EXAMPLES)
def test_examples(findings, rule):
    examples = {
        f"case{n}/{path}": (kind, text) for n, (kind, path, text) in enumerate(EXAMPLES[rule])
    }
    assert {kind for kind, _ in examples.values()} == {"match", "ignore"}
    found = defaultdict(list)
    for finding in findings({}, {path: text for path, (_, text) in examples.items()}):
        found[finding["path"]].append(finding.get("rule", finding["message"]))
    wrong = [
        f"{kind} {path}: {text.decode()!r} gave {found[path]}"
        for path, (kind, text) in examples.items()
        if (rule not in found[path] if kind == "match" else found[path])
    ]
    assert not wrong, "\n".join(wrong)
