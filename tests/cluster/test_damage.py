"""Damage to the store or the spool is reported with its remedy, and never leads to a fresh start or a second run."""
import contextlib
import os
import shutil
import signal
import sqlite3

import pytest

from harness import PATIENCE, is_alive, poll, wait_for

PAGE = 4096
REMEDY = "slipway restore FILE"


@pytest.fixture
def store(cluster):
    return cluster.dir / "controller/store.db"


def log_of(store):
    return store.with_name("store.db-wal")


def controller_log(cluster):
    return (cluster.dir / "log/controller.log").read_text()


def sql(store, statement):
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def overwrite(path, offset, content):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


def overwrite_root_page(store, name, byte):
    (page,), = sql(store, f"SELECT rootpage FROM sqlite_schema WHERE name = '{name}'")
    overwrite(store, (page - 1) * PAGE, byte * PAGE)


def files_of(store):
    """SQLite makes an empty log whenever it looks at a store."""
    return {path.name: path.read_bytes() for path in (store, log_of(store)) if path.exists() and path.stat().st_size}


def zeroed_page(store):
    overwrite_root_page(store, "jobs", b"\0")


def overwritten_page(store):
    overwrite_root_page(store, "configs", b"\xa5")


def zeroed_header(store):
    sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    overwrite(store, 0, bytes(100))


def truncated_file(store):
    sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    os.truncate(store, 3 * PAGE + 100)


def emptied_file(store):
    os.truncate(store, 0)


def missing_file(store):
    store.unlink()


def missing_folder(store):
    shutil.rmtree(store.parent)


def undecodable_record(store):
    sql(store, "UPDATE nodes SET record = x'0aff'")


def missing_log(store):
    log_of(store).unlink()


def log_with_a_zeroed_tail(store):
    size = log_of(store).stat().st_size
    overwrite(log_of(store), size - 20 * PAGE, bytes(20 * PAGE))


