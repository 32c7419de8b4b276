"""A preempted job makes room exactly once, whatever happens to the controller meanwhile."""
from harness import poll, wait_for

CONFIG = """
PreemptType=preempt/partition_prio
RequeueDelay=0
NodeName=c1 CPUs=1 RealMemory=2000
PartitionName=urgent Nodes=ALL PriorityTier=2 PreemptMode=OFF
"""


def cluster_that_preempts(make_cluster, mode, grace=0):
    return make_cluster(CONFIG, f"PreemptMode={mode}\nPartitionName=low Nodes=ALL Default=YES GraceTime={grace}")


def test_grace_time_outlasts_the_controller(make_cluster):
    cluster = cluster_that_preempts(make_cluster, "REQUEUE", grace=2)
    (cluster.work / "task").write_text("trap 'echo warned >>warnings' TERM; echo $$ >started\n" + wait_for("stop"))
    victim = cluster.submit('[ "$SLURM_RESTART_COUNT" = 1 ] || srun sh task', "--mem=100")
    cluster.await_file("started")
    urgent = cluster.submit("true", "-p", "urgent", "--mem=100")
    cluster.await_file("warnings")

    cluster.restart("controller")

    poll(lambda: "DUE TO PREEMPTION" in cluster.output(victim), "the end of the grace time")
    (cluster.work / "stop").touch()
    assert cluster.finish(urgent) == cluster.finish(victim) == "COMPLETED|0:0"
    first, second = (line.split("|") for line in cluster.history("State,ElapsedRaw", "-D", "-j", victim))
    assert (first[0], second[0]) == ("PREEMPTED", "COMPLETED")
    assert int(first[1]) >= 2


def test_suspended_job_resumes_after_the_controller_is_killed(make_cluster):
    cluster = cluster_that_preempts(make_cluster, "SUSPEND,GANG")
    victim = cluster.submit(f"echo $$ >>starts; {wait_for('go')}", "--mem=100")
    cluster.await_file("starts")
    urgent = cluster.submit(wait_for("done"), "-p", "urgent", "--mem=100")
    cluster.await_state(urgent, "RUNNING")

    cluster.restart("controller")

    assert cluster.queue("%T", "-j", victim) == ["SUSPENDED"]
    (cluster.work / "done").touch()
    cluster.await_state(victim, "RUNNING")
    (cluster.work / "go").touch()
    assert cluster.finish(victim) == "COMPLETED|0:0"
    assert cluster.await_file("starts").count("\n") == 1
