"""What is kept from other users and from the logs, and what a root agent leaves to the job's owner."""
import os
import pwd
from pathlib import Path

import pytest

from harness import ALICE, BOB, needs_root, poll, wait_for
from http_api import Api
from protocol import Message as M, ask

pytestmark = needs_root

CANARY = "canary-5eed"
OPERATOR = "man"

LISTINGS = """
    squeue -t all -o %all | squeue -t all --json | squeue -s -o %all | sacct -a -P -o all | sacct -a --json | sprio -l
    scontrol -d show job | scontrol show step | scontrol show config | sinfo -R | sdiag | sshare -a -l
    qstat -u * -ext -r | qstat -u * -xml | qstat -j * | qstat -xml -j * | qhost -j | qacct -j
    slipway jobs --json | slipway nodes --json | slipway status --json | slipway doctor | slipway events | slipway hosts
    slipway history export | slipway token list | slipway api-token list | slipway config show | slipway config diff
    slipway config history --changes"""
ABOUT_A_JOB = """
    scontrol write batch_script {} - | slipway why --json {} | slipway logs {} | sstat -j {} | seff {} | qresub {}"""


def commands(text):
    return [command.split() for command in text.replace("\n", " | ").split(" | ") if command.strip()]


def test_scripts_environments_and_secrets_reach_no_other_user_and_no_log(make_cluster, work):
    cluster = make_cluster(extra=f"JobCompPass={CANARY}\n# AccountingStoragePass = {CANARY} x\n"
                                 "PriorityType=priority/multifactor")
    cluster.run("sacctmgr", "-i", input=f"add account lab\nadd user {OPERATOR} account=lab AdminLevel=Operator")
    alice = cluster.as_user(ALICE)
    private = {"env": {"SECRET": CANARY, "PATH": f"{cluster.environment()['PATH']}:/{CANARY}"}}
    step = f"srun --export=ALL,KEY={CANARY} sh -c 'echo {CANARY} >started; {wait_for('never')}'"
    failed = alice.run("sbatch", "--parsable", input=f"#!/absent --key={CANARY}\n", **private)
    cluster.finish(failed)
    running = alice.submit(step, f"--export=ALL,KEY={CANARY}", **private)
    waiting = alice.submit(f"echo {CANARY}", "-N2", "--exclusive", **private)
    held = alice.run("qsub", "-terse", "-h", "-v", f"KEY={CANARY}", input=f"echo {CANARY}", **private)
    cluster.await_file("started")
    jobs = [running, waiting, held, failed]
    secrets = [CANARY, cluster.run("slipway", "token")[-32:], Api.of(alice).token,
               (cluster.dir / "controller/local-token").read_text().strip()[-32:]]

    assert CANARY in alice.run("sacct", "-P", "-o", "SubmitLine", "-j", running)
    assert CANARY in cluster.run("slipway", "config", "show")
    shown = [log.read_text() for log in cluster.dir.glob("log/*")]
    for user in (BOB, OPERATOR):
        other = cluster.as_user(user)
        for words in commands(LISTINGS) + [words for job in jobs for words in commands(ABOUT_A_JOB.replace("{}", job))]:
            result = other.attempt(*words)
            shown.append(f"{words} {result.stdout} {result.stderr}")

        # What a command does not print, another program could.
        requests = [M("ListJobs", with_steps=True), M("ListHistory", with_steps=True), M("ListPriorities"),
                    M("AwaitRun", job=int(running), step=0), M("FetchConfig"), M("DescribeCluster"),
                    *(M("ExplainJob", job=M("JobRef", id=int(job))) for job in jobs)]
        replies = [ask(cluster, user, request) for request in requests]
        assert "Error" not in {reply.struct for reply in replies}
        shown += map(repr, replies)

        api = Api.of(other)
        paths = ["jobs", "config", "config/versions/1", "views/queue", "views/map", "views/timeline", "/metrics",
                 *(f"jobs/{job}{part}" for job in jobs for part in ("", "/why", "/script", "/log"))]
        shown += [f"{path} {api.ask('GET', path)}" for path in paths]
    assert [text for text in shown if any(secret in text for secret in secrets)] == []

    # An operator is not shown the submitter's variables, so altering the job must not lose them.
    cluster.as_user(OPERATOR).run("qalter", "-N", "renamed", held)
    assert CANARY in next(line for line in alice.run("qstat", "-j", held).splitlines() if line.startswith("sge_o_path"))


