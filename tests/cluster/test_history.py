"""The history: reports, efficiency, export, purging and privacy."""
import csv
import io
import json
import re
import sqlite3
import subprocess

import pytest

from harness import ALICE, BOB, BUILT, CONFIGS, needs_root, poll, wait_for

OPEN = "AccountingStorageEnforce=none"
LATELY = ("start=now-2hours", "end=now")


def report(cluster, *words):
    return [line.split("|") for line in cluster.run("sreport", "-nP", "-t", "seconds", *words, *LATELY).splitlines()]


def utilization(cluster, field):
    return int(report(cluster, "cluster", "utilization", f"format={field}")[0][0])


def await_second(cluster, job):
    """Reports count whole seconds."""
    poll(lambda: cluster.history("ElapsedRaw", "-j", job) != ["0"], f"job {job} to have run for a second")


def run_a_second(cluster, *options):
    job = cluster.submit(wait_for("end-$SLURM_JOB_ID"), *options)
    await_second(cluster, job)
    (cluster.work / f"end-{job}").touch()
    assert cluster.finish(job) == "COMPLETED|0:0"
    return job


def exported(cluster, *options):
    return [json.loads(line) for line in cluster.run("slipway", "history", "export", *options).splitlines()]


def seff(cluster, job):
    return dict(line.split(": ", 1) for line in cluster.run("seff", job).splitlines() if ": " in line)


def store_of(cluster):
    (cluster.dir / "controller").mkdir(parents=True, exist_ok=True)
    return cluster.dir / "controller/store.db"


def rows_in(cluster, table):
    with sqlite3.connect(store_of(cluster)) as store:
        return store.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture
def with_past(make_cluster):
    """Makes a cluster with a year of finished jobs, which bench/fill_history.cpp describes."""
    def make(jobs, extra=""):
        cluster = make_cluster(extra=extra, start=False)
        subprocess.run([BUILT.parent / "bench/fill-history", store_of(cluster), str(jobs)], check=True)
        cluster.up()
        return cluster
    return make


def test_reports_count_running_jobs_and_earlier_attempts(make_cluster):
    cluster = make_cluster(extra="RequeueDelay=0")
    job = cluster.submit("sleep 600", "-n3", "--gres=gpu:1")
    await_second(cluster, job)
    assert int(report(cluster, "user", "top", "format=used")[0][0]) >= 3

    cluster.run("scontrol", "requeue", job)
    poll(lambda: len(cluster.history("State", "-D", "-j", job)) == 2)
    await_second(cluster, job)
    cluster.run("scancel", job)
    cluster.finish(job)
    cluster.restart("controller")
    seconds = sum(map(int, cluster.history("ElapsedRaw", "-D", "-j", job)))
    assert report(cluster, "user", "top", "-T", "cpu,gres/gpu", "format=tresname,used") == [
        ["cpu", str(3 * seconds)], ["gres/gpu", str(seconds)]]
    assert utilization(cluster, "allocated") == 3 * seconds


def test_sreport_reads_commands_from_its_input(cluster):
    commands = "parsable2\ntime hours\ncluster util format=cluster,idle\nquit\nnosuch\n"
    output = cluster.run("sreport", input=commands)
    assert "Usage reported in CPU Hours" in output and "\nCluster|Idle\n" in output


def test_utilization_tells_down_planned_and_reserved_time(cluster):
    cluster.run("scontrol", "update", "NodeName=c2", "State=drain", "Reason=repair")
    cluster.submit("true", "-w", "c2")
    before = utilization(cluster, "down")
    poll(lambda: utilization(cluster, "down") >= before + 4 and utilization(cluster, "planned") >= 1)
    cluster.run("scontrol", "update", "NodeName=c2", "State=resume")
    down = utilization(cluster, "down")

    cluster.run("scontrol", "create", "reservation", "ReservationName=repair", "StartTime=now", "Duration=10",
                "Nodes=c1", "Users=root", "Flags=maint")
    poll(lambda: utilization(cluster, "planneddown") >= 8)
    cluster.run("scontrol", "delete", "ReservationName=repair")
    [[*parts, reported]] = report(cluster, "cluster", "util", "format=allocated,down,planneddown,idle,planned,reported")
    assert abs(sum(map(int, parts)) - int(reported)) <= 3  # Each is rounded.
    assert int(parts[1]) == down
    [[name, cpus, idle]] = report(cluster, "reservation", "utilization", "format=name,trescount,idle")
    assert (name, cpus) == ("repair", "4") and 0 < int(idle) < 4 * 600


