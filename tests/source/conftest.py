"""Runs the inspector's source verb on a base and a change, each given as files."""

import itertools
import json

import pytest
from support import LIBEXEC, run, write_files


class Reply(dict):
    def findings(self, code):
        return [finding for finding in self.get("findings", []) if finding["code"] == code]

    def messages(self, code):
        return [finding["message"] for finding in self.findings(code)]


@pytest.fixture
def review(tmp_path):
    numbers = itertools.count()

    def inspect(base, change, **request):
        root = tmp_path / str(next(numbers))
        (root / "base").mkdir(parents=True)
        write_files(root / "base", base)
        write_files(
            root / "layer", {name: text for name, text in change.items() if text is not None}
        )
        request["patch_layer"] = str(root / "layer")
        request["changes"] = [
            {
                "path": name,
                "status": "deleted" if text is None else "modified" if name in base else "added",
            }
            for name, text in change.items()
        ]
        result = run(
            [LIBEXEC / "testcell-inspect", "source"], input=json.dumps(request), cwd=root / "base"
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return Reply(json.loads(result.stdout))

    return inspect
