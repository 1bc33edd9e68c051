import pytest
from service.server import Service


@pytest.fixture
def serve(tmp_path_factory):
    started = []

    def start(**policy):
        started.append(Service(tmp_path_factory.mktemp("s"), policy))
        return started[-1]

    yield start
    for service in started:
        service.process.terminate()
        assert service.process.wait() == 0
        assert not service.socket.exists()
