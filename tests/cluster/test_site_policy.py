"""job_submit.lua, where the recorded scenario cannot go: faults, limits, rights and retries."""
import pytest

from harness import ALICE, BOB, has_thread_sanitizer, is_alive, needs_root, poll, wait_for

# A request's comment is Lua, which is run with job_desc as j, part_list as p and job_rec as r.
OBEDIENT = """
local function obey(j, p, r) return load("local j, p, r = ... " .. (j.comment or ""), "=order")(j, p, r) end
function slurm_job_submit(j, p) return obey(j, p) end
function slurm_job_modify(j, r, p) return obey(j, p, r) end
"""


@pytest.fixture
def policed(make_cluster):
    def make(script=OBEDIENT, timeout=30, extra="", **how):
        keys = f"JobSubmitPlugins=lua\nJobSubmitTimeout={timeout}\n{extra}"
        return make_cluster(extra=keys, job_submit=script, **how)
    return make


def sbatch(order, *options):
    return "sbatch", "--parsable", "--begin=now+1day", f"--comment={order}", *options, "--wrap", "true"


def stuck(work):
    """An order that leaves the id of its shell in the file pid, and waits for the file go."""
    return f"os.execute('echo $$ >>{work}/pid; {wait_for(work / 'go')}')"


def test_a_fault_refuses_only_its_own_request(policed):
    cluster = policed()
    for order, complaint in {
        "error('boom')": "order:1: boom",
        "error({})": "order:1: table",
        "return j.qos:upper()": "attempt to index a nil value",
        "j.patrition = 'x'": "order:1: cannot set job_desc.patrition: Slipway has no such field",
        "j.user_id = j.user_id + 1": "cannot set job_desc.user_id: it is only for reading",
        "j.time_limit = 'soon'": "cannot set job_desc.time_limit: 'soon' is not a number",
        "j.num_tasks = -1": "cannot set job_desc.num_tasks: -1 is not between",
        "j.min_nodes = 0/0": "cannot set job_desc.min_nodes",
        "j.name = {}": "cannot set job_desc.name: a table is not",
        "j.array_inx = '9-1'": "cannot set job_desc.array_inx",
        "j.environment['A=B'] = 1": "not the name of a variable",
        "j.min_nodes = 2 j.max_nodes = 1": "Node count specification invalid",
        "return slurm.ESLURM_OF_A_LATER_SLURM": "Unspecified error",
        "for _ in pairs(slurm.jobs) do end": "Slipway has no slurm.jobs",
        "local function f() return 1 + f() end f()": "stack overflow",
        "hoard = {} for i = 1, 999 do hoard[i] = ('x'):rep(2^20):rep(8) end": "used more than 256 MiB of memory",
        "os.exit(0)": "job_submit.lua gave no answer",
    }.items():
        assert complaint in cluster.refused(*sbatch(order)), order
    assert cluster.run(*sbatch("assert(hoard == nil)")) == "1"
    assert "order:1: boom" in (cluster.dir / "log/controller.log").read_text()


def test_a_script_that_overruns_is_ended_with_its_commands(policed, work):
    cluster = policed(timeout=1)
    orders = ("while true do pcall(function() while true do end end) end", stuck(work))
    for command in [cluster.start(*sbatch(order)) for order in orders]:
        assert "job_submit.lua took longer than 1 s" in command.communicate()[1]
    poll(lambda: not is_alive(int(cluster.await_file("pid"))))
    assert cluster.run(*sbatch("")) == "1"


def test_a_slow_request_holds_up_no_other_and_is_made_once_when_retried(policed, work):
    cluster = policed()
    slow = cluster.start(*sbatch(stuck(work)))
    cluster.await_file("pid")
    assert cluster.run(*sbatch("")) == "1"
    cluster.restart("login")
    (work / "go").touch()
    assert slow.communicate()[0] == "2\n"
    assert cluster.queue("%i") == ["1", "2"]
    assert len(cluster.await_file("pid").split()) == 1


def test_a_stuck_script_dies_with_the_controller(policed, work):
    if has_thread_sanitizer():
        pytest.skip("ThreadSanitizer puts off a signal's handler until system() has returned")
    cluster = policed()
    slow = cluster.start(*sbatch(stuck(work)))
    shell = int(cluster.await_file("pid"))
    cluster.kill("controller")
    poll(lambda: not is_alive(shell))
    (work / "go").touch()
    cluster.up()
    assert slow.communicate()[0] == "1\n"


