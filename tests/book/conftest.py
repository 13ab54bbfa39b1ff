import os
from pathlib import Path

import pytest
from bookext import binder, editions


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Both editions, as `make book` builds them. A warning fails the build."""
    if built := os.environ.get("GNNBOOK_SITE"):
        return Path(built).resolve()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(binder.SETTING, "https://github.com/OWNER/NAME")
        return editions.build(tmp_path_factory.mktemp("site"))
