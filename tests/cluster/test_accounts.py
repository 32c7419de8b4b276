"""sacctmgr beyond the recorded scenarios: durability, rights, privacy, and files that Slurm 22.05 does not write."""
import pytest

from harness import ALICE, BOB, needs_root, poll

pytestmark = [needs_root, pytest.mark.enforcing]

OPEN_CLUSTER = "NodeName=c1 CPUs=4 RealMemory=4000 Gres=gpu:a100:2\nPartitionName=normal Nodes=ALL Default=YES"
DENIED = "Access/permission denied"


def change(shell, words):
    return shell.run("sacctmgr", "-i", *words.split())


def refusal(shell, words):
    return shell.refused("sacctmgr", "-i", *words.split())


def show(shell, words):
    return shell.run("sacctmgr", "-nP", "show", *words.split()).splitlines()


def everything(shell):
    return show(shell, "assoc") + show(shell, "user withcoord") + show(shell, "account") + show(shell, "qos")


def load(shell, text, *options):
    (shell.work / "tree.cfg").write_bytes(text.encode())
    return shell.attempt("sacctmgr", "-i", "load", "tree.cfg", *options)


def plant(cluster):
    """Alice coordinates physics, and Bob is in arts."""
    for words in ("add qos fast", "add account physics MaxJobs=10 MaxTRES=cpu=4", "add account arts",
                  f"add user {ALICE} account=physics", f"add user {BOB} account=arts",
                  f"add coordinator account=physics names={ALICE}"):
        change(cluster, words)
    return cluster


@pytest.fixture
def tree(cluster):
    return plant(cluster)


def test_the_tree_and_its_limits_outlast_the_controller(tree):
    change(tree, f"modify user {ALICE} set MaxSubmitJobs=0 qos+=fast")
    before = everything(tree)
    tree.restart("controller")
    assert everything(tree) == before
    assert "AssocMaxSubmitJobLimit" in tree.as_user(ALICE).refused("sbatch", "-q", "fast", "--wrap", "true")


def test_edits_made_at_once_are_all_kept(cluster):
    names = [f"team{number:02}" for number in range(16)]
    editors = [cluster.start("sacctmgr", "-i", "add", "account", name) for name in names]
    assert [editor.wait() for editor in editors] == [0] * len(names)
    assert show(cluster, "account format=account") == ["root", *names]
    assert len(set(show(cluster, "assoc format=id"))) == len(names) + 2


def test_no_answer_changes_nothing(cluster):
    assert cluster.run("sacctmgr", "add", "account", "physics").endswith("Changes Discarded")
    assert show(cluster, "account physics") == []


@pytest.mark.parametrize("name", ["linux", "elsewhere"])
def test_adding_a_cluster_succeeds_and_changes_nothing(cluster, name):
    cluster.run("sacctmgr", "--immediate", "add", "cluster", f"name={name}")
    assert show(cluster, "cluster format=cluster") == ["linux"]


def test_an_edit_that_would_spoil_the_tree_is_refused_whole(tree):
    change(tree, "modify account physics set qos+=fast defaultqos=fast")
    before = everything(tree)
    for words, complaint in {
        "modify account physics set qos-=fast": "don't have access to their default qos",
        "modify account root set parent=arts": "can't have a parent",
        "modify cluster linux set fairshare=parent": "no parent to inherit from",
        "modify qos fast set preempt=fast": "loop",
        "modify qos fast set usagefactor=nan": "UsageFactor",
        "modify qos fast set flags=UsageFactorSafe": "UsageFactorSafe is not supported",
        "modify account arts set GrpJobsAccrue=1": "GrpJobsAccrue is not supported",
        "modify account arts set MaxJobs=4294967296": "Invalid value",
        "modify account arts set GrpTRES=cpu=-2": "Invalid value",
        "add account good,b|ad": "cannot name an account",
        f"add user lp,{ALICE} account=arts,nosuch": "doesn't exist",
        "delete user root": "cannot be removed",
        "delete qos normal": "cannot be removed",
        "archive dump": "not supported",
    }.items():
        assert complaint in refusal(tree, words), words
    assert everything(tree) == before


