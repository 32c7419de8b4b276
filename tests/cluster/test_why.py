"""slipway why: the words for each cause, and that the commands which it suggests do what it says."""
import json
import os
import pty

import pytest

from harness import ALICE, BOB, needs_root, poll

NODES = "NodeName=c[1-2] CPUs=4 RealMemory=8000\n"
FOREVER = "sleep 1000"


def why(cluster, job):
    return cluster.run("slipway", "why", job)


def facts(cluster, job):
    return json.loads(cluster.run("slipway", "why", "--json", job))


def obstacles(cluster, job):
    return {group["nodes"]: group["text"] for group in facts(cluster, job)["nodes"]}


def occupy(cluster, *options):
    job = cluster.submit(FOREVER, *options)
    cluster.await_state(job, "RUNNING")
    return job


def follow(cluster, advice):
    cluster.run("sh", "-c", advice["command"])


def test_a_blocked_job_is_told_of_nodes_rivals_its_start_and_a_way_round(cluster):
    first = occupy(cluster, "-w", "c1", "-n4", "-t", "30")
    wide = cluster.submit(FOREVER, "-N2", "-n8", "-t", "20", "-J", "wide")
    job = cluster.submit(FOREVER, "-c4", "-t", "60", "-J", "long")

    text = why(cluster, job)
    assert text.startswith(f"Job {job} (long) is waiting behind other jobs.\n"
                           "It asks for 1 node, 4 CPUs and 7200M of memory, for up to 1 hour.")
    assert "c1  busy: it needs 4 CPUs on a node, and none is free" in text
    assert f"c2  free now, but promised to job {wide} from" in text
    assert f"1 job ahead of it\n  {wide}  root's wide" in text

    told = facts(cluster, job)
    began = int(cluster.run("squeue", "-h", "-j", first, "-o", "%S", env={"SLURM_TIME_FORMAT": "%s"}))
    assert told["ahead"][0]["expected_start"] == pytest.approx(began + 30 * 60, abs=60)
    assert told["expected_start"] == pytest.approx(began + 50 * 60, abs=120)
    [shorter] = told["alternatives"]
    assert (shorter["change"], shorter["value"]) == ("time_limit", pytest.approx(27 * 60, abs=60))
    follow(cluster, shorter)
    cluster.await_state(job, "RUNNING")


@pytest.mark.parametrize("wanted, change, value", [
    (["-N1", "-n4"], "tasks", 2),
    (["-c3"], "cpus_per_task", 2),
    (["--mem=12000"], "memory", 8000),
    (["--gres=gpu:2"], "gpus", 1),
    (["-N1", "--gpus=2"], "gpus", 1),
    (["--gpus-per-task=2", "-n1"], "gpus", 1),
    (["-N2", "-c2"], "nodes", 1),
    (["-a", "1-3", "-c3"], "cpus_per_task", 2),
])
def test_each_smaller_request_starts_the_job(cluster, wanted, change, value):
    occupy(cluster, "-w", "c1", "-c2", "--mem=8000", "--gres=gpu:1")
    occupy(cluster, "-w", "c2", "-c3", "--mem=8000", "--gres=gpu:1")
    job = cluster.submit(FOREVER, *wanted)
    [alternative] = [each for each in facts(cluster, job)["alternatives"] if each["change"] == change]
    assert alternative["value"] == value
    follow(cluster, alternative)
    poll(lambda: "RUNNING" in cluster.queue("%T", "-j", job))


def test_a_default_memory_can_be_lowered_too(make_cluster):
    cluster = make_cluster(config=NODES + "PartitionName=normal Nodes=c1 Default=YES DefMemPerCPU=2000")
    occupy(cluster, "--mem=5000")
    job = cluster.submit(FOREVER, "-c2")
    advice = facts(cluster, job)["alternatives"][-1]
    assert advice["command"] == f"scontrol update JobId={job} MinMemoryCPU=1500"
    follow(cluster, advice)
    cluster.await_state(job, "RUNNING")


