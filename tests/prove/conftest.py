import threading

import pytest
from prove.proofs import Provider


@pytest.fixture
def provider(request):
    with Provider(getattr(request, "param", "openai")) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
