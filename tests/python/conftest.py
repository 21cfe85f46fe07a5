import pytest
from running import EXAMPLE

import zonetrace


@pytest.fixture
def trace():
    return zonetrace.load(EXAMPLE)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    distributed, dask = pytest.importorskip("distributed"), pytest.importorskip("dask")
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    settings = {
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
        # For this long, Dask tries to fetch an answer from a worker that died.
        "distributed.comm.timeouts.connect": "5s",
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
    ):
        yield cluster