@needs_root
def test_only_partitions_that_would_take_the_job_are_suggested(make_cluster):
    cluster = make_cluster(config=NODES + "PartitionName=normal Nodes=ALL Default=YES\nPartitionName=one Nodes=c1\n"
                           "PartitionName=staff Nodes=c2 AllowGroups=root\nPartitionName=brief Nodes=c2 MaxTime=5")
    occupy(cluster, "-w", "c1", "--exclusive")
    alice = cluster.as_user(ALICE)
    job = alice.submit(FOREVER, "-p", "one", "-t", "10")
    [alternative] = facts(alice, job)["alternatives"]
    assert alternative["value"] == "normal"
    follow(alice, alternative)
    cluster.await_state(job, "RUNNING")


def test_each_kind_of_node_has_its_reason(make_cluster):
    cluster = make_cluster(config="NodeName=a[1-5] CPUs=4 RealMemory=8000 Gres=gpu:2 Features=fast\n"
                                  "NodeName=small CPUs=4 RealMemory=8000 Features=fast\n"
                                  "NodeName=slow CPUs=4 RealMemory=8000 Gres=gpu:2\n"
                                  "PartitionName=all Nodes=ALL Default=YES\n")
    cluster.run("scontrol", "update", "NodeName=a1", "State=DRAIN", "Reason=bad fan")
    occupy(cluster, "-w", "a3", "--gres=gpu:1")
    occupy(cluster, "-w", "a4", "--gres=gpu:2")
    job = cluster.submit(FOREVER, "-N2", "-C", "fast", "--gres=gpu:2", "-x", "a2")
    assert obstacles(cluster, job) == {
        "a1": "out of service: bad fan",
        "a2": "ruled out by its --nodelist or --exclude",
        "a[3-4]": "busy: it needs 2 GPUs on a node, and at most 1 is free",
        "a5": "has room for a part of it",
        "small": "too small: it needs 2 GPUs on a node, and this has none",
        "slow": "without the features or the layout that it asks for",
    }


@pytest.mark.parametrize("option, words", [
    ("--hold", "is held by its owner"),
    ("--begin=now+2hours", "may not start before"),
    ("--time=90", "cannot start: partition normal allows jobs at most 1 hour"),
])
def test_following_the_advice_lets_a_job_run(make_cluster, option, words):
    cluster = make_cluster(config=NODES + "PartitionName=normal Nodes=ALL Default=YES MaxTime=60")
    job = cluster.submit("true", option)
    assert words in why(cluster, job)
    follow(cluster, facts(cluster, job)["advice"][0])
    assert cluster.finish(job) == "COMPLETED|0:0"


def test_each_dependency_comes_with_the_state_of_its_job(cluster):
    running = occupy(cluster, "-J", "twin")
    held = cluster.submit("exit 3", "--hold")
    job = cluster.submit("true", "-J", "twin", "-d", f"afterany:{running},afterok:{held},singleton")
    assert facts(cluster, job)["details"] == [
        f"Job {running} must end; it is running.",
        f"Job {held} must succeed; it is held.",
        f"Earlier jobs of the same name and owner must end; {running} is running.",
    ]

    cluster.run("scontrol", "release", held)
    poll(lambda: facts(cluster, job)["cause"] == "dependency_never_satisfied")
    assert f"Job {held} must succeed, but it failed with exit code 3." in why(cluster, job)
    follow(cluster, facts(cluster, job)["advice"][0])
    assert cluster.finish(job) == "COMPLETED|0:0"


def test_an_array_is_counted_and_a_task_can_be_named(cluster):
    job = cluster.submit(FOREVER, "-a", "1-5%2")
    poll(lambda: cluster.queue("%T", "-j", job).count("RUNNING") == 2)
    assert why(cluster, job).startswith(
        f"Array {job} has 5 tasks: 2 running and 3 waiting.\n"
        f"Job {job}_[3-5%2] (wrap) is waiting its turn: the array may run only 2 tasks at a time.")
    assert why(cluster, f"{job}_1").startswith(f"Job {job}_1 (wrap) is running on c")
    assert why(cluster, f"{job}_4").startswith(f"Job {job}_4 (wrap) is waiting its turn")
    assert f"there is no job {job}_9" in cluster.refused("slipway", "why", f"{job}_9")

    follow(cluster, facts(cluster, job)["advice"][0])
    poll(lambda: facts(cluster, job)["tasks"] == {"running": 4, "waiting": 1})