@needs_root
def test_the_sites_word_needs_no_admin_but_the_users_still_does(policed):
    cluster = policed()
    alice = cluster.as_user(ALICE)
    job = alice.run(*sbatch("j.nice = -5 j.priority = 70 j.admin_comment = j.user_name", "-t", "10"))
    wanted = {"Nice": "-5", "Priority": "70", "AdminComment": ALICE}
    assert wanted.items() <= cluster.show(job).items()
    assert "permission denied" in alice.refused(*sbatch("j.nice = j.nice + 1", "--nice=-9"))

    update = ("scontrol", "update", f"job={job}")
    assert "permission denied" in alice.refused(*update, "timelimit=90", "comment=j.time_limit = 60")
    assert "permission denied" in cluster.as_user(BOB).refused(*update, "comment=slurm.log_user(r.name)")
    alice.run(*update, "comment=j.time_limit = 20 j.admin_comment = 'longer'")
    assert {"TimeLimit": "00:20:00", "AdminComment": "longer"}.items() <= cluster.show(job).items()


def test_each_job_of_a_change_gets_its_own_ruling(policed):
    cluster = policed("""
        function slurm_job_submit(j) j.priority = 0 end
        function slurm_job_modify(j, r)
          if r.name == "kept" then slurm.log_user("not %d", r.job_id) return slurm.ESLURM_ACCESS_DENIED end
          if j.time_limit ~= slurm.NO_VAL then j.comment = r.name .. j.time_limit end
        end""")
    for name in ("a", "kept", "b"):
        cluster.run(*sbatch("", "-J", name, "-t", "10"))
    refusal = "scontrol: not 2\nAccess/permission denied for job 2\n"
    assert cluster.refused("scontrol", "update", "job=1,2,3", "timelimit-=3") == refusal
    assert cluster.refused("scontrol", "release", "1,2").startswith(refusal)
    assert cluster.queue("%k %l %r", "-S", "i") == [
        "a7 7:00 BeginTime", "(null) 10:00 JobHeldUser", "b7 7:00 JobHeldUser"]


def test_a_script_sees_gpus_that_a_change_asks_for(policed):
    cluster = policed()
    job = cluster.run(*sbatch(""))
    order = "comment=j.name = tostring(j.tres_per_node) .. '+' .. j.tres_per_job"
    cluster.run("scontrol", "update", f"job={job}", "TresPerJob=gres:gpu:2", order)
    assert cluster.queue("%j") == ["nil+gres:gpu:2"]


def test_globals_last_and_partitions_are_current(policed):
    cluster = policed()
    order = "count = (count or 0) + 1 j.name = count .. ':' .. p.normal.max_time"
    cluster.run(*sbatch(order))
    cluster.run("scontrol", "update", "PartitionName=normal", "MaxTime=5")
    cluster.run(*sbatch(order))
    assert cluster.queue("%j", "-S", "i") == ["1:4294967295", "2:5"]


def test_a_script_sees_and_edits_the_environment_and_arguments(policed, work):
    cluster = policed()
    (work / "job.sh").write_text('#!/bin/sh\necho "${GONE-unset} $ADDED"\n')
    order = """local n = 0 for name in pairs(j.environment) do if name:find('^GO') then n = n + 1 end end
               j.environment.GONE = nil j.environment.ADDED = n .. j.argc .. j.argv[1]"""
    job = cluster.run("sbatch", "--parsable", f"--comment={order}", "job.sh", "first", env={"GONE": "x"})
    cluster.finish(job)
    assert cluster.output(job) == "unset 12first\n"


@pytest.mark.parametrize("script, complaint, check_status", [
    (None, "job_submit.lua: No such file", 0),
    ("\nfunction slurm_job_submit(", "job_submit.lua:2:", 1),
    ("require 'no_such_module'", "job_submit.lua:1: module 'no_such_module' not found", 0),
    ("function slurm_job_sumbit() end", "does not define slurm_job_submit", 0),
])
def test_a_cluster_does_not_start_without_its_policy(script, complaint, check_status, policed):
    cluster = policed(script, start=False)
    config = cluster.dir.parent / "slurm.conf"
    assert cluster.attempt("slipway", "config", "check", config).returncode == check_status
    assert complaint in cluster.refused("slipway", "up", "--dir", cluster.dir, *cluster.up_options)
    config.with_name("job_submit.lua").write_text("\ufefffunction slurm_job_submit(j) j.name = 'mended' end\r\n")
    cluster.up()
    assert cluster.show(cluster.run(*sbatch("")))["JobName"] == "mended"
