"""What was acknowledged stays true, whichever daemon is killed and whenever."""
import os
import shutil
import signal
import sqlite3
from collections import Counter

import pytest

from harness import PATIENCE, is_alive, poll, wait_for

DAEMONS = ["controller", "login", "agent-c1"]


def start_waiting_job(cluster, *options, then="exit 7"):
    """A job on c1 that notes each start of its own, and goes on when the file 'go' appears."""
    job = cluster.submit(f"echo $$ >>starts; {wait_for('go')}; {then}", "-w", "c1", *options)
    return job, int(cluster.await_file("starts"))


def test_controller_killed_after_bursts_loses_no_job_and_reuses_no_id(cluster):
    acknowledged = {}
    for burst in range(4):
        names = [f"job-{burst}-{number}" for number in range(100)]
        script = 'echo "$(sbatch --parsable -H -J "$0" --wrap true) $0"'
        lines = cluster.run("xargs", "-P8", "-n1", "sh", "-c", script, input="\n".join(names)).splitlines()
        cluster.restart("controller")
        acknowledged.update(line.split() for line in lines)

    assert len(acknowledged) == 400
    assert dict(line.split() for line in cluster.queue("%i %j")) == acknowledged
    assert sorted(cluster.history("JobID", "-j", ",".join(acknowledged))) == sorted(acknowledged)


def test_ids_of_finished_jobs_are_not_reused(make_cluster):
    cluster = make_cluster(extra="MinJobAge=1")
    array = cluster.submit("true", "--array=1-5")
    cluster.finish(array)
    used = cluster.history("JobIDRaw")
    poll(lambda: not cluster.queue("%i", "-t", "all"), "the jobs to leave the queue")
    cluster.restart("controller")
    assert int(cluster.submit("true")) > max(map(int, used))


@pytest.mark.parametrize("daemon", DAEMONS)
def test_each_submission_runs_once_while_a_daemon_keeps_dying(cluster, daemon):
    loop = """n=0
              until [ -e stop ]; do
                  n=$((n + 1))
                  id=$(sbatch --parsable -o /dev/null -J "$0-$n" --wrap "echo $0-$n >>ran") || exit
                  echo "$id|$0-$n" >>acknowledged
              done"""
    acknowledged = cluster.work / "acknowledged"
    acknowledged.touch()
    submitters = [cluster.start("sh", "-c", loop, name) for name in "abcd"]
    for _ in range(8):
        enough = acknowledged.read_text().count("\n") + 15
        poll(lambda: acknowledged.read_text().count("\n") >= enough, "more submissions")
        cluster.restart(daemon)
    (cluster.work / "stop").touch()
    assert [(submitter.communicate()[1], submitter.returncode) for submitter in submitters] == [("", 0)] * 4
    poll(lambda: not cluster.queue("%i"), "the queue to drain")

    expected = acknowledged.read_text().splitlines()
    assert sorted(cluster.history("JobID,JobName,State")) == sorted(f"{line}|COMPLETED" for line in expected)
    assert Counter((cluster.work / "ran").read_text().split()) == {line.split("|")[1]: 1 for line in expected}


def test_each_array_task_runs_once_while_the_daemons_keep_dying(cluster):
    job = cluster.submit("echo $SLURM_ARRAY_TASK_ID >>ran", "--array=1-1200", "-o", "/dev/null")
    ran = cluster.work / "ran"
    ran.touch()
    for turn, daemon in enumerate(["controller", "agent-c1", "agent-c2"] * 3, 1):
        poll(lambda: ran.read_text().count("\n") >= turn * 100, "more tasks to run")
        cluster.restart(daemon)

    assert cluster.finish(job).split() == ["COMPLETED|0:0"] * 1200
    assert sorted(map(int, ran.read_text().split())) == list(range(1, 1201))


@pytest.mark.parametrize("daemon", DAEMONS)
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
def test_job_runs_on_across_a_restart(cluster, daemon, number):
    job, pid = start_waiting_job(cluster)
    cluster.kill(daemon, number)
    cluster.up()
    assert is_alive(pid)
    assert cluster.queue("%T %N", "-j", job) == ["RUNNING c1"]

    (cluster.work / "go").touch()
    assert cluster.finish(job) == "FAILED|7:0"
    assert cluster.await_file("starts") == f"{pid}\n"


