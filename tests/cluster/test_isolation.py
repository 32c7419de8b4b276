"""What a job may use, and that nothing of it remains, on this machine's own cgroups."""
import os
import re
from pathlib import Path

import pytest

from confinement import HOST, SHOW_CPUS, cgroup_folders, is_stopped, require, use_memory
from harness import ALICE, is_alive, needs_root, poll, wait_for

pytestmark = needs_root

# Each prints its id, and none is in the script's process group or has it as a parent.
ESCAPE = """(setsid sleep 300 & echo $!) >pids
            (setsid sh -c 'trap "" TERM HUP; sleep 300 & echo $!' &  wait) >>pids"""


@pytest.fixture
def limited(cluster):
    return require(cluster, "c1", "memory")


@pytest.fixture(params=["cgroups", "no_cgroups"])
def either(request, make_cluster):
    """Root's cluster, and then a personal one, which may not make cgroups."""
    if request.param == "cgroups":
        return require(make_cluster(extra="KillWait=1"), "c1", "memory")
    cluster = make_cluster(extra="KillWait=1", owner=ALICE)
    assert cluster.node("c1")["enforced"] == []
    return cluster


@pytest.fixture
def with_gpus(real, work):
    if os.statvfs(work).f_flag & os.ST_NODEV:
        pytest.skip("needs a /tmp that allows devices")
    return require(real, HOST, "devices").as_user(ALICE)


@pytest.fixture
def with_cpus(real):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    return require(real, HOST, "cpus").as_user(ALICE)


def output_of(cluster, script, *options):
    job = cluster.submit(script, *options)
    assert cluster.finish(job) == "COMPLETED|0:0", cluster.output(job)
    return cluster.output(job)


# Memory

@pytest.mark.parametrize("script", [use_memory(200), f"{use_memory(200)} & wait; echo survived"],
                         ids=["script", "worker"])
def test_any_kill_for_memory_is_reported_with_the_limit_and_the_peak(limited, script):
    job = limited.submit(script, "--mem=50M")
    assert limited.finish(job) == "OUT_OF_MEMORY|0:125"
    assert "the limit is 50M, and the peak was 50M" in limited.output(job)
    assert ("survived" in limited.output(job)) == ("survived" in script)


@pytest.mark.skipif(not os.access("/dev/kmsg", os.R_OK), reason="needs the kernel's log")
def test_the_process_that_was_killed_for_memory_is_named(limited):
    def log_if_named():
        job = limited.submit(f"{use_memory(200)} & echo $!; wait", "--mem=50M")
        limited.finish(job)
        return "The kernel killed" in limited.output(job) and limited.output(job)

    # The kernel logs only ten kills in five seconds, and other tests make some too.
    log = poll(log_if_named, "a kill that the kernel logs")
    assert log.endswith(f". The kernel killed dd (pid {log.split()[0]})\n")


def test_step_over_its_own_limit_is_killed_alone(limited):
    job = limited.submit(f"srun --mem=30M {use_memory(60)}; srun {use_memory(60)}", "--mem=200M")
    limited.finish(job)
    assert limited.run("sacct", "-nP", "-o", "State", "-j", f"{job}.0,{job}.1").split()[-2:] == [
        "OUT_OF_MEMORY", "COMPLETED"]
    assert f"StepId={job}.0: the limit is 30M, and the peak was 30M" in limited.output(job)


def test_steps_count_against_the_limit_of_their_job(limited):
    job = limited.submit(f"srun {use_memory(200)}", "--mem=50M")
    assert limited.finish(job) == "OUT_OF_MEMORY|0:125"
    assert "the limit is 50M" in limited.output(job)


def test_memory_that_a_job_leaves_in_files_is_not_charged_to_the_next(limited, folder):
    left = Path("/dev/shm") / folder.name
    try:
        output_of(limited, f"head -c 40M /dev/zero >{left}", "--mem=60M", "-w", "c1")
        output_of(limited, use_memory(40), "--mem=60M", "-w", "c1")
    finally:
        left.unlink(missing_ok=True)


