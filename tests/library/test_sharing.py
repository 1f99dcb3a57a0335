"""One scorer among threads and processes, and what it leaves in memory."""

import gc
import multiprocessing
import pickle
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from earmuff import Scorer
from earmuff.bundle.bundle import SHIPPED
from earmuff.policy import Policy, Thresholds
from earmuff.reading.tokeniser import Tokeniser
from earmuff.text import token_table

EVERY_STAGE = Policy(tweet=Thresholds(review=(0, 1)), block=["zorblax"])
TEXTS = [f"you are a {'very ' * n}strange zorblax" for n in range(6)] + ["what a day", "so you are a clown"]


def test_threads_get_the_same_results(scorer, monkeypatch):
    """The word table is so small that each call empties it, and every new word lets another thread run."""
    batches = [
        [f"shit {thread}x{turn}y{word} happens" for word in range(8)]
        for thread in range(4)
        for turn in range(6)
    ]
    expected, rows_of = list(map(scorer.score, batches)), Tokeniser._rows_of

    def slowly(tokeniser, token):
        time.sleep(0.0005)
        return rows_of(tokeniser, token)

    monkeypatch.setattr(token_table, "_ROOM", 48)
    monkeypatch.setattr(Tokeniser, "_rows_of", slowly)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Scorer.load(device="cpu").score, batches)) == expected


def test_a_pickle_is_small_and_loads_the_same_scorer_from_anywhere(tmp_path, monkeypatch):
    shutil.copytree(SHIPPED, tmp_path / "bundle")
    monkeypatch.chdir(tmp_path)
    scorer = Scorer.load("fast", bundle="bundle", policy=EVERY_STAGE, device="cpu")
    pickled = pickle.dumps(scorer)
    monkeypatch.chdir("/")
    assert len(pickled) < 2000
    assert pickle.loads(pickled).score(TEXTS) == scorer.score(TEXTS)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_scores_although_the_parent_used_threads_and_held_the_lock():
    scorer = Scorer.load(policy=EVERY_STAGE, device="cpu", threads=2)
    expected, context = scorer.score(TEXTS), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(scorer.score(TEXTS)), daemon=True)
    with scorer._english["tweet"].tokeniser._table._lock:
        child.start()
    try:
        assert results.get(timeout=60) == expected
    finally:
        child.kill()


def test_scoring_leaves_nothing_for_the_cycle_collector():
    """A batch's arrays are large, and Python may not look for cycles until many batches later."""
    scorer = Scorer.load(policy=EVERY_STAGE, device="cpu", threads=1)
    scorer.score(TEXTS)
    gc.collect()
    gc.disable()
    try:
        scorer.score([*TEXTS, "😂" * 1000])
        assert gc.collect() == 0
    finally:
        gc.enable()
