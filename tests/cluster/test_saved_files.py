"""Files as editors save them behave as clean ones, and names may be in any language."""
import dataclasses
import re
import unicodedata

import pytest

from harness import poll, wait_for

NO_BREAK = "\N{NO-BREAK SPACE}"

SAVINGS = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "Notepad": lambda text: "\ufeff" + text.rstrip("\n").replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "non-breaking spaces": lambda text: text.replace(" ", NO_BREAK),
    "full-width spaces": lambda text: text.replace(" ", "\N{IDEOGRAPHIC SPACE}"),
    "trailing spaces": lambda text: text.replace("\n", f" {NO_BREAK}\n"),
    "blank lines": lambda text: text.replace("\n", f"\n{NO_BREAK}\n"),
}


@dataclasses.dataclass
class Reader:
    file: str
    text: str
    command: str
    shows: str  # Something from the file's last line.
    others: dict = dataclasses.field(default_factory=dict)


NODES = "# Nós do laboratório\nNodeName=n[1-3] CPUs=4 Gres=gpu:2\nPartitionName=p Nodes=n[1-3] Default=YES\n"
CHECK = "slipway config check slurm.conf"
TRACE = "; MaxProcs: 4\n" + "".join(f"{job} {job} 0 100 4 -1 -1 4 200 -1 1 1 1 1 1 1 -1 -1\n" for job in (1, 2))

WITHOUT_A_CLUSTER = {
    "slurm.conf": Reader("slurm.conf", NODES, CHECK, "partitions 1"),
    "Include": Reader("nós.conf", NODES, CHECK, "partitions 1", {"slurm.conf": "Include nós.conf\n"}),
    "gres.conf": Reader("gres.conf", "# GPUs\nName=gpu Type=a100 File=/dev/nvidia[0-1]\n", CHECK, "Type",
                        {"slurm.conf": NODES}),
    "#SBATCH": Reader("job.sh", "#!/usr/bin/env bash\n#SBATCH -J ação --mem 2G\n#SBATCH --time=5\n",
                      "slipway check --as=sbatch --json job.sh", "00:05:00"),
    "#$": Reader("job.sh", "#!/bin/sh\n#$ -N ação -pe smp 2\n#$ -l h_rt=300\n", "qsub -verify job.sh", "h_rt=300"),
    ".sge_request": Reader(".sge_request", "-N ação -pe smp 2\n-l h_rt=300\n", "qsub -verify -b y true", "h_rt=300"),
    "-@": Reader("options", "-N ação -pe smp 2\n-l h_rt=300\n", "qsub -verify -@ options -b y true", "h_rt=300"),
    "host list": Reader("hosts", "c1 c2\nc3\n", "scontrol show hostlist WORK/hosts", "c[1-3]"),
    "trace": Reader("trace.swf", TRACE, "slipway simulate trace.swf --policy easy --out -", "2 2 99 100"),
}

WITH_A_CLUSTER = {
    "script": Reader("job.sh", "#!/usr/bin/env sh\n#SBATCH -N 2\n#SBATCH -n 8\n", "sbatch --test-only job.sh",
                     "8 processors"),
    "node file": Reader("hosts", "# Ours\nc2\n", "srun -w ./hosts printenv SLURMD_NODENAME", "c2"),
    "--multi-prog": Reader("ranks", "0 true\n1 echo \\\n%t\n", "srun -n2 --multi-prog ranks", "1"),
    ".sge_qstat": Reader(".sge_qstat", "-u nobody\n-g c\n", "qstat", "CLUSTER QUEUE"),
}


def outcome(cluster, reader, content):
    for name, text in reader.others.items():
        (cluster.work / name).write_text(text)
    (cluster.work / reader.file).write_bytes(content)
    result = cluster.attempt(*reader.command.replace("WORK", str(cluster.work)).split())
    # Without line numbers, sizes, times and loads, and with any run of blanks as one.
    said = re.sub(r'("line":|script_size:) *\d+|\S+T[\d:]{8}|\d+\.\d+', "", f"{result.stdout} {result.stderr}")
    return result.returncode, " ".join(said.split())


def check_savings(cluster, reader):
    clean = outcome(cluster, reader, reader.text.encode())
    assert clean[0] == 0 and reader.shows in clean[1], clean
    for name, save in SAVINGS.items():
        # A backslash joins a line only to the very next.
        if "\\\n" not in reader.text or name not in ("trailing spaces", "blank lines"):
            assert outcome(cluster, reader, save(reader.text).encode()) == clean, name
    status, message = outcome(cluster, reader, reader.text.encode("utf-16"))
    assert status != 0 and "UTF-16" in message, message


@pytest.mark.parametrize("name", WITHOUT_A_CLUSTER)
def test_a_file_reads_the_same_however_it_was_saved(shell, name):
    check_savings(shell, WITHOUT_A_CLUSTER[name])


@pytest.mark.parametrize("name", WITH_A_CLUSTER)
def test_a_file_acts_the_same_however_it_was_saved(cluster, name):
    check_savings(cluster, WITH_A_CLUSTER[name])


def test_a_script_runs_however_it_was_saved(cluster):
    for name, save in SAVINGS.items():
        (cluster.work / "job.sh").write_bytes(save("#!/usr/bin/env sh\n#SBATCH -J 学習\n").encode() + b"\ntrue")
        if name != "CR":
            job = cluster.run("sbatch", "--parsable", "job.sh")
            assert (cluster.finish(job), cluster.history("JobName", "-j", job)) == ("COMPLETED|0:0", ["学習"]), name


def test_a_non_breaking_space_in_a_command_is_pointed_out(shell):
    for directive in ("#SBATCH -N1", "#$ -cwd"):
        assert ":3: warning: this line holds a non-breaking space" in shell.run(
            "slipway", "check", "-", input=f"#!/bin/sh\n{directive}\necho{NO_BREAK}x\n")