@pytest.mark.parametrize("daemons", [["controller"], ["agent-c1"], DAEMONS], ids="+".join)
def test_exit_during_an_outage_is_recorded_afterwards(cluster, daemons):
    job, pid = start_waiting_job(cluster)
    follower = cluster.submit("echo followed", f"--dependency=afternotok:{job}")
    for daemon in daemons:
        cluster.kill(daemon)
    (cluster.work / "go").touch()
    poll(lambda: not is_alive(pid), "the script to exit")

    cluster.up()
    assert cluster.finish(job) == "FAILED|7:0"
    assert cluster.finish(follower) == "COMPLETED|0:0"
    assert cluster.await_file("starts") == f"{pid}\n"


def test_cancel_reaches_a_job_whose_agent_was_away(cluster):
    job, pid = start_waiting_job(cluster)
    cluster.kill("agent-c1")
    cluster.run("scancel", job)
    assert cluster.queue("%T", "-j", job) == ["COMPLETING"]

    cluster.up()
    assert cluster.finish(job).startswith("CANCELLED")
    assert not is_alive(pid)


def test_node_without_its_agent_keeps_its_jobs_and_gets_no_more(cluster):
    running, _ = start_waiting_job(cluster)
    cluster.kill("agent-c1")
    poll(lambda: cluster.node("c1")["state"] == "unreachable")
    waiting = cluster.submit("true", "-w", "c1")
    assert cluster.queue("%i %T", "-S", "i") == [f"{running} RUNNING", f"{waiting} PENDING"]

    cluster.up()
    assert cluster.finish(waiting) == "COMPLETED|0:0"


def test_node_timeout_requeues_the_job_and_the_stale_attempt_is_ended(make_cluster):
    cluster = make_cluster(extra="SlurmdTimeout=3\nRequeueDelay=0")
    job = cluster.submit(f'echo $$ >"attempt${{SLURM_RESTART_COUNT:-0}}"; {wait_for("go")}')
    stale = int(cluster.await_file("attempt0"))
    node = cluster.show(job)["BatchHost"]
    cluster.kill(f"agent-{node}")
    cluster.await_file("attempt1")
    assert cluster.node(node)["state"] == "down"

    cluster.up()
    poll(lambda: not is_alive(stale), "the stale attempt to end")
    (cluster.work / "go").touch()
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert cluster.history("State", "-D", "-j", job) == ["NODE_FAIL", "COMPLETED"]
    assert cluster.node(node)["state"] == "up"


def test_killed_shepherd_fails_its_job_and_leaves_no_process(cluster):
    job = cluster.submit(f"echo $$ $PPID >pids; {wait_for('never')}", "--no-requeue")
    script, shepherd = map(int, cluster.await_file("pids").split())
    os.kill(shepherd, signal.SIGKILL)
    assert cluster.finish(job).startswith("NODE_FAIL")
    poll(lambda: not is_alive(script), "the script to end")
    assert "shepherd" in cluster.show(job)["SystemComment"]


def test_job_is_requeued_when_its_node_loses_its_spool(make_cluster):
    cluster = make_cluster(extra="RequeueDelay=0")
    job = cluster.submit(f'[ "$SLURM_RESTART_COUNT" ] && exit 0; echo $PPID >shepherd; {wait_for("never")}', "-w", "c1")
    shepherd = int(cluster.await_file("shepherd"))
    cluster.kill("agent-c1")
    os.kill(shepherd, signal.SIGTERM)
    poll(lambda: not is_alive(shepherd), "the shepherd to end")
    shutil.rmtree(cluster.dir / "agents/c1/spool")

    cluster.up()
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert cluster.history("State", "-D", "-j", job) == ["NODE_FAIL", "COMPLETED"]


def test_sbatch_wait_outlasts_the_daemons(cluster):
    waiter = cluster.start("sbatch", "--wait", "-w", "c1", "--wrap", f"echo >started; {wait_for('go')}; exit 7")
    cluster.await_file("started")
    for daemon in DAEMONS:
        cluster.restart(daemon)
    (cluster.work / "go").touch()
    assert waiter.wait(PATIENCE) == 7


def test_holds_dependencies_drains_and_scripts_are_kept(cluster):
    held = cluster.submit("echo $WORD", "--hold", env={"WORD": "kept"})
    follower = cluster.submit("true", f"--dependency=afterok:{held}", "--array=1-4%2")
    cluster.submit("true", "--begin=now+1hour")
    cluster.run("scontrol", "update", "NodeName=c2", "State=DRAIN", "Reason=repair")
    cluster.run("scontrol", "update", "PartitionName=normal", "MaxTime=2:00:00")

    def picture():
        return cluster.run("scontrol", "show", "job"), cluster.run("sinfo", "-N", "-o", "%N %T %E %l")

    before = picture()
    cluster.restart("controller")
    poll(lambda: all(node["connected"] for node in cluster.status()["nodes"]))
    assert picture() == before

    cluster.run("scontrol", "release", held)
    assert cluster.finish(follower).split() == ["COMPLETED|0:0"] * 4
    assert cluster.output(held) == "kept\n"


