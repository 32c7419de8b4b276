"""A full disk gives a clear refusal, loses nothing, and needs no help once there is room again."""
import pytest

from harness import PATIENCE, poll, wait_for

CONFIG = "NodeName=n[1-2] CPUs=2 RealMemory=2000\nPartitionName=normal Nodes=ALL Default=YES\nRequeueDelay=0\n"


@pytest.fixture
def make_host(network, folder):
    """One machine with two emulated nodes, and that part of its folder on a small disk."""
    def make(disk, megabytes=16):
        (folder / "site.conf").write_text(CONFIG)
        host = network.host("head", disk, megabytes)
        host.lead("--config", folder / "site.conf", "--emulate")
        return host
    return make


def reason_of(host, node):
    return host.node(node)["reason"] or ""


@pytest.mark.parametrize("disk", ["controller", "."], ids=["store", "everything"])
def test_submissions_are_refused_while_the_queue_can_be_seen_and_cancelled(make_host, disk):
    host = make_host(disk)
    running = host.submit(f"echo >started; {wait_for('go')}; exit 7")
    held, unwanted = (host.submit("true", "--hold") for _ in range(2))
    host.await_file("started")
    host.fill_disk()

    for command in ["sbatch", "--wrap=true"], ["srun", "true"], ["qsub", "-b", "y", "true"]:
        assert "takes no new jobs, since the disk under" in host.refused(*command)
    host.run("scancel", unwanted)
    assert host.queue("%i %T", "-Si") == [f"{running} RUNNING", f"{held} PENDING"]
    assert "0.0 MiB free" in host.attempt("slipway", "doctor").stdout
    (host.work / "go").touch()
    assert host.finish(running) == "FAILED|7:0"

    host.free_disk()
    host.run("scontrol", "release", held)
    assert host.finish(held) == "COMPLETED|0:0"
    assert int(host.submit("true")) == int(unwanted) + 1


def test_commits_that_find_no_room_wait_for_it(make_host):
    host = make_host("controller", megabytes=6)
    job = host.submit("echo $SLURM_ARRAY_TASK_ID >>ran", "--array=1-200%1", "--hold", "-o/dev/null")
    controller = host.pid("controller")
    host.fill_disk()
    host.run("scontrol", "release", job)
    poll(lambda: "can record nothing" in (host.dir / "log/controller.log").read_text(), "the log to run out of room")

    for command in ["sbatch", "--wrap=true"], ["scontrol", "hold", job], ["slipway", "why", job]:
        result = host.attempt(*command)
        assert result.returncode != 0 and "can record nothing, since the disk under" in result.stdout + result.stderr
    assert "is full" in host.attempt("slipway", "doctor").stdout
    assert "PENDING" in host.queue("%T") and "COMPLETED" in host.history("State")

    host.free_disk()
    assert host.finish(job).split() == ["COMPLETED|0:0"] * 200
    assert (host.work / "ran").read_text().split() == [str(task) for task in range(1, 201)]
    assert host.pid("controller") == controller


def test_daemons_start_again_on_a_full_disk(make_host):
    host = make_host(".")
    job = host.submit(f"echo >started; {wait_for('go')}", "-wn1")
    host.await_file("started")
    host.fill_disk()
    host.run("sh", "-c", 'kill -9 $(cat "$0"/run/*.pid)', host.dir)
    host.up()
    assert host.queue("%T") == ["RUNNING"]
    host.free_disk()
    (host.work / "go").touch()
    assert host.finish(job) == "COMPLETED|0:0"


def test_up_names_a_disk_too_full_for_any_log(network):
    host = network.host("head", ".")
    host.run("mkdir", host.dir / "run")
    host.fill_disk()
    assert "No space left on device" in host.refused("slipway", "up", timeout=PATIENCE)


@pytest.mark.parametrize("has_idle_shepherd", [False, True], ids=["new shepherd", "idle shepherd"])
def test_node_with_a_full_spool_gives_jobs_back_and_returns_by_itself(make_host, has_idle_shepherd):
    host = make_host("agents/n1/spool")
    if has_idle_shepherd:
        host.finish(host.submit("true", "-wn1"))
    host.fill_disk()

    bound = host.submit("echo once >>ran", "-wn1", "--no-requeue")
    poll(lambda: "No space left on device" in reason_of(host, "n1"), "the node to be drained")
    assert f"cannot write to the spool {host.dir}/agents/n1/spool" in reason_of(host, "n1")
    host.await_state(bound, "PENDING")
    assert host.finish(host.submit("true", "--array=1-6")).split() == ["COMPLETED|0:0"] * 6

    host.free_disk()
    assert host.finish(bound) == "COMPLETED|0:0"
    assert (host.work / "ran").read_text() == "once\n"
    assert host.node("n1")["state"] == "up"


def test_running_job_keeps_its_exit_on_a_full_spool_without_its_agent(make_host):
    host = make_host("agents/n1/spool")
    job = host.submit(f"echo >started; {wait_for('go')}; exit 7", "-wn1")
    host.await_file("started")
    host.fill_disk()
    host.kill("agent-n1")
    (host.work / "go").touch()
    host.up()
    assert host.finish(job) == "FAILED|7:0"
