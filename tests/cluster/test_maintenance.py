"""Draining, reboots and health checks. The site's programs are stand-ins, and nothing is really rebooted."""
import json
import re
import signal

import pytest

from harness import ALICE, PATIENCE, is_alive, needs_root, poll, wait_for
from skew import hurried


def script(path, text):
    draft = path.with_suffix(".new")
    draft.write_text(f"#!/bin/sh\ncd {path.parent}\n{text}\n")
    draft.chmod(0o755)
    return draft.replace(path)


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def state(cluster, node, columns="%t"):
    return cluster.run("sinfo", "-hN", "-n", node, "-o", columns)


def await_node(cluster, node, expected, columns="%t"):
    poll(lambda: state(cluster, node, columns) == expected, f"{node} to be {expected}")


def occupy(cluster, node, *options):
    job = cluster.submit(wait_for("go"), "-w", node, *options)
    cluster.await_state(job, "RUNNING")
    return job


def reconfigure(cluster, change):
    file = cluster.up_options[1]
    file.write_text(change(file.read_text()))
    cluster.run("slipway", "config", "apply", file)


def test_drain_holds_the_jobs_that_need_the_node_and_resume_releases_just_those(cluster):
    running = occupy(cluster, "c1", "--exclusive")
    occupy(cluster, "c2", "--exclusive")
    behind = [cluster.submit("true", *options) for options in (["-w", "c1"], ["-N2"])]
    anywhere, held_before = cluster.submit("true"), cluster.submit("true", "-w", "c1", "--hold")

    said = cluster.run("slipway", "drain", "c1", "--reason", "new disk", "--hold-jobs")
    assert said == f"Held: {' '.join(behind)}\nDraining, with jobs still running: c1"
    assert state(cluster, "c1", "%T|%E") == "draining|new disk"
    assert cluster.queue("%r", "-j", ",".join(behind)) == ["JobHeldAdmin"] * 2

    cluster.restart("controller")
    (cluster.work / "go").touch()
    assert cluster.finish(running) == cluster.finish(anywhere) == "COMPLETED|0:0"
    assert cluster.run("slipway", "resume", "c1") == f"Resumed: c1\nReleased: {' '.join(behind)}"
    assert [cluster.finish(job) for job in behind] == ["COMPLETED|0:0"] * 2
    assert cluster.queue("%i %r") == [f"{held_before} JobHeldUser"]
    assert cluster.run("slipway", "resume", "c1", "c2") == "Resumed: c[1-2]"


def test_drain_waits_for_the_running_jobs_unless_the_node_is_resumed(cluster):
    occupy(cluster, "c1")

    def start_waiting():
        drain = cluster.start("slipway", "drain", "c[1-2]", "--reason=kernel", "--wait")
        assert drain.stdout.readline() == "Draining, with jobs still running: c1\n"
        return drain

    drain = start_waiting()
    cluster.run("slipway", "resume", "c1")
    assert "c1 has been resumed" in drain.communicate(timeout=PATIENCE)[1] and drain.returncode == 1

    drain = start_waiting()
    (cluster.work / "go").touch()
    assert drain.communicate(timeout=PATIENCE)[0] == "Drained: c[1-2]\n" and drain.returncode == 0
    assert cluster.queue("%i") == []


@needs_root
def test_bad_requests_change_no_node(cluster):
    for words, complaint in [
        ("slipway drain c1", "--reason"),
        ("slipway drain --reason=x", "name the nodes"),
        ("slipway drain c[1-3] --reason=x", "'c3'"),
        ("slipway resume c[", "c["),
        ("scontrol reboot c1", "RebootProgram"),
        ("scontrol reboot ASAP", "Missing node list. Specify ALL|<NodeList>"),
        ("scontrol reboot nextstate=x c1", "Invalid state: x\nValid states: DOWN, RESUME"),
        ("scontrol reboot reason= c1", "missing reason"),
        ("scontrol reboot c1 c2", "too many arguments for keyword:reboot"),
        ("scontrol reboot nope", "scontrol_reboot_nodes error: Invalid node name specified"),
        ("scontrol cancel_reboot", "missing argument for keyword:cancel_reboot"),
        ("scontrol cancel_reboot c1", "slurm_update error: Invalid node state specified"),
    ]:
        assert complaint in cluster.refused(*words.split())
    alice = cluster.as_user(ALICE)
    assert "admin" in alice.refused("slipway", "drain", "c1", "--reason=x")
    assert alice.refused("scontrol", "reboot", "c1") == "scontrol_reboot_nodes error: Permission denied\n"
    assert cluster.run("sinfo", "-h", "-o", "%t %N") == "idle c[1-2]"


