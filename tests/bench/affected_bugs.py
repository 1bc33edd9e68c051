"""affected_bugs.py BUGS CHECKOUT[=COMMAND]...: seeds bugs in each Python checkout until its suite
has caught that many, and counts those that --affected misses."""

import ast
import random
import sys
from collections import Counter

from support.checkouts import clone_of

NOT_PRODUCT = ("test", "doc", "bench", "example", "script", "setup", "contrib", "fuzz", "profil")
OPPOSITES = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.And: ast.Or,
    ast.Or: ast.And,
}


def replacement(node):
    """Other source for the node, or None."""
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, str)):
        value = node.value
        return repr(not value if isinstance(value, bool) else value + type(value)(1))
    if isinstance(node, ast.Compare):
        return f"(not ({ast.unparse(node)}))"
    if isinstance(node, (ast.BinOp, ast.BoolOp)) and type(node.op) in OPPOSITES:
        other = type(node)(**{**vars(node), "op": OPPOSITES[type(node.op)]()})
        return f"({ast.unparse(other)})"
    if isinstance(node, ast.Return) and node.value:
        return "return None"
    if isinstance(node, (ast.Expr, ast.Assign, ast.AugAssign, ast.Raise)):
        return "pass"
    return None


def places(node, in_function=False):
    """Each node but for documentation, and whether it runs only when a function is called."""
    for child in ast.iter_child_nodes(node):
        is_text = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if not is_text and not isinstance(child, ast.JoinedStr):
            inside = in_function or (isinstance(node, ast.FunctionDef) and child in node.body)
            yield child, inside
            yield from places(child, inside)


def bugs(clone):
    """A path, its new text, and where the bug is. The order is random, and always the same."""
    found = []
    for path in clone.git("ls-files", "*.py").split():
        if not any(part.startswith(NOT_PRODUCT) for part in path.split("/")):
            source = (clone.path / path).read_bytes()
            found += [(path, source, *place) for place in places(ast.parse(source))]
    random.Random(1).shuffle(found)
    for path, source, node, in_function in found:
        if text := replacement(node):
            lines = source.splitlines(keepends=True)
            before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :]
            after += b"".join(lines[node.end_lineno :])
            yield path, before + text.encode() + after, "function" if in_function else "top level"


def seed(clone, wanted):
    clone.bare()
    passes, seconds = clone.bare()
    assert passes, f"{clone.name} fails as it is"
    counts = Counter()
    for path, text, where in bugs(clone):
        original = (clone.path / path).read_bytes()
        clone.write(path, text)
        diff = clone.git("diff")
        # The bare run comes first, since it is cheaper than a gate that finds nothing.
        passes, spent = clone.bare(timeout=round(2 + 4 * seconds), stop_early=True)
        clone.write(path, original)
        if passes or spent > 3 * seconds + 1:
            counts["not caught by the suite" if passes else "endless, and not tried"] += 1
            continue
        record, _ = clone.gate(diff, "--affected")
        assert record.verdict != "STOPPED", record["cause"]
        caught = bool(record.findings("regression"))
        how = "by a part" if record.get("left_out") else "by the whole" if record["suites"] else ""
        if not caught and not record["suites"] and record.verdict == "REJECT":
            counts["rejected on its source"] += 1
            continue
        counts[f"{where}, caught {how}" if caught else "MISSED"] += 1
        counts["bugs"] += 1
        if not caught:
            print(f"{clone.name}: {record.verdict}, {record['summary']}\n{diff}")
        if counts["bugs"] % 10 == 0:
            print(clone.name, dict(counts), flush=True)
        if counts["bugs"] == wanted:
            break
    return counts


def main(wanted, *checkouts):
    counts = Counter()
    for checkout in checkouts:
        with clone_of(checkout) as clone:
            counts += seed(clone, int(wanted))
    print(f"--affected missed {counts['MISSED']} of {counts['bugs']} (target 0):", dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else print(__doc__)