def test_job_can_read_its_limit_but_not_lift_it(limited):
    job = limited.as_user(ALICE).submit(f"echo $$ >pid; {wait_for('never')}", "--mem=50M")
    folders = cgroup_folders(limited.await_file("pid").strip())
    limit = folders["memory"] / "memory.limit_in_bytes" if "memory" in folders else folders[""].parent / "memory.max"
    assert limited.as_user(ALICE).run("cat", limit) == str(50 << 20)
    assert "denied" in limited.as_user(ALICE).refused("tee", limit, input="1G")
    limited.run("scancel", job)


# CPUs

def test_jobs_have_cpus_of_their_own_and_cannot_take_more(with_cpus):
    widen = f"taskset -pc 0-{os.cpu_count() - 1} $$ >/dev/null"
    for name in "ab":
        with_cpus.submit(f"{widen}; {SHOW_CPUS} >{name}; {wait_for('never')}", "--mem=50M")
    first, second = (with_cpus.await_file(name).strip() for name in "ab")
    assert first.isdigit() and second.isdigit() and first != second


def test_step_is_kept_to_its_share_and_the_next_job_is_not(with_cpus):
    assert output_of(with_cpus, "nproc") == "1\n"
    assert output_of(with_cpus, "nproc; srun -n1 -c1 --exact --cpu-bind=none nproc; nproc", "-n2") == "2\n1\n2\n"


# Devices

LIST_GPUS = "sh -c 'for gpu in gpu?; do if head -c1 $gpu >/dev/null 2>&1; then printf $gpu; fi; done; echo'"


def test_job_opens_only_its_own_gpus_whatever_ran_before(with_gpus):
    for count, expected in [(1, "gpu0"), (0, ""), (2, "gpu0gpu1"), (1, "gpu0")]:
        assert output_of(with_gpus, LIST_GPUS, *[f"--gres=gpu:{count}"][:count]) == f"{expected}\n"


def test_neighbours_have_different_gpus_and_each_calls_its_own_0(with_gpus):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    for name in "ab":
        with_gpus.submit(f"echo $({LIST_GPUS}) $CUDA_VISIBLE_DEVICES >{name}; {wait_for('never')}", "--gres=gpu:1",
                         "--mem=50M")
    assert {with_gpus.await_file(name) for name in "ab"} == {"gpu0 0\n", "gpu1 0\n"}


def test_step_opens_only_the_gpus_that_it_asked_for(with_gpus):
    script = f"srun --gres=gpu:1 {LIST_GPUS}; srun --gres=none {LIST_GPUS}; srun {LIST_GPUS}"
    assert output_of(with_gpus, script, "--gres=gpu:2") == "gpu0\n\ngpu0gpu1\n"


# Processes

def survivors(cluster):
    pids = cluster.await_file("pids").split()
    assert len(pids) == 2
    return [pid for pid in pids if is_alive(pid)]


def test_no_process_outlives_its_job(either):
    output_of(either, ESCAPE)
    assert survivors(either) == []


def test_no_process_outlives_its_step(either, work):
    (work / "escape").write_text(ESCAPE)
    either.submit(f"srun sh escape; echo >ended; {wait_for('never')}")
    either.await_file("ended")
    assert survivors(either) == []


def test_no_process_outlives_a_cancelled_job(either):
    job = either.submit(f"{ESCAPE}; echo >ready; {wait_for('never')}")
    either.await_file("ready")
    assert len(survivors(either)) == 2
    either.run("scancel", job)
    assert either.finish(job).startswith("CANCELLED")
    assert survivors(either) == []


def test_process_that_keeps_changing_its_id_is_caught(either, work):
    hop = "use POSIX; until (-e q(stop)) { exit if fork; setsid; open my $f, q(>>), q(hops); print $f qq(\\n) }"
    try:
        output_of(either, f"flock lock perl -e '{hop}'; {wait_for('hops')}")
        either.run("flock", "--nonblock", "lock", "true")
    finally:
        (work / "stop").touch()