def test_accounts_load_however_they_were_saved(cluster):
    for number, save in enumerate(SAVINGS.values()):
        text = f"Cluster - 'linux'\nPARENT - root\naccount - 'física{number}':FAIRSHARE=7\n"
        (cluster.work / "tree").write_bytes(save(text).encode())
        cluster.run("sacctmgr", "-i", "load", "tree")
        assert cluster.run("sacctmgr", "-nP", "show", "assoc", f"account=física{number}", "format=share") == "7"
    (cluster.work / "tree").write_bytes(text.encode("utf-16"))
    assert "UTF-16" in cluster.refused("sacctmgr", "-i", "load", "tree")


def test_a_token_or_a_secret_may_come_from_notepad(cluster, make_cluster, work):
    address = (cluster.dir / "run/controller.address").read_text().strip()
    token, file = cluster.run("slipway", "token"), work / "token"
    file.write_bytes(token.encode("utf-16"))
    host = make_cluster(start=False)
    for option in ("--token-file", "--secret-file"):
        assert "UTF-16" in host.refused("slipwayd", "agent", "--join", address, option, file)
    file.write_bytes(f"\ufeff{token}{NO_BREAK}\r\n".encode())
    host.start_daemon("agent", "--name=new", "--join", address, "--token-file", file)
    poll(lambda: cluster.node("new").get("connected"), "the node to join")


def test_a_site_policy_is_read_or_its_fault_named(shell, work):
    (work / "slurm.conf").write_text(f"{NODES}JobSubmitPlugins=lua\n")
    script = "function slurm_job_submit() return 0 end\nfunction slurm_job_modify() return 0 end\n"
    (work / "job_submit.lua").write_bytes(SAVINGS["Notepad"](script).encode())
    shell.run(*CHECK.split())
    (work / "job_submit.lua").write_text(script.replace(" ", NO_BREAK))
    assert "non-breaking space" in shell.refused(*CHECK.split())


# Names

NAMES = ["plain-but-rather-long-name", "学習ジョブの長い名前です", "a学習\N{IDEOGRAPHIC SPACE}ジョブ", "학습작업의긴이름입니다",
         "simulação-ação", unicodedata.normalize("NFD", "simulação-ação"), unicodedata.normalize("NFD", "학습작업")]


def width(text):
    """In columns. The vowels and final consonants of decomposed Hangul join their syllable."""
    shown = [letter for letter in text if not unicodedata.combining(letter) and not "\u1160" <= letter <= "\u11ff"]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def test_columns_stay_aligned_and_no_character_is_cut(cluster):
    for name in NAMES:
        cluster.run("sacctmgr", "-i", "add", "account", name)
        job = cluster.run("sbatch", "--parsable", "--mem=1", "-A", name, "--comment", name,
                          input=f"#!/bin/sh\n#SBATCH -J {name}\n{wait_for('go')}\n")
        cluster.await_state(job, "RUNNING")
    assert sorted(cluster.queue("%j")) == sorted(NAMES)

    def check(command, after):
        """Output that is not UTF-8 fails in run()."""
        lines = [line for line in cluster.run(*command.split()).splitlines() if re.search(after, line)]
        assert len(lines) >= len(NAMES), command
        assert len({width(line[:re.search(after, line).end()]) for line in lines}) == 1, "\n".join(lines)

    for command, after in [
        ("squeue", " R "), ("squeue -o %7j/%.8a/%9k/%T", "RUNNING"), ("squeue -O name:9,state", "RUNNING"),
        ("sacct -aX", "RUNNING"), ("sacct -aX -o jobname%-9,comment%7,state", "RUNNING"),
        ("sacctmgr -n show account format=account,description%9,org%-8,coord%1", r"\S.*$"),
        ("sshare -n -o account%12,rawshares", r" 1 $"), ("qstat -u *", " r "), ("qstat -f -u *", " r "),
        ("qhost -j", " r "), ("slipway jobs", r" c[12]\b"),
    ]:
        check(command, after)
    (cluster.work / "go").touch()
    poll(lambda: not cluster.queue("%i"), "the jobs to end")
    check("qacct -P", r"\s\d+(?= +\d+\.\d{3} )")


def test_folders_and_names_may_have_spaces_and_any_letters(make_cluster, folder):
    cluster = make_cluster(start=False)
    cluster.dir = cluster.dir.parent / "状態 ação"
    cluster.up()
    for name in ["my work", "実験 データ", "실험 자료", unicodedata.normalize("NFD", "ação é")]:
        work = folder / name
        work.mkdir()
        here = dataclasses.replace(cluster, work=work)
        (work / f"{name}.sh").write_text(f"#!/bin/sh\n#SBATCH -J '{name}' -o '{name}/%x.log'\n"
                                         f"#$ -cwd -j y -o '{name}.out'\npwd\n")

        job = here.run("sbatch", "--parsable", f"{name}.sh")
        assert cluster.finish(job) == "COMPLETED|0:0"
        assert (work / name / f"{name}.log").read_text() == f"{work}\n"
        assert cluster.history("JobName,WorkDir", "--name", name) == [f"{name}|{work}"]
        assert cluster.run("slipway", "logs", job) == str(work)
        assert here.run("srun", "-J", name, "sh", "-c", "echo $SLURM_JOB_NAME; pwd") == f"{name}\n{work}"

        # As in Grid Engine, a job's name has no space.
        assert "Space" in here.refused("qsub", f"{name}.sh")
        here.run("qsub", "-sync", "y", "-N", name.replace(" ", "_"), f"{name}.sh")
        assert (work / f"{name}.out").read_text() == f"{work}\n"
