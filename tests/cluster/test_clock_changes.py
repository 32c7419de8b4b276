"""The controller's clock is set back while jobs run."""
import re

import pytest

from harness import poll, wait_for
from skew import skewed


@pytest.fixture
def cluster(make_cluster):
    return make_cluster(extra="RequeueDelay=0")


def set_clock_back(cluster):
    cluster.kill("controller")
    skewed(cluster, -3600).start_daemon("controller")


def test_attempts_keep_their_order(cluster, work):
    job = cluster.submit(f"echo >began; {wait_for('go')}")
    cluster.await_file("began")
    set_clock_back(cluster)
    cluster.run("scontrol", "requeue", job)
    (work / "go").touch()
    poll(lambda: not cluster.queue("%i"), "the job to run again")

    assert cluster.history("State", "--duplicates", "-S2000-01-01", "-Enow+7days") == ["REQUEUED", "COMPLETED"]
    assert cluster.history("State", "--duplicates", "-j", job) == ["REQUEUED", "COMPLETED"]
    assert re.findall(r"(?m)^failed +(\d+)", cluster.run("qacct", "-j", job)) == ["25", "0"]


def test_a_job_is_found_by_its_id_and_nothing_ends_before_it_began(cluster):
    job = cluster.submit(f"srun sh -c 'echo >began; {wait_for('never')}'")
    cluster.await_file("began")
    set_clock_back(cluster)
    cluster.run("scontrol", "suspend", job)
    cluster.run("scancel", job)
    assert cluster.finish(job).startswith("CANCELLED")

    rows = [line.split("|") for line in cluster.run("sacct", "-nPj", job, "-o", "JobID,Start,End").splitlines()]
    assert [name for name, start, end in rows if start <= end] == [job, f"{job}.batch", f"{job}.0"]
    assert re.search(r"(?m)^ru_wallclock +0", cluster.run("qacct", "-j", job))