def test_no_process_or_cgroup_outlives_a_killed_shepherd(limited):
    job = limited.submit(f"{ESCAPE}; echo $$ $PPID $TMPDIR >ready; {wait_for('never')}", "--no-requeue")
    script, shepherd, scratch = limited.await_file("ready").split()
    made = set(cgroup_folders(script).values()) - set(cgroup_folders(shepherd).values())
    assert made
    os.kill(int(shepherd), 9)
    assert limited.finish(job).startswith("NODE_FAIL")
    assert survivors(limited) == []
    poll(lambda: not any(path.exists() for path in [*made, Path(scratch)]), "the cgroups and the scratch folder to go")


def start_script_and_step(cluster):
    job = cluster.submit(f"echo $$ >script; srun sh -c 'echo $$ >task; exec sleep 300' & {wait_for('go')}", "-w", "c1")
    return job, [cluster.await_file(name).strip() for name in ("script", "task")]


def test_suspending_stops_script_and_steps_until_the_job_is_resumed(either, work):
    job, pids = start_script_and_step(either)
    either.run("scontrol", "suspend", job)
    either.await_state(job, "SUSPENDED")
    poll(lambda: is_stopped(pids[1]), "the task to stop")
    poll(lambda: is_stopped(pids[0]), "the script to stop")
    either.run("scontrol", "resume", job)
    poll(lambda: not any(map(is_stopped, pids)), "the processes to go on")
    (work / "go").touch()
    assert either.finish(job) == "COMPLETED|0:0"


def test_suspended_job_can_be_cancelled_and_the_next_runs(either):
    job, pids = start_script_and_step(either)
    either.run("scontrol", "suspend", job)
    poll(lambda: is_stopped(pids[1]), "the task to stop")
    either.run("scancel", job)
    assert either.finish(job).startswith("CANCELLED")
    assert not any(map(is_alive, pids))
    assert output_of(either, "echo ran", "-w", "c1") == "ran\n"


@pytest.mark.parametrize("launcher", ["", "srun"], ids=["script", "step"])
def test_unkillable_process_is_named_and_the_node_returns_when_it_goes(make_cluster, freezer, launcher):
    cluster = make_cluster(extra="UnkillableStepTimeout=1\nKillWait=1")
    job = cluster.submit(f"{launcher} sh -c 'echo $$ >pid; exec sleep 300'", "-w", "c1")
    pid = cluster.await_file("pid").strip()
    poll(lambda: Path(f"/proc/{pid}/comm").read_text() == "sleep\n")
    (freezer / "cgroup.procs").write_text(pid)
    (freezer / "freezer.state").write_text("FROZEN")
    poll(lambda: (freezer / "freezer.state").read_text() == "FROZEN\n")

    cluster.run("scancel", job)
    assert cluster.finish(job).startswith("CANCELLED")
    poll(lambda: f"process {pid} (sleep) of job {job}" in cluster.run("sinfo", "-h", "-n", "c1", "-o", "%E"))
    following = cluster.submit("true", "-w", "c1")
    assert cluster.finish(cluster.submit("true", "-w", "c2")) == "COMPLETED|0:0"
    assert cluster.queue("%T", "-j", following) == ["PENDING"]

    (freezer / "freezer.state").write_text("THAWED")
    assert cluster.finish(following) == "COMPLETED|0:0"
    assert cluster.run("sinfo", "-h", "-n", "c1", "-o", "%T %E") == "idle none"


# What is not enforced

def test_status_names_what_is_not_enforced(make_cluster):
    personal = make_cluster(config=None, owner=ALICE)
    assert personal.node(HOST)["enforced"] == []
    assert re.search("not enforced: memory, cpus, devices$", personal.run("slipway", "status"), re.M)
    output_of(personal, use_memory(60), "--mem=20M")


def test_emulated_nodes_enforce_memory_alone(limited):
    assert limited.node("c1")["enforced"] == ["memory"]
    assert "not enforced: cpus, devices" in limited.run("slipway", "status")
    assert output_of(limited, "nproc") == f"{len(os.sched_getaffinity(0))}\n"