def log_with_a_spoilt_middle(store):
    overwrite(log_of(store), log_of(store).stat().st_size * 3 // 4, b"\xa5" * 64)


def log_with_a_spoilt_header(store):
    overwrite(log_of(store), 0, b"\xa5" * 32)


@pytest.mark.parametrize("damage", [zeroed_page, overwritten_page, zeroed_header, truncated_file, emptied_file,
                                    missing_file, missing_folder, undecodable_record, missing_log,
                                    log_with_a_zeroed_tail, log_with_a_spoilt_middle, log_with_a_spoilt_header])
def test_damaged_store_is_refused_as_it_is_and_its_remedy_works(cluster, store, folder, damage):
    kept = cluster.submit("true", "--hold")
    cluster.run("slipway", "backup", folder / "backup.db")
    later = [cluster.submit("true", "--hold") for _ in range(5)]
    cluster.kill("controller")
    damage(store)
    found = files_of(store)

    for _ in range(2):
        complaint = cluster.refused("slipway", "up")
        assert str(store) in complaint and REMEDY in complaint
        assert files_of(store) == found

    cluster.run("slipway", "restore", folder / "backup.db")
    cluster.up()
    assert cluster.queue("%i") == [kept]
    assert int(cluster.submit("true")) > int(later[-1])


def test_what_is_left_after_a_lost_log_can_be_used_and_repeats_no_job(cluster, store):
    job = cluster.submit("echo once >>ran", "--begin=now+1hour")
    cluster.kill("controller", signal.SIGTERM)
    cluster.up()
    cluster.run("scontrol", "update", f"JobId={job}", "StartTime=now")
    cluster.finish(job)
    lost = cluster.submit("true", "--hold")
    cluster.kill("controller")
    missing_log(store)

    assert f"'slipway restore {store}' goes on from what is left" in cluster.refused("slipway", "up")
    assert "they may have run" in cluster.run("slipway", "restore", store)
    cluster.up()
    assert cluster.queue("%i %r") == [f"{job} JobHeldAdmin"]
    assert int(cluster.submit("true")) > int(lost)


def test_older_copy_that_is_put_back_by_hand_is_refused(cluster, store, folder):
    cluster.run("slipway", "backup", folder / "backup.db")
    cluster.submit("true", "--hold")
    cluster.kill("controller", signal.SIGTERM)
    shutil.copy(folder / "backup.db", store)
    assert "older copy" in cluster.refused("slipway", "up")


def test_store_with_damaged_history_takes_no_new_jobs_and_shows_the_old(cluster, store):
    job = cluster.submit("true", "--hold")
    cluster.kill("controller", signal.SIGTERM)
    overwrite_root_page(store, "spans", b"\0")
    cluster.up()
    assert REMEDY in controller_log(cluster)
    assert f"{store} is damaged" in cluster.refused("sbatch", "--wrap=true")
    assert "is damaged" in cluster.refused("sreport", "cluster", "utilization")
    assert cluster.queue("%i") == [job]


def test_store_that_is_removed_while_in_use_acknowledges_nothing_more(cluster, store):
    job = cluster.submit("true", "--hold")
    store.unlink()
    first = cluster.start("sbatch", "--wrap=true")
    poll(lambda: REMEDY in controller_log(cluster), "the controller to notice")
    assert "has been removed" in cluster.refused("sbatch", "--wrap=true")
    assert cluster.queue("%i") == [job]
    first.kill()
    assert first.communicate()[0] == "" and not store.exists()


@pytest.mark.parametrize("part", ["script", "environment"])
def test_job_whose_script_or_environment_is_damaged_fails_without_running(cluster, store, part):
    mark = "Z" * 3 * PAGE
    script, env = (f"touch ran # {mark}", {}) if part == "script" else ("touch ran", {"WORD": mark})
    spoilt = cluster.run("sbatch", "--parsable", "--hold", input=f"#!/bin/sh\n{script}\n", env=env)
    sound = cluster.submit("true", "--hold")
    cluster.kill("controller", signal.SIGTERM)
    overwrite(store, store.read_bytes().index(b"Z" * 1000), b"Y")
    cluster.up()

    cluster.run("scontrol", "release", f"{spoilt},{sound}")
    assert [cluster.finish(job).partition("|")[0] for job in (spoilt, sound)] == ["FAILED", "COMPLETED"]
    assert not (cluster.work / "ran").exists()
    assert f"job {spoilt} cannot start" in controller_log(cluster) and REMEDY in controller_log(cluster)


# The spool

def zeroed_record(record):
    overwrite(record, 0, bytes(record.stat().st_size))


def record_with_a_flipped_bit(record):
    """In the job's id, so that it still decodes."""
    overwrite(record, 9, bytes([record.read_bytes()[9] ^ 4]))


def emptied_record(record):
    os.truncate(record, 0)


def missing_record(record):
    record.unlink()


def start_job(cluster):
    job = cluster.submit(f"echo $PPID >>starts; {wait_for('go')}; exit 7", "-wc1", "--no-requeue")
    return job, int(cluster.await_file("starts"))


@pytest.mark.parametrize("damage", [zeroed_record, record_with_a_flipped_bit, emptied_record, missing_record])
def test_job_whose_only_record_is_damaged_is_lost_with_its_node_and_not_run_again(cluster, damage):
    job, shepherd = start_job(cluster)
    cluster.kill("agent-c1")
    (cluster.work / "go").touch()
    poll(lambda: not is_alive(shepherd), "the shepherd to end")
    record, = cluster.dir.glob("agents/c1/spool/*/record")
    damage(record)

    cluster.up()
    assert cluster.finish(job).startswith("NODE_FAIL")
    assert (cluster.work / "starts").read_text() == f"{shepherd}\n"
    assert f"{record} is damaged" in (cluster.dir / "log/agent-c1.log").read_text()
    assert cluster.finish(cluster.submit("true", "-wc1")) == "COMPLETED|0:0"


def test_shepherd_that_lives_speaks_for_its_damaged_record(cluster):
    job, shepherd = start_job(cluster)
    cluster.kill("agent-c1")
    zeroed_record(*cluster.dir.glob("agents/c1/spool/*/record"))
    cluster.up()
    (cluster.work / "go").touch()
    assert cluster.finish(job) == "FAILED|7:0"
    assert (cluster.work / "starts").read_text() == f"{shepherd}\n"


def stall_idle_shepherd_over_a_start(cluster):
    cluster.finish(cluster.submit("echo $PPID >idle", "-wc1"))
    idle = int(cluster.await_file("idle"))
    os.kill(idle, signal.SIGSTOP)
    job = cluster.submit("echo once >>ran", "-wc1", "--no-requeue")
    cluster.await_state(job, "RUNNING")
    # This answer comes over the same connection as the start, and after it.
    cluster.attempt("sstat", "-a", job)
    return job, idle


def test_start_that_a_stalled_shepherd_has_not_read_is_not_carried_out_twice(cluster):
    job, idle = stall_idle_shepherd_over_a_start(cluster)
    try:
        cluster.restart("agent-c1")
        assert cluster.finish(job) == "COMPLETED|0:0"
        poll(lambda: not is_alive(idle), "the stalled shepherd to be ended", PATIENCE / 3)
    finally:
        if is_alive(idle):
            os.kill(idle, signal.SIGCONT)
    assert (cluster.work / "ran").read_text() == "once\n"


def test_job_whose_shepherd_dies_before_it_begins_runs_all_the_same(make_cluster):
    cluster = make_cluster(extra="RequeueDelay=0")
    job, idle = stall_idle_shepherd_over_a_start(cluster)
    os.kill(idle, signal.SIGKILL)
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert (cluster.work / "ran").read_text() == "once\n"


def test_node_that_cannot_start_shepherds_is_drained_and_fails_no_job(make_cluster, folder):
    cluster = make_cluster(extra="RequeueDelay=0")
    cluster.kill("agent-c1")
    (folder / "bin").mkdir()
    shutil.copy(cluster.bin / "slipwayd", folder / "bin")
    cluster.start(folder / "bin/slipwayd", "agent", "--name=c1", "--dir", cluster.dir)
    job = cluster.submit("true", "-wc1")
    assert "slipway-shepherd" in poll(lambda: cluster.node("c1")["reason"], "the node to be drained")
    cluster.await_state(job, "PENDING")
