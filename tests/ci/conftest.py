import os

import pytest
from ci.forges import Forge


@pytest.fixture(params=["github", "gitlab"])
def forge(request, monkeypatch):
    """Also hides the variables of a real pipeline, in which these tests may run."""
    for name in list(os.environ):
        if name.startswith(("CI_", "GITLAB_")):
            monkeypatch.delenv(name)
    with Forge(request.param) as server:
        yield server
        server.shutdown()