@pytest.mark.parametrize("command", ["squeue", "sinfo", "sacct", "scontrol show job", "slipway status"])
@pytest.mark.parametrize("daemon", ["controller", "login"])
def test_status_command_fails_rather_than_print_an_empty_queue(cluster, daemon, command):
    cluster.submit("true", "--hold")
    cluster.kill(daemon)
    result = cluster.attempt(*command.split(), env={"SLIPWAY_TIMEOUT": "0"})
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr


def test_submission_to_a_frozen_controller_is_reported_as_uncertain(cluster):
    os.kill(cluster.pid("controller"), signal.SIGSTOP)
    try:
        complaint = cluster.refused("sbatch", "-H", "--wrap", "true", env={"SLIPWAY_TIMEOUT": "0"})
    finally:
        os.kill(cluster.pid("controller"), signal.SIGCONT)
    assert "may have carried out" in complaint
    assert poll(lambda: cluster.queue("%i")) == ["1"]


def test_status_command_waits_for_a_restart(cluster):
    job = cluster.submit("true", "--hold")
    cluster.kill("controller")
    squeue = cluster.start("squeue", "-h", "-o", "%i", env={"SLIPWAY_TIMEOUT": "90"})
    cluster.up()
    assert squeue.communicate() == (f"{job}\n", "")


def test_submission_that_was_refused_in_an_outage_never_appears(cluster):
    cluster.kill("controller")
    cluster.refused("squeue", env={"SLIPWAY_TIMEOUT": "0"})
    assert "Unable to contact" in cluster.refused("sbatch", "-H", "--wrap", "true", env={"SLIPWAY_TIMEOUT": "0"})
    cluster.up()
    assert cluster.queue("%i") == []


def run_sql(store, script):
    connection = sqlite3.connect(store)
    connection.executescript(script)
    connection.close()


def test_failed_commit_is_not_acknowledged_and_the_retry_is_carried_out_once(cluster):
    store = cluster.dir / "controller/store.db"
    run_sql(store, "CREATE TRIGGER refuse BEFORE INSERT ON jobs BEGIN SELECT RAISE(FAIL, 'no room'); END")
    sbatch = cluster.start("sbatch", "--parsable", "--wrap", "echo once >>ran")
    poll(lambda: "loading the store again" in (cluster.dir / "log/controller.log").read_text())
    assert sbatch.poll() is None
    assert not (cluster.work / "ran").exists()

    run_sql(store, "DROP TRIGGER refuse")
    assert sbatch.communicate() == ("1\n", "")
    assert cluster.finish("1") == "COMPLETED|0:0"
    assert cluster.history("JobID") == ["1"]
    assert cluster.await_file("ran") == "once\n"


def replace_with_text(store):
    store.write_text("This is no database.\n" * 500)


def replace_with_foreign_database(store):
    store.unlink()
    run_sql(store, "CREATE TABLE recipes (name TEXT); INSERT INTO recipes VALUES ('soup')")


def cut_short(store):
    os.truncate(store, store.stat().st_size // 2)


def date_from_the_future(store):
    run_sql(store, "PRAGMA user_version = 999")


def spoil_a_record(store):
    run_sql(store, "UPDATE jobs SET record = x'ffffffff'")


def empty(store):
    os.truncate(store, 0)


@pytest.mark.parametrize("damage", [replace_with_text, replace_with_foreign_database, cut_short, date_from_the_future,
                                    spoil_a_record, empty])
def test_unusable_store_is_refused_and_left_as_it_is(cluster, folder, damage):
    job = cluster.submit("true", "--hold")
    for daemon in ["controller", "login", "agent-c1", "agent-c2"]:
        cluster.kill(daemon, signal.SIGTERM)
    store = cluster.dir / "controller/store.db"
    run_sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copy(store, folder / "backup.db")
    damage(store)
    damaged = store.read_bytes()

    assert str(store) in cluster.refused("slipway", "up", timeout=30)
    assert store.read_bytes() == damaged

    shutil.copy(folder / "backup.db", store)
    cluster.up()
    assert cluster.queue("%i") == [job]
