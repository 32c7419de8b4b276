"""Real faults under load, judged by a ledger that the cluster has no hand in. bench/faults makes longer runs."""
import pytest

import faults
from fault_ledger import Ledger, breaches
from fault_trial import Trial, mixed_rounds

SEED = 1


def check(trial, rounds, jobs):
    trial.run(rounds)
    broken, counts = trial.verdict()
    assert broken == []
    assert counts["ended as COMPLETED"] + counts["ended as NODE_FAIL"] == jobs


@pytest.mark.parametrize("fault", faults.ALL, ids=lambda fault: fault.__name__)
def test_no_job_is_lost_or_run_twice(network, folder, work, fault):
    times = 1 if fault is faults.long_partition else 3
    check(Trial(network, folder, work, 45, SEED), [[fault]] * times, 45)


def test_nor_when_faults_come_together(network, folder, work):
    kinds = [fault for fault in faults.ALL if fault is not faults.long_partition]
    check(Trial(network, folder, work, 300, SEED), mixed_rounds(kinds, 2 * len(kinds), SEED), 300)


RAN = "accepted plain-1.1 7\nbegan plain-1.1 0 0\nended plain-1.1 0 0\n"
RAN_AGAIN = "began plain-1.1 0 1\nended plain-1.1 0 1\n"
DONE = "7|plain-1.1|COMPLETED"
CUT_SHORT = "7|plain-1.1|NODE_FAIL"


@pytest.mark.parametrize("ledger, history, words", [
    (RAN, [], "is lost"),
    (RAN + "began plain-1.1 0 0\n", [DONE], "ran twice"),
    (RAN + RAN_AGAIN, [DONE], "is lost"),
    (RAN + RAN_AGAIN, ["7|plain-1.1|REQUEUED", DONE], "requeued without cause"),
    (RAN + RAN_AGAIN + "ended plain-1.1 0 0\n", [CUT_SHORT, DONE], "beside its next attempt"),
    ("accepted plain-1.1 7\n", [DONE], "never came to its end"),
    (RAN, [CUT_SHORT], "did not complete"),
    (RAN + "refused plain-2.1 the disk is full\n", [DONE, "8|plain-2.1|COMPLETED"], "never accepted"),
    (RAN + "refused plain-2.1 Unable to contact\n", [DONE], "was refused"),
    (RAN + "accepted plain-2.1 7\n", [DONE], "given out 2 times"),
])
def test_the_ledger_shows_each_kind_of_breach(ledger, history, words):
    assert list(breaches(Ledger(RAN), [DONE])) == []
    assert words in "\n".join(breaches(Ledger(ledger), history, may_refuse=True, may_kill=True))
