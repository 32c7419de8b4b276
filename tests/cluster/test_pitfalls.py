"""The rows of docs/pitfalls.md that no other file shows."""
import re

from harness import REPOSITORY, poll, wait_for


def test_whatever_the_page_names_exists():
    rows = [line for line in (REPOSITORY / "docs/pitfalls.md").read_text().splitlines() if line.startswith("| ")][1:]
    tests = "".join(path.read_text() for path in (REPOSITORY / "tests/cluster").glob("test_*.py"))
    for row in rows:
        names = re.findall(r"`(.*?)`", row.split("|")[3])
        assert names, row
        for name in names:
            assert f"\ndef {name}(" in tests or (REPOSITORY / name).is_file(), name


def test_many_pollers_are_all_answered_while_jobs_run(cluster, work):
    pollers = [cluster.start("sh", "-ec", f"until [ -e stop ]; do squeue >/dev/null; echo >polled{number}; done")
               for number in range(8)]
    poll(lambda: len(list(work.glob("polled*"))) == len(pollers), "the polling to begin")
    cluster.run("sbatch", "--wait", "--array=1-16", "--wrap=true")
    (work / "stop").touch()
    assert [(poller.communicate()[1], poller.returncode) for poller in pollers] == [("", 0)] * len(pollers)


def test_a_job_is_in_qacct_as_soon_as_it_has_left_qstat(cluster):
    for _ in range(5):
        job = cluster.run("qsub", "-terse", "-cwd", input="exit 3")
        poll(lambda: not cluster.run("qstat"), "the job to leave qstat")
        assert re.search(r"^exit_status +3\b", cluster.run("qacct", "-j", job), re.M)


def test_obsolete_keys_only_warn(make_cluster):
    cluster = make_cluster(extra="FastSchedule=1\nCryptoType=crypto/munge")
    assert cluster.run("srun", "echo", "ran") == "ran"
    report = cluster.attempt("slipway", "config", "check", cluster.up_options[1])
    assert report.returncode == 0 and "FastSchedule is obsolete" in report.stdout + report.stderr


def test_steps_inherit_the_cpus_of_a_task(cluster):
    job = cluster.submit("srun -n1 --exact sh -c 'echo $SLURM_CPUS_PER_TASK $SLURM_CPUS_ON_NODE'", "-N1", "-n2", "-c2")
    cluster.finish(job)
    assert cluster.output(job) == "2 2\n"


def test_an_error_state_is_waited_for_explained_and_cleared(cluster, work):
    job = cluster.run("qsub", "-terse", "-wd", work / "late", input=f"echo >{work}/ran; {wait_for('never')}")
    poll(lambda: " Eqw " in cluster.run("qstat"), "the error state")
    assert f"can't chdir to {work}/late" in cluster.run("qstat", "-j", job)
    # Elapsed counts whole seconds, and the tries take one and a half.
    assert max(map(int, cluster.history("ElapsedRaw", "--duplicates", "-j", job))) >= 1

    (work / "late").mkdir()
    cluster.run("qmod", "-cj", job)
    cluster.await_file("ran")