@pytest.mark.parametrize("form", ["--token {}", "--token={}"])
def test_a_token_does_not_stay_in_the_process_list(cluster, make_cluster, form):
    token = cluster.run("slipway", "token")
    address = (cluster.dir / "run/controller.address").read_text().strip()
    host = make_cluster(start=False)
    agent = host.start_daemon("agent", "--name=new", "--join", address, *form.format(token).split())
    poll(lambda: cluster.node("new").get("connected"), "the node to join")
    assert token[-32:] not in Path(f"/proc/{agent.pid}/cmdline").read_text()


@pytest.fixture
def roots(folder):
    """A folder with a file, which only root can reach."""
    (folder / "roots").mkdir(mode=0o700)
    (folder / "roots/file").write_text(CANARY)
    yield folder / "roots"
    files = [(path.name, path.stat().st_uid, path.read_text()) for path in (folder / "roots").iterdir()]
    assert files == [("file", 0, CANARY)]


def test_links_are_followed_only_with_the_owners_rights(cluster, work, roots):
    alice = cluster.as_user(ALICE)
    for name, target in {"to-file": roots / "file", "to-nothing": roots / "new", "to-folder": roots}.items():
        alice.run("ln", "-s", target, name)

    for option in ["-oto-file", "-eto-file", "-oto-nothing", "-oto-folder/new/log", "-ito-file", "-Dto-folder"]:
        job = alice.submit("cat", option)
        assert cluster.finish(job).startswith("FAILED"), option
    for option in ["-oto-file", "-eto-nothing", "-oto-folder/new/log"]:
        assert "Permission denied" in alice.refused("srun", "-n2", option, "echo", "x"), option
    for option in ["-o", "-i"]:
        job = alice.run("qsub", "-terse", "-cwd", option, "to-file", input="cat")
        poll(lambda: "can't open" in cluster.run("qstat", "-j", job), "the error state")

    # The shepherd writes a notice to the log, and reads it for slipway logs.
    job = alice.submit(f"ln -sf {roots}/file log; echo >started; {wait_for('never')}", "-olog")
    cluster.await_file("started")
    for asker in (alice, cluster):
        assert "Permission denied" in asker.refused("slipway", "logs", job)
    alice.run("scancel", job)
    cluster.finish(job)

    job = alice.submit(f'rmdir "$TMPDIR"; ln -s {roots} "$TMPDIR"; echo "$TMPDIR"')
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert not os.path.lexists(cluster.output(job).strip())


def test_the_submitters_variables_take_effect_only_as_the_owner(make_cluster, work):
    hook, trap = work / "hook", work / "trap"
    hook.write_text(f"#!/bin/bash\necho $SLURM_SCRIPT_CONTEXT $UID ${{SECRET:-none}} >>{work}/hooks.$UID\n")
    hook.chmod(0o755)
    trap.write_text(f"echo $UID >>{work}/trapped.$UID\n")
    cluster = make_cluster(extra="\n".join(f"{key}={hook}" for key in ("Prolog", "Epilog", "TaskProlog", "TaskEpilog")))
    uid = pwd.getpwnam(ALICE).pw_uid

    job = cluster.as_user(ALICE).submit("true", f"--export=ALL,BASH_ENV={trap},SECRET=hers")
    assert cluster.finish(job) == "COMPLETED|0:0"
    assert (work / "hooks.0").read_text() == "prolog_slurmd 0 none\nepilog_slurmd 0 none\n"
    assert (work / f"hooks.{uid}").read_text() == f"prolog_task {uid} hers\nepilog_task {uid} hers\n"
    assert [path.name for path in work.glob("trapped.*")] == [f"trapped.{uid}"]
