"""Makes a cluster that has every kind of record, and keeps its folder, its databases and what the commands said of it.

Its machine has a name, a folder, a boot id and a clock of its own, so that nothing of the real one gets in.
"""
import calendar
import contextlib
import gzip
import json
import sqlite3
import subprocess
import tarfile
import time
from pathlib import Path

from databases import POSTGRES, SERVERS
from harness import ALICE, BUILT, Cluster, open_folder, poll, wait_for
from network import Namespace
from skew import skewed

MOMENT = calendar.timegm((2025, 1, 6, 12, 0, 0))

CONFIG = """ClusterName=fixture
GresTypes=gpu
DefMemPerCPU=100
MinChargedTime=1800
RequeueDelay=0
TmpFS=/srv/work
NodeName=c[1-3] CPUs=4 RealMemory=16000 Gres=gpu:2
PartitionName=normal Nodes=ALL Default=YES
ResourceType=rt_C CPUs=1 Partition=normal Memory=100M Charge=2
"""

QUIET = ("-wd", "/", "-j", "y", "-o", "/dev/null")

JOB_FIELDS = ("JobID,JobName,User,Account,QOS,Partition,State,ExitCode,NodeList,ReqTRES,AllocTRES,Timelimit,Comment,"
              "WorkDir,Submit,Start,End,TotalCPU,MaxRSS")

# Neither the passing of a few minutes nor the ends in the spool change their answers.
QUESTIONS = [
    f"sacct -aPD -S2025-01-01 --name=done,failed,again,cancelled,tâche,paid -o {JOB_FIELDS}",
    "squeue -t pending --name=held,follower,grid -Si -o '%i|%j|%u|%a|%q|%r|%E|%l|%k|%Z|%V'",
    "scontrol write batch_script $(squeue -ho %i --name=held) -",
    "sacctmgr -P show assoc format=Account,User,Share,MaxJobs,QOS,DefaultQOS",
    "sacctmgr -P show qos format=Name,Priority,MaxWall",
    "sacctmgr -P show account format=Account,Descr,Points",
    "sshare -aP -o Account,User,RawShares",
    "show_point",
    "scontrol show reservation",
    "sinfo -R -o '%N|%E|%u|%H'",
    "sreport -nP -t seconds cluster AccountUtilizationByUser start=2025-01-06 end=2025-01-07 accounts=lab",
    "slipway config history --json",
    "slipway config show",
    "slipway events --json",
    "slipway token list --json",
    "slipway api-token list --json",
]


def prepare_machine(namespace):
    namespace.run(f"""hostname head; ip link set lo up
                      mount -t tmpfs none /sys/fs/cgroup; mount -t tmpfs none /dev/shm
                      mount -t tmpfs -o mode=755 none /srv
                      echo 00000000-0000-4000-8000-000000000000 >/srv/boot_id
                      mount --bind /srv/boot_id /proc/sys/kernel/random/boot_id
                      cp -a {BUILT.resolve()} /srv/bin; chmod -R a+rX /srv/bin
                      mkdir -m 777 /srv/work""")
    work = namespace.seen_from_outside("/srv/work")
    (work / "slurm.conf").write_text(CONFIG)
    return Cluster(Path("/srv/bin"), Path("/srv/slipway"), work, (*namespace.enter, "env", "-C/", "HOME=/"),
                   ("--config", "/srv/work/slurm.conf", "--emulate"))


def submit(cluster, name, script, *options, **how):
    return cluster.submit(script, "-J", name, "-o/dev/null", *options, **how)


def administer(cluster):
    for command in ["sacctmgr -i add qos urgent Priority=10 MaxWall=2:00:00",
                    "sacctmgr -i add account lab Description=Research Points=1000 Fairshare=5",
                    f"sacctmgr -i add user {ALICE} account=lab MaxJobs=9 QOS=normal,urgent",
                    "scontrol update PartitionName=normal MaxTime=2-0",
                    "scontrol update NodeName=c3 State=DRAIN Reason=repair",
                    "scontrol create reservation ReservationName=later StartTime=2025-02-01 Duration=60 Users=root "
                    "Nodes=c2",
                    "slipway token --role compute",
                    "slipway api-token create --label fixture"]:
        cluster.run(*command.split())


def make_history(cluster):
    alice = cluster.as_user(ALICE)
    for job in [submit(alice, "done", "srun -n2 sleep 2", "-N2", "--gres=gpu:1", "-t10", "-qurgent", "--comment=kept"),
                submit(cluster, "failed", "exit 3"),
                submit(cluster, "tâche", "exit $SLURM_ARRAY_TASK_ID", "--array=0-2"),
                alice.run("qsub", "-terse", "-N", "paid", "-g", "lab", "-l", "rt_C=1,h_rt=1:00:00", *QUIET,
                          input="true")]:
        cluster.finish(job)
    again = submit(cluster, "again", "true")
    cluster.finish(again)
    cluster.run("scontrol", "requeue", again)
    cluster.finish(again)
    cluster.run("scancel", submit(cluster, "cancelled", "true", "--hold"))