def test_seff_tells_what_was_used_and_what_to_ask_for(cluster):
    job = cluster.submit("perl -e '$x = 1 x (100 << 20); 1 while times < 0.6'; sleep 1",
                         "-c2", "--mem=4G", "--gres=gpu:1")
    cluster.finish(job)
    shown = seff(cluster, job)
    assert (shown["State"], shown["Cores per node"], shown["GPUs"]) == ("COMPLETED (exit code 0)", "2", "1")
    assert 0 < float(shown["CPU Efficiency"].partition("%")[0]) < 100
    used = float(shown["Memory Utilized"].removesuffix(" MB"))
    assert 100 <= used < 400 and shown["Memory Efficiency"].endswith("% of 4.00 GB")
    assert used < int(re.fullmatch(r"--time=00:0\d:00 --mem=(\d+)M", shown["Suggested request"])[1]) < 2 * used

    held = cluster.submit("true", "-H")
    assert cluster.run("seff", held).endswith("Efficiency not available for jobs in the PENDING state.")
    missing = cluster.attempt("seff", "999")
    assert (missing.returncode, missing.stderr) == (2, "Job not found.\n")


def test_seff_sums_up_an_array(cluster):
    array = cluster.submit("exit $((SLURM_ARRAY_TASK_ID == 2))", "--array=1-3")
    cluster.finish(array)
    assert seff(cluster, array)["Array Tasks"] == "3 (2 COMPLETED, 1 FAILED)"
    task = seff(cluster, f"{array}_2")
    assert (task["Array Job ID"], task["State"]) == (f"{array}_2", "FAILED (exit code 1)")
    assert "Array Tasks" not in task and "Suggested request" not in task


def test_export_gives_the_same_jobs_in_each_format(cluster):
    name = 'a "b", é\nc'
    first = run_a_second(cluster, "-J", name, "-n2", "-t5")
    second = cluster.submit("exit 3")
    cluster.finish(second)
    cluster.submit("true", "-H")

    jobs = exported(cluster)
    assert [(job["id"], job["name"], job["state"], job["exit_code"], job["time_limit_s"]) for job in jobs] == [
        (int(first), name, "COMPLETED", 0, 300), (int(second), "wrap", "FAILED", 3, None)]
    table = csv.DictReader(io.StringIO(cluster.run("slipway", "history", "export", "--format=csv")))
    assert list(table) == [{key: "" if value is None else str(value) for key, value in job.items()} for job in jobs]

    trace = cluster.run("slipway", "history", "export", "--format=swf").splitlines()
    records = [line.split() for line in trace if not line.startswith(";")]
    assert "; MaxProcs: 8" in trace and [len(record) for record in records] == [18, 18]
    assert [records[0][field] for field in (1, 3, 7, 8, 10)] == ["0", str(jobs[0]["elapsed_s"]), "2", "300", "1"]
    (cluster.work / "trace.swf").write_text("\n".join(trace))
    assert cluster.run("slipway", "simulate", "trace.swf").startswith("trace.swf: 1 job of 1 user")
    assert "not a format" in cluster.refused("slipway", "history", "export", "--format=xml")


def test_a_history_of_several_pages_comes_whole_and_in_order(with_past):
    cluster = with_past(18_000)
    lines = cluster.run("sacct", "-anP", "-S", "now-400days", "-o", "JobIDRaw,Submit",
                        env={"SLIPWAY_TIMEOUT": "80"}).splitlines()
    assert len(lines) == len(set(lines)) == 2 * 18_000 + 18_000 // 4
    submitted = [line.partition("|")[2] for line in lines if "." not in line]
    assert submitted == sorted(submitted)
    assert cluster.history("JobIDRaw", "-j", "16201_7") == ["16208"]
    assert len(cluster.history("JobIDRaw", "--name=run-5", "-S", "now-400days")) == 10


def test_exports_of_adjoining_periods_have_each_job_once(with_past):
    cluster = with_past(100)
    border = f"uts{exported(cluster)[40]['ended']}"
    assert [job["id"] for job in exported(cluster, "--until", border)] == list(range(1, 41))
    assert [job["id"] for job in exported(cluster, "--since", border)] == list(range(41, 101))


def test_purge_deletes_old_jobs_and_keeps_their_ids_and_use(with_past):
    cluster = with_past(3650)
    year = ("sreport", "-nP", "user", "top", "start=now-400days", "end=now")
    use = cluster.run(*year)
    for age in ("90", "3m", "days", "-1days"):
        assert "is not an age" in cluster.refused("slipway", "history", "purge", f"--older-than={age}")
    assert "no age" in cluster.refused("slipway", "history", "purge")

    # The array's lead is older than that too, but some of its tasks are not.
    assert cluster.run("slipway", "history", "purge", "--older-than=10days") == "purged 3549 jobs"
    assert [job["id"] for job in exported(cluster)] == [3286, *range(3551, 3651)]
    assert cluster.run("slipway", "history", "purge", "--older-than=1s") == "purged 101 jobs"
    assert rows_in(cluster, "steps") == 0
    cluster.restart("controller")
    assert cluster.run(*year) == use
    assert cluster.submit("true") == "3651"


