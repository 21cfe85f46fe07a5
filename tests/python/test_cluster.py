"""batch on a Dask cluster of worker processes, which talk over TCP on the loopback address."""

import os
import signal

import pytest
from runs import numbered_traces

import zonetrace


@pytest.fixture
def client(cluster):
    with pytest.importorskip("distributed").Client(cluster) as client:
        yield client


def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(client, tmp_path):
    paths = numbered_traces(tmp_path / "traces", 40)
    killed = tmp_path / "killed"

    def events(trace):
        if trace.name.endswith("020.txt") and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return {"id": trace.events()["id"], "worker": os.getpid()}

    result = zonetrace.batch(paths, events, executor=client.get_executor())
    assert list(result[["trace", "id"]]) == [(str(p), id) for n, p in enumerate(paths) for id in range(n + 1)]
    assert not result.failures
    assert os.getpid() not in result["worker"]
    assert int(killed.read_text()) not in result[result["trace"] == str(paths[20])]["worker"]


def test_a_file_that_changed_is_read_again(client, tmp_path):
    first, second = numbered_traces(tmp_path, 2)
    sql = "select count(*) n from event"
    assert zonetrace.batch([first, first], sql, executor=client)["n"].tolist() == [1, 1]
    second.replace(first)
    assert zonetrace.batch([first], sql, executor=client)["n"].tolist() == [2]


def test_a_file_that_kills_every_worker_costs_only_its_own_rows(client, tmp_path):
    def count(trace):
        if trace.name.endswith("001.txt"):
            os.kill(os.getpid(), signal.SIGKILL)
        return len(trace.events())

    # Dask then gives up at the first death, on all the tasks that the worker held.
    client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
    paths = numbered_traces(tmp_path, 6)
    with pytest.warns(zonetrace.BatchWarning, match="KilledWorker"):
        result = zonetrace.batch(paths, count, executor=client)
    assert (result["value"].tolist(), list(result.failures)) == ([1, 3, 4, 5, 6], [str(paths[1])])