def test_an_empty_name_selects_nothing(tree):
    before = everything(tree)
    for words in ("delete user name=", "delete account name=", f"delete user {ALICE} account="):
        assert tree.attempt("sacctmgr", "-i", *words.split()).stdout == " Nothing deleted\n"
    assert everything(tree) == before


def test_what_a_job_uses_is_not_removed(tree):
    change(tree, "modify account arts set qos+=fast")
    job = tree.as_user(BOB).submit("true", "-H", "-q", "fast")
    for words in ("delete qos fast", "delete account arts", f"delete user {BOB}"):
        assert "Job(s) active" in refusal(tree, words)
    tree.run("scancel", job)
    change(tree, "delete qos fast")
    change(tree, "delete account arts")
    assert show(tree, f"user {BOB}") == [f"{BOB}||None"]


def test_a_user_may_choose_only_their_default_account(tree):
    change(tree, f"add user {BOB} account=physics")
    bob = tree.as_user(BOB)
    change(bob, f"modify user {BOB} set defaultaccount=physics")
    assert tree.queue("%a", "-j", bob.submit("true", "-H")) == ["physics"]
    for words in (f"modify user {BOB} set adminlevel=operator", f"modify user {BOB} set maxjobs=1",
                  f"modify user {ALICE} set defaultwckey=k", f"add coordinator account=arts names={BOB}",
                  f"modify user {BOB} account=arts set rawusage=0", f"delete user {ALICE}"):
        assert DENIED in refusal(bob, words), words


def test_a_coordinator_manages_what_is_beneath_their_account(tree):
    alice = tree.as_user(ALICE)
    for words in ("add account optics parent=physics MaxJobs=5", "add user lp account=optics MaxTRES=cpu=2",
                  f"add user {BOB} account=optics", "modify account optics set MaxJobs=10 Description=light",
                  "delete user lp account=optics"):
        change(alice, words)
    for words in ("modify account physics set MaxJobs=20", "modify account optics set MaxJobs=11",
                  f"modify user {ALICE} set MaxTRES=cpu=5", f"modify user {ALICE} set qos+=fast",
                  f"modify user {ALICE} set priority=9", "modify account optics set parent=arts",
                  "modify account arts set parent=physics", "add account music", "add user lp account=arts",
                  "add user lp account=optics adminlevel=admin", f"modify user {BOB} set defaultaccount=optics",
                  f"delete user {BOB}", "add qos mine"):
        assert DENIED in refusal(alice, words), words
    alice.run("scancel", tree.as_user(BOB).submit("true", "-H", "-A", "optics"))
    assert DENIED in alice.refused("scancel", tree.as_user(BOB).submit("true", "-H", "-A", "arts"))


def test_an_operator_manages_accounts_and_an_admin_everything(tree):
    bob = tree.as_user(BOB)
    change(tree, f"modify user {BOB} set adminlevel=operator")
    change(bob, "modify account physics set MaxJobs=20")
    for_admins = ("add qos mine", f"modify user {ALICE} set adminlevel=operator", "modify account arts set rawusage=0")
    for words in for_admins:
        assert DENIED in refusal(bob, words), words
    change(tree, f"modify user {BOB} set adminlevel=admin")
    for words in for_admins:
        change(bob, words)
    bob.run("scontrol", "update", "NodeName=c1", "State=DRAIN", "Reason=mine")


def test_private_data_hides_other_users_and_accounts(make_cluster):
    cluster = plant(make_cluster(extra="PrivateData=accounts,users"))
    alice, bob = cluster.as_user(ALICE), cluster.as_user(BOB)
    assert show(bob, "user format=user") == [BOB]
    assert show(bob, "account") == []
    assert show(bob, "assoc format=account,user,qos") == ["root||normal", "arts||normal", f"arts|{BOB}|normal"]
    assert show(alice, "account format=account") == ["physics"]
    change(alice, f"add user {BOB} account=physics")
    assert show(cluster, f"user {BOB} withassoc format=defaultaccount,account") == ["arts|arts", "arts|physics"]


