"""Files that are streamed, here or by a cluster, give what files in memory give."""

import socket

import numpy as np
import pytest

from ulmus._apps.jobs import cluster, dataset, prediction_cells
from ulmus._data.tables import grid, surveying

FIT = "fit few.csv -t weight -o m.ulmus --nodes tanh --n-nodes 10"


def stream(monkeypatch):
    monkeypatch.setattr(grid, "PART_BYTES", 400)
    monkeypatch.setattr(surveying, "CACHE_BYTES", 0)
    monkeypatch.setattr(dataset, "MEMORY_BYTES", 0)


def results(ulmus, flowers, flags=""):
    flowers.write("few.csv", every=6)
    labeled = ulmus(f"label few.csv -t species {flags}")
    flowers.write("few.csv", every=2, hidden="weight")
    ulmus(f"{FIT} {flags}")
    predicted = ulmus(f"predict m.ulmus full.csv {flags}")
    assert labeled.column("species") == flowers.species
    return np.array(
        [labeled.column("species_confidence"), predicted.column("weight_predicted")], float
    )


def test_streaming_changes_nothing(ulmus, flowers, monkeypatch):
    evaluate = "evaluate full.csv -t species --group soil --nodes tanh --n-nodes 10"
    whole, scores = results(ulmus, flowers), ulmus(evaluate).out
    stream(monkeypatch)
    np.testing.assert_allclose(results(ulmus, flowers), whole, rtol=1e-3)
    assert ulmus(evaluate).out.splitlines()[3][:-5] == scores.splitlines()[3][:-5]


def test_a_long_file_is_predicted_to_four_decimals(ulmus, flowers, monkeypatch):
    exact = results(ulmus, flowers)
    stream(monkeypatch)
    monkeypatch.setattr(prediction_cells, "LONG_ROWS", 0)
    np.testing.assert_allclose(results(ulmus, flowers, "--n-jobs 2"), exact, rtol=1e-3)


def test_pieces_without_data_or_labels(ulmus, flowers, monkeypatch, tmp_path):
    stream(monkeypatch)
    lines = (tmp_path / "few.csv").read_text().splitlines()
    (tmp_path / "gap.csv").write_text("\n".join([*lines[:40], *[",,,,,"] * 200, *lines[40:]]))
    labels = ulmus("label gap.csv -t species").column("species")
    assert labels == [*flowers.species[:39], *[""] * 200, *flowers.species[39:]]
    ulmus("fit gap.csv -t weight -o m.ulmus --nodes tanh --n-nodes 10")
    ulmus("predict m.ulmus gap.csv -o out.csv")
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 291


def test_a_cluster_changes_nothing(ulmus, flowers, monkeypatch):
    distributed = pytest.importorskip("distributed")
    whole = results(ulmus, flowers)
    stream(monkeypatch)
    with distributed.LocalCluster(
        processes=False,
        protocol="tcp",
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as workers:
        shared = results(ulmus, flowers, f"--scheduler {workers.scheduler_address}")
        assert workers.scheduler.n_tasks > 20
    np.testing.assert_allclose(shared, whole, rtol=1e-3)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_no_scheduler_answers(ulmus, flowers, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert "no Dask scheduler answers" in ulmus(f"{FIT} --scheduler {address}", status=2).err
