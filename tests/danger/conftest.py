import json

import pytest
from support import LIBEXEC, run, write_files


@pytest.fixture
def review(tmp_path_factory):
    """The inspector's reply on the change from one set of files to another."""

    def reply(before, after, **request):
        base, layer = tmp_path_factory.mktemp("base"), tmp_path_factory.mktemp("layer")
        write_files(base, before)
        write_files(layer, after)
        changes = [{"path": path, "status": "deleted"} for path in before if path not in after]
        changes += [
            {"path": path, "status": "modified" if path in before else "added"} for path in after
        ]
        request = {"changes": changes, "patch_layer": str(layer), "config": {}, **request}
        result = run([LIBEXEC / "testcell-inspect", "source"], input=json.dumps(request), cwd=base)
        assert result.stdout, result.stderr
        answer = json.loads(result.stdout)
        assert result.returncode == ("error" in answer), result.stderr
        return answer

    return reply


@pytest.fixture
def findings(review):
    """Those of the danger check, and the files that went unchecked."""

    def found(before, after, **request):
        reply = review(before, after, **request)
        assert "error" not in reply, reply
        return [f for f in reply.get("findings", []) if f["code"] in ("danger", "unchecked")]

    return found