@needs_root
def test_purge_is_for_admins_and_spares_live_jobs(make_cluster):
    cluster = make_cluster(extra="MinJobAge=1")
    requeued = cluster.submit("sleep 600")
    cluster.await_state(requeued, "RUNNING")
    cluster.run("scontrol", "requeuehold", requeued)
    poll(lambda: rows_in(cluster, "past_attempts") == 1)
    done = cluster.submit("true")
    purge = ("slipway", "history", "purge", "--older-than=0s")
    assert "only an admin" in cluster.as_user(ALICE).refused(*purge)
    poll(lambda: cluster.run(*purge) == "purged 1 job")
    assert cluster.history("JobID", "-D", "-j", f"{requeued},{done}") == [requeued, requeued]

    cluster.run("scancel", requeued)
    poll(lambda: cluster.run(*purge) == "purged 1 job")
    assert rows_in(cluster, "past_attempts") == 0


def test_old_jobs_are_purged_by_themselves(with_past):
    cluster = with_past(3650, extra="PurgeJobAfter=100days")
    poll(lambda: rows_in(cluster, "jobs") == 1000)
    assert exported(cluster)[0]["id"] == 2651


@needs_root
def test_private_data_hides_the_jobs_and_use_of_others(make_cluster):
    cluster = make_cluster(extra=f"{OPEN}\nPrivateData=jobs,usage")
    alice, bob = cluster.as_user(ALICE), cluster.as_user(BOB)
    job = alice.submit("srun sleep 600", "-A", "physics")
    poll(lambda: alice.queue("%i", "-s") == [f"{job}.0", f"{job}.batch"])
    done = run_a_second(alice, "-A", "physics")
    own = run_a_second(bob, "-A", "chem")

    assert bob.queue("%i", "-t", "all") == bob.history("JobID") == [own]
    assert bob.queue("%i", "-s") == bob.history("JobID", "-j", f"{job},{done}") == []
    assert [entry["id"] for entry in exported(bob)] == [int(own)]
    for words in (("scontrol", "show", "job", job), ("scontrol", "show", "step", f"{job}.0"), ("seff", done),
                  ("scontrol", "write", "batch_script", job, "-"), ("sstat", "-j", job), ("slipway", "logs", job),
                  ("scancel", job)):
        result = bob.attempt(*words)
        assert result.stderr + result.stdout and ALICE not in result.stdout + result.stderr, words
        assert f"{job}.0 " not in result.stdout, words
    assert report(bob, "cluster", "account", "format=account,login") == [["chem", BOB]]
    assert len(cluster.history("JobID")) == 3 and len(report(cluster, "user", "top")) == 2

    # Those who await their own jobs are still answered.
    assert bob.run("srun", "echo", "hello") == "hello"
    bob.submit("true", "--wait")

    cluster.run("sacctmgr", "-i", "add", "account", "physics")
    cluster.run("sacctmgr", "-i", "add", "user", BOB, "account=physics")
    cluster.run("sacctmgr", "-i", "add", "coordinator", "account=physics", f"names={BOB}")
    assert bob.history("JobID", "-j", job) == bob.queue("%i", "-j", job) == [job]
    assert ["physics", ALICE] in report(bob, "cluster", "account", "format=account,login")


def test_a_store_of_the_first_format_opens_whole(make_cluster):
    """It has jobs 1 to 5: a requeued one with a step, an array of two, a failed one and a held one."""
    cluster = make_cluster(start=False)
    with sqlite3.connect(store_of(cluster)) as store:
        store.executescript((CONFIGS / "store-format-1.sql").read_text())
    store.close()
    cluster.up()
    past = ("-S", "2020-01-01")
    assert cluster.history("JobID,State", "-D", "--name=twice", *past) == ["1|REQUEUED", "1|COMPLETED"]
    assert cluster.run("sacct", "-nP", "-j", "1.0,2_1", "-o", "JobID").split() == ["2_1", "2_1.batch", "1.0"]
    assert cluster.history("AllocTRES", "-j", "4") == ["billing=2,cpu=2,mem=3600M,node=1"]
    seconds = sum(map(int, cluster.history("CPUTimeRAW", "-D", *past)))
    top = cluster.run("sreport", "-nP", "-t", "seconds", "user", "top", "format=used", "start=2020-01-01", "end=now")
    assert int(top) == seconds > 0
    assert cluster.queue("%i %r") == ["5 JobHeldUser"]
    assert cluster.submit("true") == "6"
