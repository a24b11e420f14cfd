import threading

import pytest
import uvicorn

from oloproof import Store
from oloproof_web.serving import listen, url_of
from oloproof_web.workbench.app import create_app


@pytest.fixture
def store(cli, tmp_path):
    """The store that `cli` uses."""
    return Store.at(tmp_path / ".oloproof")


@pytest.fixture
def workbench(store):
    """The address of a workbench on that store."""
    server = uvicorn.Server(uvicorn.Config(create_app(store), log_config=None, ws="none"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield url_of(listener)
        server.should_exit = True
        thread.join()
