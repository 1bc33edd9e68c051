"""A small benchmark in SWE-bench's form, for the tests and the bench of `grade`."""

import json

from support import Repo, cli

SHOP = {
    "shop.py": """
        def total(price, qty):
            return price + qty


        def label(name):
            return name.strip()
    """,
    "tests/test_shop.py": """
        from shop import label


        def test_label():
            assert label(" a ") == "a"
    """,
}
HIDDEN = {
    "tests/test_shop.py": """
        from shop import label, total


        def test_label():
            assert label(" a ") == "a"


        def test_total():
            assert total(3, 4) == 12
    """
}
TOTAL, LABEL = "tests/test_shop.py::test_total", "tests/test_shop.py::test_label"


def write_lines(path, items):
    path.write_text("".join((i if isinstance(i, str) else json.dumps(i)) + "\n" for i in items))
    return path


class Benchmark:
    def __init__(self, root, files=None, name="acme/shop"):
        self.root, self.name = root, name
        self.repo = Repo(root / "repos" / name, files or SHOP)
        self.results = root / "results.jsonl"

    def diff(self, files):
        return self.repo.patch(files).read_text()

    def change(self, new, more=None):
        """A patch that gives `total` this expression."""
        return self.diff({**self.repo.edit("shop.py", "price + qty", new), **(more or {})})

    def task(self, hidden=None, **members):
        return {
            "instance_id": "shop-1",
            "repo": self.name,
            "version": "1.0",
            "base_commit": self.repo.git("rev-parse", "HEAD").strip(),
            "patch": members["patch"] if "patch" in members else self.change("price * qty"),
            "test_patch": self.diff(hidden or HIDDEN),
            "FAIL_TO_PASS": json.dumps([TOTAL]),
            "PASS_TO_PASS": [LABEL],
            **members,
        }

    def arguments(self, tasks, predictions, *more, environments=None):
        """The first two are files, or their lines. `predictions` may map models to patches."""
        if isinstance(predictions, dict):
            predictions = [prediction(*pair) for pair in predictions.items()]
        files = [
            write_lines(self.root / f"{name}.jsonl", given) if isinstance(given, list) else given
            for name, given in (("tasks", tasks), ("predictions", predictions))
            if given is not None
        ]
        if environments:
            path = self.root / "environments.json"
            path.write_text(json.dumps({"environments": environments}))
            more = (*more, "--environments", path)
        return ["grade", *files, "--repos", self.root / "repos", "--results", self.results, *more]

    def grade(self, *given, **options):
        """The results by id."""
        self.last = cli(*self.arguments(*given, **options))
        assert self.last.returncode == 0, self.last.stderr
        return self.read()

    def read(self):
        return {r["id"]: r for r in map(json.loads, self.results.read_text().splitlines())}


def prediction(model, patch, instance="shop-1"):
    return {"instance_id": instance, "model_name_or_path": model, "model_patch": patch}


def scores(results):
    return {name: (r["outcome"], r["verdict"]) for name, r in results.items()}


def codes(result):
    return {finding["code"] for finding in result["findings"] if finding["severity"] != "note"}