@needs_root
@pytest.mark.enforcing
def test_a_limit_comes_with_its_use_so_far(cluster):
    cluster.run("sacctmgr", "-i", "modify", "qos", "normal", "set", "MaxTRESPerUser=cpu=5")
    occupy(cluster, "-c3")
    job = cluster.submit(FOREVER, "-c4")
    told = facts(cluster, job)
    assert told["limit"] == {"name": "QOSMaxCpuPerUserLimit", "holder": "normal", "tres": "cpu",
                             "limit": 5, "used": 3, "wanted": 4}
    assert told["details"][1] == "It can start once other jobs under that limit have ended."
    follow(cluster, told["alternatives"][0])
    cluster.await_state(job, "RUNNING")


def test_licences_are_counted(make_cluster):
    cluster = make_cluster(extra="Licenses=matlab:3")
    occupy(cluster, "-L", "matlab:2", "-t", "10")
    told = facts(cluster, cluster.submit("true", "-L", "matlab:2"))
    assert told["details"] == ["It needs 2 matlab licences. The cluster has 3, with 2 in use."]
    assert told["expected_start"]


def test_reservations_are_named(cluster):
    cluster.run("scontrol", "create", "reservation", "ReservationName=repairs", "StartTime=now+1hour", "Duration=60",
                "Nodes=ALL", "Users=root", "Flags=MAINT")
    inside = cluster.submit("true", "--reservation=repairs", "-t", "5")
    assert "is waiting for reservation repairs, which begins at" in why(cluster, inside)

    job = cluster.submit("true", "-t", "120")
    assert "is waiting for nodes that are reserved for maintenance" in why(cluster, job)
    assert obstacles(cluster, job)["c[1-2]"].startswith("set aside for reservation repairs from")
    follow(cluster, facts(cluster, job)["alternatives"][0])
    assert cluster.finish(job) == "COMPLETED|0:0"


def test_a_job_that_has_left_memory_is_told_from_the_history(make_cluster):
    cluster = make_cluster(extra="MinJobAge=1")
    job = cluster.submit("exit $((SLURM_ARRAY_TASK_ID == 2 ? 4 : 0))", "-a", "1-3")
    poll(lambda: not cluster.queue("%i", "-t", "all"))
    assert why(cluster, job).startswith(f"Array {job} has 3 tasks: 2 successful and 1 unsuccessful.\n"
                                        f"Job {job}_2 (wrap) failed with exit code 4.")


@needs_root
def test_private_jobs_are_counted_and_not_named(make_cluster):
    cluster = make_cluster(config=NODES + "PartitionName=normal Nodes=ALL Default=YES",
                           extra="PriorityType=priority/basic\nPrivateData=jobs")
    alice, bob = cluster.as_user(ALICE), cluster.as_user(BOB)
    occupy(cluster, "-w", "c1", "-n4", "-t", "30")
    secret = bob.submit(FOREVER, "-N2", "-n8", "-J", "secret")
    job = alice.submit(FOREVER, "-c4", "-t", "60")
    told = facts(alice, job)
    assert (told["jobs_ahead"], told["ahead"]) == (1, [])
    assert obstacles(alice, job)["c2"].startswith("free now, but promised to another job")
    assert f"there is no job {secret}" in alice.refused("slipway", "why", secret)


def on_terminal(cluster, *words, **options):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen:
        cluster.attempt(*words, stdout=theirs, **options)
        os.close(theirs)
        return screen.read(4096).decode()


def test_colour_is_only_for_a_terminal_that_wants_it(cluster):
    job = cluster.submit("true", "--hold", "-J", "odd\033[31m")
    assert "(odd?[31m)" in why(cluster, job) and "\033" not in why(cluster, job)
    assert on_terminal(cluster, "slipway", "why", job).startswith("\033[1mJob")
    assert on_terminal(cluster, "slipway", "why", job, env={"NO_COLOR": "1"}).startswith("Job")


def test_bad_arguments(cluster):
    assert "name one job" in cluster.refused("slipway", "why")
    assert "'x' is not a job" in cluster.refused("slipway", "why", "x")
    assert "there is no job 99" in cluster.refused("slipway", "why", "99")
