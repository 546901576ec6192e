"""`ingest --scheduler` on a loopback Dask cluster."""

import sys

import distributed
import pytest

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.incremental import ingest
from agent_debrief.pipeline.store.layout import Store
from tests.support import rows_in


class DiesOnce(distributed.WorkerPlugin):
    """Ends the first worker that finishes a chunk, before it can hand it over."""

    def __init__(self, mark):
        self.mark = mark

    def transition(self, key, start, finish, **_):
        import os

        if finish == "memory" and not os.path.exists(self.mark):
            open(self.mark, "x").close()
            os._exit(1)


def test_a_cluster_gives_the_same_store_survives_a_lost_worker_and_refuses_another_version(
    corpus, tmp_path, monkeypatch
):
    import cloudpickle

    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path / "dask")}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        client.register_plugin(DiesOnce(str(tmp_path / "died")))
        ingest(Store(tmp_path / "cluster"), Settings(), [corpus], scheduler=cluster.scheduler_address)
        monkeypatch.setattr("agent_debrief.pipeline.ingest.workers.__version__", "99.0")
        with pytest.raises(agent_debrief.DebriefError, match=r"a worker has Debrief .* and this machine 99\.0"):
            ingest(Store(tmp_path / "refused"), Settings(), [corpus], scheduler=cluster.scheduler_address)
    assert agent_debrief.view("sessions", store=tmp_path / "refused").is_empty()
    agent_debrief.ingest(corpus, store=tmp_path / "local")

    assert (tmp_path / "died").exists()
    views = [f"FROM {view} ORDER BY ALL" for view in ("transcripts", "tool_calls", "requests", "findings")]
    on_cluster, local = (rows_in(tmp_path / name, views) for name in ("cluster", "local"))
    assert all(on_cluster)
    assert on_cluster == local


@pytest.mark.parametrize(
    ("installed", "message"), [(False, "`cluster` extra"), (True, "The cluster at nonsense://x failed")]
)
def test_a_missing_extra_or_cluster_is_explained(corpus, cli, monkeypatch, installed, message):
    if not installed:
        monkeypatch.setitem(sys.modules, "distributed", None)
    assert message in cli("ingest", corpus, "--scheduler", "nonsense://x", code=2).stderr
