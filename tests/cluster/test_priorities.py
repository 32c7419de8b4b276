"""sprio, sshare and sdiag, where Slipway goes beyond Slurm. The scenarios cover Slurm's exact words."""
import json
import re

from harness import ALICE, BOB, needs_root, poll

PLAIN = "NodeName=c[1-2] CPUs=4 RealMemory=4000\nPartitionName=all Nodes=ALL Default=YES\n"


def statistics(cluster):
    return json.loads(cluster.run("sdiag", "--json"))["statistics"]


def drain(cluster):
    cluster.run("scontrol", "update", "NodeName=c[1-2]", "State=DRAIN", "Reason=test")


def test_sprio_shows_the_adaptive_policys_reasons(make_cluster):
    cluster = make_cluster(config=PLAIN)
    drain(cluster)
    long, short = (cluster.submit("true", "-t", minutes) for minutes in (80, 10))

    def report():
        header, *lines = cluster.run("sprio", "-S", "-y").splitlines()
        return [dict(zip(header.split(), line.split())) for line in lines]

    assert [(row["JOBID"], row["PREDICTED"]) for row in report()] == [(short, "10:00"), (long, "1:20:00")]
    poll(lambda: cluster.queue("%i %Q") == [f"{row['JOBID']} {row['PRIORITY']}" for row in report()],
         "the same priorities, which rise with time, from both")


@needs_root
def test_sshare_needs_no_associations(make_cluster):
    cluster = make_cluster(config=PLAIN)
    cluster.as_user(ALICE).run("srun", "-c4", "sleep", "1")
    cluster.as_user(BOB).submit("true", "--hold")
    lines = cluster.run("sshare", "-anPU", "-o", "User,NormUsage,FairShare").splitlines()
    assert lines == [f"{ALICE}|1.000000|0.333333", f"{BOB}|0.000000|1.000000", "root|0.000000|1.000000"]


def test_sdiag_counts_jobs_and_calls_until_it_is_reset(cluster):
    cluster.await_state(cluster.submit("sleep 1000", "-w", "c1", "-n4", "-t", "30"), "RUNNING")
    blocked = cluster.submit("true", "-N2", "-n8")
    cluster.finish(cluster.submit("true", "-t", "5"))
    cluster.run("scancel", cluster.submit("true", "--hold"))
    assert cluster.queue("%i", "-t", "PD") == [blocked]

    figures = statistics(cluster)
    names = ("submitted", "started", "completed", "canceled", "pending", "running")
    assert [figures[f"jobs_{name}"] for name in names] == [4, 2, 1, 1, 1, 1]
    assert figures["bf_last_backfilled_jobs"] == 1
    assert figures["schedule_cycle_total"] > 0 and figures["commit_total"] > 0
    assert {call["message_type"]: call["count"] for call in figures["rpcs_by_message_type"]}["SubmitJob"] == 4
    [user] = figures["rpcs_by_user"]
    assert user["count"] == sum(call["count"] for call in figures["rpcs_by_message_type"])

    text = cluster.run("sdiag")
    assert "\nJobs submitted: 4\n" in text
    counts = [int(count) for count in re.findall(r"count:(\d+)", text)[:-1]]
    assert len(counts) > 2 and counts == sorted(counts, reverse=True)

    assert cluster.run("sdiag", "-r") == "Reset scheduling statistics"
    figures = statistics(cluster)
    assert (figures["jobs_submitted"], figures["bf_last_backfilled_jobs"], figures["bf_backfilled_jobs"]) == (0, 0, 1)
    assert figures["jobs_running"] == 1


@needs_root
def test_only_operators_reset_the_statistics(cluster):
    cluster.submit("true", "--hold")
    assert cluster.as_user(ALICE).refused("sdiag", "-r") == "slurm_reset_statistics: Access/permission denied\n"
    assert poll(lambda: statistics(cluster.as_user(ALICE))["jobs_submitted"]) == 1
