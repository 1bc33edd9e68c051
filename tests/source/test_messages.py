"""The inspector takes a request only as it is declared."""

import json

import pytest
from support import LIBEXEC, run


@pytest.mark.parametrize(
    ("verb", "asked", "complaint"),
    [
        ("tracked", {}, "'paths' is missing"),
        ("tracked", {"paths": "a.py"}, "'paths' is of the wrong type"),
        ("history", {"againts": "main"}, "not declared"),
        ("source", {"changes": []}, "'patch_layer' is missing"),
        ("diff", {"changes": [{"path": "a.py"}], "patch_layer": "."}, "'status' is missing"),
    ],
)
def test_a_malformed_request_is_refused(tmp_path, verb, asked, complaint):
    result = run([LIBEXEC / "testcell-inspect", verb], cwd=tmp_path, input=json.dumps(asked))
    assert result.returncode == 1
    assert complaint in json.loads(result.stdout)["error"]