def test_without_enforcement_any_account_will_do_and_no_limit_holds(make_cluster):
    cluster = plant(make_cluster(OPEN_CLUSTER))
    change(cluster, "modify account physics set MaxJobs=0")
    for account in ("physics", "unheard-of"):
        job = cluster.as_user(ALICE).submit("true", "-A", account)
        assert cluster.finish(job) == "COMPLETED|0:0"
        assert cluster.history("Account", "-j", job) == [account]


def test_a_waiting_job_starts_when_its_limit_is_lifted(tree):
    change(tree, "modify account arts set GrpJobs=0")
    job = tree.as_user(BOB).submit("true")
    poll(lambda: tree.queue("%r", "-j", job) == ["AssocGrpJobsLimit"])
    change(tree, "modify account arts set GrpJobs=-1")
    assert tree.finish(job) == "COMPLETED|0:0"


def test_a_relative_list_of_qos_follows_the_parents(tree):
    change(tree, "add qos slow")
    change(tree, f"modify user {BOB} set qos+=fast")
    change(tree, "modify account arts set qos-=normal")
    change(tree, "modify cluster linux set qos+=slow")
    assert show(tree, f"assoc user={BOB} format=qos") == ["fast,slow"]


def test_a_dump_with_qos_makes_the_same_tree_on_a_cluster_of_another_name(make_cluster):
    old, new = plant(make_cluster(OPEN_CLUSTER, "ClusterName=old")), make_cluster(OPEN_CLUSTER)
    change(old, "add qos slow MaxTRESPerUser=gres/gpu:a100=1,mem=1536 PreemptExemptTime=1:30 UsageFactor=0.25")
    change(old, "modify qos fast set Preempt=slow Flags=DenyOnLimit MaxWall=90")
    old.run("sacctmgr", "-i", "modify", "account", "arts", "set", "Description=it's #1: art", "qos+=slow")
    old.run("sacctmgr", "dump", "old", "withqos")
    change(new, "load old.cfg")
    assert everything(new) == [line.replace("old|", "linux|") for line in everything(old)]


def test_a_file_loads_as_other_programs_write_it(make_cluster):
    cluster = make_cluster(OPEN_CLUSTER)
    loaded = load(cluster, "\ufeffQOS - 'long':Description='long':MaxWallDurationPerJob=2-00:00:00:LimitFactor=2\r\n"
                           "Cluster - linux\r\n\r\n"
                           'Account - "Deep-Sea":GrpTRES=cpu=8,gres/gpu:a100=1:QOS+=long  # new\r\n'
                           f"Parent - deep-sea\r\nUser - {BOB}:DefaultAccount='(null)':MaxJobsAccrue=3:Coordinator=far")
    assert loaded.returncode == 0
    for warning in ("line 1: LimitFactor is not supported", "line 6: MaxJobsAccrue", "unknown account far"):
        assert warning in loaded.stderr
    assert show(cluster, "qos long format=maxwall") == ["2-00:00:00"]
    assert show(cluster, "assoc account=deep-sea format=user,grptres,qos") == [
        "|cpu=8,gres/gpu:a100=1|long,normal", f"{BOB}||long,normal"]


def test_a_bad_file_is_refused_whole_with_its_line(tree):
    before = everything(tree)
    for line in ("Parent - nosuch", "Account - x:QOS=nosuch", "Account - x:Description='open", "Acount - x", "nonsense",
                 "User - lp:DefaultAccount=arts", "Account - fine", "Cluster - two"):
        loaded = load(tree, f"Cluster - linux\nAccount - fine\nParent - fine\n{line}\n", "clean")
        assert loaded.returncode == 1 and "line(4)" in loaded.stderr, line
    assert load(tree, "", "clean").returncode == 1
    assert everything(tree) == before


def test_a_clean_load_removes_what_the_file_lacks(tree):
    assert load(tree, f"Cluster - linux\nAccount - physics\nParent - physics\nUser - {BOB}\n", "clean").returncode == 0
    assert show(tree, "assoc format=account,user,maxjobs") == ["root||", "root|root|", "physics||", f"physics|{BOB}|"]
    assert show(tree, "user withcoord") == [f"{BOB}|physics|None|", "root|root|Administrator|"]