def test_removed_node_shows_as_draining_until_its_job_ends(make_cluster):
    cluster = make_cluster(config="NodeName=c1 CPUs=2 RealMemory=2000\nNodeName=c2 CPUs=2 RealMemory=2000\n"
                                  "PartitionName=normal Nodes=ALL Default=YES")
    job = occupy(cluster, "c2")
    reconfigure(cluster, lambda text: re.sub("NodeName=c2.*\n", "", text))
    assert state(cluster, "c2", "%P %T") == "(removed) draining"
    assert cluster.node("c2")["state"] == "leaving"
    assert cluster.node("c1")["config_version"] == cluster.status()["config_version"] == 2

    (cluster.work / "go").touch()
    assert cluster.finish(job) == "COMPLETED|0:0"
    poll(lambda: cluster.run("sinfo", "-h", "-o", "%P %N") == "normal* c1")


# Reboots


@pytest.fixture
def rebootable(make_cluster, work):
    """Its RebootProgram kills the node's agent and goes on. up() is the machine's return."""
    program = script(work / "reboot", """
        [ ! -e broken ] || { echo; echo no power switch; echo more; exit 3; } >&2
        echo $SLURMD_NODENAME $* >>reboots
        [ -e slow ] && exit
        agent=$(cat $SLIPWAY_DIR/run/agent-$SLURMD_NODENAME.pid)
        kill -9 $agent
        while [ -e /proc/$agent/fd/0 ]; do sleep 0.02; done
        echo going down && echo >$SLURMD_NODENAME.off""")
    return make_cluster(extra=f'RebootProgram="{program} -r now"')


def test_reboot_asap_drains_then_reboots_then_takes_work(rebootable):
    cluster = rebootable
    running = occupy(cluster, "c1")
    cluster.run("scontrol", "reboot", "ASAP", "c1")
    waiting = cluster.submit("true", "-w", "c1")
    assert state(cluster, "c1", "%t %T %E") == "drng@ draining@ Reboot ASAP"
    record = cluster.run("scontrol", "show", "node", "c1")
    assert "State=MIXED+DRAIN+REBOOT_REQUESTED " in record and "\n   NextState=RESUME\n" in record
    assert cluster.node("c1")["reboot"] == "asap"
    assert not (cluster.work / "reboots").exists()

    (cluster.work / "go").touch()
    cluster.await_file("c1.off")
    assert cluster.finish(running) == "COMPLETED|0:0"
    assert state(cluster, "c1", "%t %T %E") == "boot^ reboot^ Reboot ASAP : reboot issued"
    assert "State=DOWN+DRAIN+REBOOT_ISSUED" in cluster.run("scontrol", "show", "node", "c1")
    assert cluster.run("sinfo", "-h", "-t", "reboot^", "-o", "%N") == "c1"
    assert cluster.queue("%T", "-j", waiting) == ["PENDING"]

    cluster.up()
    assert cluster.finish(waiting) == "COMPLETED|0:0"
    assert state(cluster, "c1", "%t %E") == "idle none"
    assert lines(cluster.work / "reboots") == ["c1 -r now"]


def test_plain_reboot_lets_jobs_start_and_can_be_cancelled(rebootable):
    cluster = rebootable
    occupy(cluster, "c1")
    for cancel in (["cancel_reboot", "c1"], ["update", "NodeName=c1", "State=CANCEL_REBOOT"]):
        cluster.run("scontrol", "reboot", "c1")
        assert cluster.finish(cluster.submit("true", "-w", "c1")) == "COMPLETED|0:0"
        assert state(cluster, "c1", "%t %E") == "mix@ reboot requested"
        assert cluster.run("sinfo", "-h", "-t", "reboot", "-o", "%N") == "c1"
        assert "reboots when it is idle" in cluster.run("slipway", "status")
        cluster.run("scontrol", *cancel)
        assert state(cluster, "c1", "%t %E") == "mix none"


def test_reboot_is_carried_out_once_and_can_leave_nodes_down(rebootable):
    cluster = rebootable
    (cluster.work / "slow").touch()
    cluster.run("scontrol", "reboot", "nextstate=down", "reason=new kernel", "ALL")
    poll(lambda: len(lines(cluster.work / "reboots")) == 2)
    cluster.restart("controller")

    for node in ("c1", "c2"):
        assert cluster.node(node)["state"] == "rebooting"
        cluster.restart(f"agent-{node}")
        await_node(cluster, node, "down")
        assert state(cluster, node, "%E").startswith("new kernel : reboot")
    assert sorted(lines(cluster.work / "reboots")) == ["c1 -r now", "c2 -r now"]


def test_reboot_that_fails_drains_the_node_with_the_cause(rebootable):
    cluster = rebootable
    (cluster.work / "broken").touch()
    cluster.run("scontrol", "reboot", "c1")
    await_node(cluster, "c1", "drain Reboot failed: no power switch", "%t %E")

    (cluster.work / "reboot").unlink()
    cluster.run("scontrol", "reboot", "c2")
    await_node(cluster, "c2", "drain")
    assert "not found" in state(cluster, "c2", "%E")


# Health checks


def checked(make_cluster, work, text, settings="HealthCheckInterval=1", **how):
    program = script(work / "check", f"echo >>$SLURMD_NODENAME.checks\n{text}")
    return make_cluster(extra=f"HealthCheckProgram={program}\n{settings}", **how)


