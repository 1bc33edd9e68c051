import os

import pytest

pytest.register_assert_rewrite("runner.box")

from runner.box import new_box  # noqa: E402


@pytest.fixture(params=["root", "user"] if os.geteuid() == 0 else ["user"])
def box(request):
    """Root builds its sandbox in another way, so as root each test runs twice."""
    with new_box(other_user=os.geteuid() == 0 and request.param == "user") as made:
        yield made
