import itertools
import os
import sys
from operator import neg

import pytest

from derivekit import parallel
from derivekit.errors import InputError, Source
from derivekit.parallel import cores, ordered_map


@pytest.fixture
def eager(monkeypatch):
    """Start workers after two items, however quick they were."""
    monkeypatch.setattr(parallel, "SECONDS_PER_WORKER", 1e-12)
    monkeypatch.setattr(parallel, "SECONDS_OF_TRIAL", 0)


def with_pid(item):
    print("noise")
    return item, os.getpid()


def dies_on_five(item):
    if item == 5:
        os._exit(1)
    return item


def dies_once(marker):
    if marker and not marker.exists():
        marker.touch()
        os._exit(1)
    return "done"


def refuses_five(item):
    if item == 5:
        raise InputError("five", Source("a.py", 3))
    return item


def test_a_small_job_stays_in_this_process():
    assert {pid for _, pid in ordered_map(with_pid, range(50), jobs=4)} == {os.getpid()}


def test_workers_keep_the_order_and_stay_off_standard_output(eager, capfd):
    results = list(ordered_map(with_pid, range(300), jobs=2))
    assert [item for item, _ in results] == list(range(300))
    assert len({pid for _, pid in results}) == 3
    assert capfd.readouterr().out.count("noise") == 2


def test_items_are_drawn_only_a_little_ahead(eager):
    source = itertools.count()
    results = ordered_map(neg, source, total=10**9, jobs=2)
    assert list(itertools.islice(results, 500))[-1] == -499
    results.close()
    assert next(source) <= 500 + 2 * parallel.RESULTS_AHEAD_PER_WORKER


def test_an_item_that_kills_its_worker_loses_nothing_else(eager):
    results = ordered_map(dies_on_five, range(9), jobs=2, if_killed=neg)
    assert list(results) == [0, 1, 2, 3, 4, -5, 6, 7, 8]
    with pytest.raises(InputError, match="killed"):
        list(ordered_map(dies_on_five, range(9), jobs=2))


def test_an_item_is_tried_again_after_one_death(eager, tmp_path):
    items = [None, None, None, tmp_path / "marker", None]
    assert list(ordered_map(dies_once, items, jobs=2)) == ["done"] * 5


def test_an_error_arrives_at_its_turn(eager):
    results = ordered_map(refuses_five, range(9), jobs=2)
    assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    with pytest.raises(InputError) as caught:
        next(results)
    assert str(caught.value) == "a.py:3: five"


def test_long_work_shows_progress_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(parallel, "SECONDS_BEFORE_PROGRESS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert list(ordered_map(neg, range(3), unit="step")) == [0, -1, -2]
    assert "1/3" in capsys.readouterr().err


def test_the_number_of_jobs_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("DERIVEKIT_JOBS", "3")
    assert cores() == 3
    monkeypatch.setenv("DERIVEKIT_JOBS", "many")
    with pytest.raises(InputError, match="DERIVEKIT_JOBS"):
        cores()