def test_failed_check_drains_the_node_until_it_passes(make_cluster, work):
    cluster = checked(make_cluster, work, f"""
        [ ! -e slow ] || {wait_for('fast')}
        [ ! -e $SLURMD_NODENAME.sick ] || {{ echo /scratch is full; exit 1; }}""")
    running = occupy(cluster, "c1")
    (work / "c1.sick").touch()
    await_node(cluster, "c1", "drng")
    assert "/scratch is full" in state(cluster, "c1", "%E")
    assert cluster.node("c1")["failed_check"] == "/scratch is full"
    assert state(cluster, "c2") == "idle"
    cluster.run("slipway", "resume", "c1")
    await_node(cluster, "c1", "drng")

    # A new agent does not offer the node while its first check is under way.
    waiting = cluster.submit("true", "-w", "c1")
    (work / "slow").touch()
    cluster.kill("agent-c1", signal.SIGTERM)
    cluster.up()
    assert cluster.queue("%T", "-S", "i") == ["RUNNING", "PENDING"]

    (work / "c1.sick").unlink()
    (work / "fast").touch()
    assert cluster.finish(waiting) == "COMPLETED|0:0"
    assert state(cluster, "c1", "%t %E") == "mix none"
    assert cluster.queue("%i") == [running]


def test_check_can_drain_with_scontrol_as_in_slurm(make_cluster, work):
    text = "[ $SLURMD_NODENAME = c1 ] || scontrol update NodeName=$SLURMD_NODENAME State=DRAIN Reason='NHC: fan'"
    cluster = checked(make_cluster, work, text, settings="")
    await_node(cluster, "c2", "drain NHC: fan", "%t %E")
    assert state(cluster, "c1") == "idle"


def test_new_program_runs_at_once_and_no_program_fails_no_check(make_cluster, work):
    cluster = checked(make_cluster, work, "exit 4", settings="")
    poll(lambda: cluster.node("c1")["failed_check"] == "it exited with status 4")
    reconfigure(cluster, lambda text: text.replace("/check", "/missing"))
    poll(lambda: "missing: not found" in cluster.node("c1")["failed_check"])
    reconfigure(cluster, lambda text: re.sub("HealthCheckProgram.*", "", text))
    await_node(cluster, "c1", "idle")
    assert len(lines(work / "c1.checks")) == 1


def test_check_for_idle_nodes_passes_over_busy_ones(make_cluster, work):
    cluster = checked(make_cluster, work, "", settings="HealthCheckInterval=1\nHealthCheckNodeState=IDLE")
    cluster.submit(f"wc -l <c1.checks >before; {wait_for('go')}", "-w", "c1")
    busy, idle = int(cluster.await_file("before")), len(lines(work / "c2.checks"))
    poll(lambda: len(lines(work / "c2.checks")) >= idle + 3)
    assert len(lines(work / "c1.checks")) <= busy + 1  # One may have been under way.


def test_check_that_hangs_is_killed_and_counts_as_failed(make_cluster, work):
    cluster = checked(make_cluster, work, "[ ! -e hang ] || { sleep 1000 & echo $! >sleeper; wait; }", settings="")
    poll(lambda: all(lines(work / f"{node}.checks") for node in ("c1", "c2")))
    cluster.kill("agent-c1", signal.SIGTERM)
    (work / "hang").touch()
    hurried(cluster, 30).start_daemon("agent", "--name=c1")

    poll(lambda: cluster.node("c1")["failed_check"] == "it did not end within 60 seconds")
    poll(lambda: not is_alive(int(lines(work / "sleeper")[0])))


# Examinations


HANGING_MOUNT = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
int statvfs(const char* path, void* result) {
  while (strstr(path, "/hung")) pause();
  return ((int (*)(const char*, void*))dlsym(RTLD_NEXT, "statvfs"))(path, result);
}
"""


def test_hung_mount_is_named_and_does_not_hold_up_the_agent(make_cluster, work):
    (work / "hung").mkdir()
    cluster = make_cluster(extra=f"TmpFS={work}/hung")
    cluster.run("gcc", "-shared", "-fPIC", "-xc", "-o", "hang.so", "-", input=HANGING_MOUNT)
    cluster.kill("agent-c1", signal.SIGTERM)
    poll(lambda: not cluster.node("c1")["connected"], "the old agent to be missed")
    cluster.start("slipwayd", "agent", "--name=c1", "--dir", cluster.dir, env={"LD_PRELOAD": f"{work}/hang.so"})
    poll(lambda: cluster.node("c1")["connected"])

    findings = json.loads(cluster.attempt("slipway", "doctor", "--json").stdout)["findings"]
    assert [(found["hosts"], found["text"]) for found in findings if "does not answer" in found["text"]] == [
        (["c1"], "its TmpFS folder is missing, or does not answer")]
    assert cluster.finish(cluster.submit("true", "-w", "c1")) == "COMPLETED|0:0"
    cluster.kill("agent-c1", signal.SIGTERM)
