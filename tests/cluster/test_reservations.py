"""Reservations and licences hold through restarts, and only operators change them."""
import pytest

from harness import ALICE, BOB, needs_root, poll, wait_for


def reserve(cluster, name, *words):
    cluster.run("scontrol", "create", f"reservation={name}", "starttime=now", "duration=60", *words)


def await_reason(cluster, job, reason):
    poll(lambda: cluster.queue("%r", "-j", job) == [reason], f"job {job} to wait for {reason}")


@needs_root
def test_reservation_stays_in_force_when_the_controller_is_killed(make_cluster):
    cluster = make_cluster(config="NodeName=c[1-2] CPUs=2 RealMemory=2000\nPartitionName=p Nodes=ALL Default=YES",
                           extra="Licenses=matlab:2")
    alice, bob = cluster.as_user(ALICE), cluster.as_user(BOB)
    reserve(cluster, "course", f"users={ALICE}", "nodes=c1", "licenses=matlab:2")
    inside = alice.submit(wait_for("go"), "--reservation=course", "-L", "matlab")
    cluster.await_state(inside, "RUNNING")
    for_node = bob.submit("true", "-w", "c1")
    for_licence = bob.submit("true", "-w", "c2", "-L", "matlab")
    before = cluster.run("scontrol", "show", "reservation")

    cluster.restart("controller")

    assert cluster.run("scontrol", "show", "reservation") == before
    assert "Total=2 Used=1 Free=1 Reserved=2" in cluster.run("scontrol", "show", "licenses")
    await_reason(cluster, for_node, "ReqNodeNotAvail, May be reserved for other job")
    await_reason(cluster, for_licence, "Licenses")
    assert "Access denied to requested reservation" in bob.refused("sbatch", "--reservation=course", "--wrap", "true")
    assert "Invalid user id" in alice.refused("scontrol", "delete", "reservation=course")

    (cluster.work / "go").touch()
    assert cluster.finish(inside) == "COMPLETED|0:0"
    cluster.run("scontrol", "delete", "reservation=course")
    assert cluster.finish(for_node) == cluster.finish(for_licence) == "COMPLETED|0:0"
    cluster.restart("controller")
    assert cluster.run("scontrol", "show", "reservation") == "No reservations in the system"


@needs_root
def test_job_starts_when_its_reservation_begins(cluster):
    cluster.run("scontrol", "create", "res=soon", "starttime=now+2", "duration=5", "users=root", "nodes=c2")
    job = cluster.submit("echo $SLURM_JOB_RESERVATION $SLURM_JOB_NODELIST", "--reservation=soon")
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert cluster.output(job) == "soon c2\n"
    assert f"StartTime={cluster.show(job)['StartTime']}" >= cluster.run("scontrol", "show", "res").split()[1]


@needs_root
def test_waiting_job_shows_its_start_after_maintenance(cluster):
    reserve(cluster, "window", "users=root", "nodes=ALL", "flags=maint")
    job = cluster.submit("true", "-t", "5", "-w", "c2")
    end = cluster.run("scontrol", "show", "res").split()[2].removeprefix("EndTime=")
    poll(lambda: cluster.show(job)["StartTime"] == end, "the planned start")
    assert " SchedNodeList=c2" in cluster.run("scontrol", "show", "job", job)


@pytest.mark.parametrize("word", ["CoreCnt=2", "TRES=cpu=2", "Watts=9", "Flags=TIME_FLOAT", "Flags=PURGE_COMP=5"])
def test_what_is_missing_is_refused_by_name(shell, word):
    error = shell.refused("scontrol", "create", "res", "start=now", "duration=1", "users=root", "nodes=c1", word)
    assert word.removeprefix("Flags=").split("=")[0] in error
    assert "is not supported" in error
