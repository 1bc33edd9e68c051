import json

import pytest
from support import cli


@pytest.fixture
def view(tmp_path):
    """Shows a record in one format."""

    def show(record, name):
        result = cli("report", "-", "--format", name, input=json.dumps(record))
        assert result.returncode == 0, result.stderr
        return result.stdout

    return show
