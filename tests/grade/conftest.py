import os
import sys
from pathlib import Path

import pytest
from support.benchmark import Benchmark


@pytest.fixture(autouse=True)
def own_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")


@pytest.fixture
def shop(tmp_path):
    return Benchmark(tmp_path)