def fill_queue(cluster):
    """Returns how the jobs must end once they are released."""
    held = submit(cluster, "held", "exit $CODE", "--hold", "-t5", env={"CODE": "41"})
    submit(cluster, "follower", "exit $SLURM_ARRAY_TASK_ID", "--array=5-6", f"--dependency=afternotok:{held}")
    cluster.run("qsub", "-h", "-N", "grid", *QUIET, "-v", "CODE=42", input="exit $CODE")
    return ["held|FAILED|41:0", "follower|FAILED|5:0", "follower|FAILED|6:0", "grid|FAILED|42:0"]


def fill_spool(cluster):
    """Crashes every daemon under two jobs, and returns the ends that only the spool will know."""
    waits = f"echo >/srv/work/started; {wait_for('/srv/work/go')}; exit 7"
    submit(cluster, "unreported", f"srun -Jstep sh -c '{waits}'", "-wc1", "--no-requeue")
    submit(cluster, "orphan", f"echo $PPID $$ >/srv/work/orphan; {wait_for('/srv/work/never')}", "-wc2", "--no-requeue")
    cluster.await_file("started")
    orphan = cluster.await_file("orphan").split()
    answers = {question: cluster.run("sh", "-c", question) for question in QUESTIONS}

    cluster.run("sh", "-c", "kill -9 $(cat /srv/slipway/run/controller.pid)")
    (cluster.work / "go").touch()
    poll(lambda: cluster.attempt("pgrep", "-f", "^/bin/sh /srv/slipway/agents/c1/").returncode == 1, "the job to end")
    cluster.run("sh", "-c", 'kill -9 $(cat /srv/slipway/run/agent-*.pid /srv/slipway/run/login.pid) "$@"', "-", *orphan)
    poll(lambda: cluster.attempt("pgrep", "-f", "^/srv/bin/").returncode == 1, "the shepherds to end")
    return answers, ["unreported|FAILED|7:0", "step|FAILED|7:0", "orphan|NODE_FAIL|0:0"]


def pack(folder, archive):
    def only_state(entry):
        is_passing = entry.name.endswith(("-shm", "-port")) or entry.name.split("/")[0] in ("run", "log", "sge", "env")
        return None if is_passing else entry

    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(folder.iterdir()):
            tar.add(path, path.name, filter=only_state)


def check_every_table_has_rows(archive):
    with open_folder() as folder:
        unpack(archive, folder)
        with contextlib.closing(sqlite3.connect(folder / "controller/store.db")) as store:
            for table, in store.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
                assert store.execute(f"SELECT 1 FROM {table}").fetchone(), f"nothing here fills the table {table}"


def dump(server):
    """As SQL that the server's own client can load."""
    if server.scheme == "postgresql":
        words = POSTGRES / "pg_dump", "-h", server.folder, "-p", server.port, "-U", "postgres", "slipway"
    else:
        words = ("mariadb-dump", "--no-defaults", f"--socket={server.folder}/socket", "-uroot", "--hex-blob",
                 "--skip-comments", "--skip-extended-insert", "slipway")
    return subprocess.run(server.as_owner(*words), cwd="/", check=True, stdout=subprocess.PIPE).stdout


def unpack(archive, folder):
    with tarfile.open(archive) as tar:
        tar.extractall(folder)


def write_dumps(target):
    for kind, make_server in SERVERS.items():
        with open_folder() as folder:
            unpack(target / "folder.tar.xz", folder / "state")
            server = make_server(folder / kind)
            server.install()
            server.start()
            try:
                Cluster(BUILT.resolve(), folder / "state", folder).run("slipway", "store", "copy", server.url)
                # The entry for this copy names the real machine.
                server.sql("DELETE FROM slipway_events WHERE kind = 'store.copy'")
                (target / f"{kind}.sql.gz").write_bytes(gzip.compress(dump(server), mtime=0))
            finally:
                server.stop()


def write(target):
    with contextlib.closing(Namespace("--mount")) as namespace:
        cluster = prepare_machine(namespace)
        try:
            skewed(cluster, MOMENT - round(time.time())).up()
            administer(cluster)
            make_history(cluster)
            released = fill_queue(cluster)
            answers, in_spool = fill_spool(cluster)
            pack(namespace.seen_from_outside(cluster.dir), target / "folder.tar.xz")
        finally:
            cluster.down()
    check_every_table_has_rows(target / "folder.tar.xz")
    expected = {"moment": MOMENT, "answers": {question: answer.splitlines() for question, answer in answers.items()},
                "ends in the spool": in_spool, "ends after release": released}
    (target / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")
    write_dumps(target)
