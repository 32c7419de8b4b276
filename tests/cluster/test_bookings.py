"""qrsub, qrstat and qrdel, by the day and by the clock."""
import datetime
from xml.etree import ElementTree

import pytest

from harness import ALICE, BOB, CONFIGS, needs_root, wait_for

pytestmark = needs_root

FIRST = datetime.datetime.now(datetime.timezone.utc).date() + datetime.timedelta(days=5)


def day(offset, form="%Y%m%d"):
    return (FIRST + datetime.timedelta(days=offset)).strftime(form)


def denial(user, *words):
    """These commands print the controller's refusals on standard output."""
    result = user.attempt(*words)
    assert (result.returncode, result.stderr) == (1, "")
    return result.stdout


def details(cluster, number):
    return {line[:30].strip(): line[31:] for line in cluster.run("qrstat", "-ar", number).splitlines()[1:]}


@pytest.fixture
def abci(make_cluster):
    """Alice manages the group lab, and Bob belongs to it."""
    cluster = make_cluster(config=CONFIGS / "abci.conf")
    cluster.run("sacctmgr", "-i", "add", "account", "lab", "Points=1000")
    cluster.run("sacctmgr", "-i", "add", "user", f"{ALICE},{BOB}", "account=lab")
    cluster.run("sacctmgr", "-i", "add", "coordinator", "account=lab", f"names={ALICE}")
    return cluster


def test_manager_books_by_the_day_and_cancels(abci):
    alice, bob = abci.as_user(ALICE), abci.as_user(BOB)
    week = ("qrsub", "-a", day(0), "-d", "7", "-g", "lab", "-n", "2", "-N", "Reserve_for_AI")
    assert "must be a manager of the group" in denial(bob, *week)
    # The times are the controller's, whatever the caller's zone.
    assert alice.run(*week, env={"TZ": "JST-9"}) == "Your advance reservation 1 has been granted"
    job = bob.run("qsub", "-terse", "-g", "lab", "-ar", "1", "-l", "rt_F=2,h_rt=100:00:00", input="true")
    abci.restart("controller")

    start, end = day(0, "%m/%d/%Y"), day(7, "%m/%d/%Y")
    assert bob.run("qrstat").splitlines() == [
        "ar-id      name       owner        state start at             end at               duration    sr",
        "-" * 100,
        f"         1 Reserve_fo root         w     {start} 10:00:00  {end} 09:30:00  167:30:00    false"]
    assert details(bob, 1)["granted_slots_list"] == "gpu@g0001=80,gpu@g0002=80"
    assert {f"{day(-1, '%m/%d/%Y')}  3", f"{start}  1", f"{end}  3"} < set(bob.run("qrstat", "--available").split("\n"))
    assert " 504.0000 " in bob.run("show_point")
    assert "no suitable queues" in denial(alice, "qrsub", "-a", day(6), "-e", day(8), "-n", "2")

    assert "must be a manager of the group" in denial(bob, "qrdel", "1")
    assert denial(alice, "qrdel", "1,2") == 'denied: advance_reservation "2" does not exist\n'
    assert alice.run("qrdel", "1") == f"{ALICE} has deleted advance_reservation 1"
    assert abci.finish(job).startswith("CANCELLED")
    assert " 504.0000 " not in bob.run("show_point")
    abci.restart("controller")
    assert alice.run(*week) == "Your advance reservation 2 has been granted"


def test_bad_bookings_by_the_day_cost_nothing(abci):
    alice = abci.as_user(ALICE)
    for words, complaint in [(("-d", "31"), "from 1 to 30 days"), (("-d", "30"), "short of points"),
                             (("-d", "1", "-l", "rt_G.small"), "the valid types are rt_F"),
                             (("-d", "1", "-pe", "mpi", "4"), "only by -l TYPE"),
                             (("-d", "1", "-N", "a:b"), "not a valid object name"),
                             (("-d", "1", "-a", day(40)), "opens at"), (("-d", "1", "-a", day(-5)), "closed at"),
                             (("-d", "1", "-e", day(2)), "does not correspond"), ((), "missing value")]:
        assert complaint in denial(alice, "qrsub", "-a", day(0), "-n", "1", *words)
    assert 'Wrong date format "20270230"' in alice.refused("qrsub", "-a", "20270230", "-d", "1", "-n", "1")
    assert "both admits" in abci.refused("qrsub", "-d", "60", "-u", f"{BOB},!{BOB}")
    assert "must be operator" in denial(alice, "qrsub", "-d", "60")
    assert alice.run("qrstat") == ""
    assert alice.run("show_point").splitlines()[1].split()[3] == "0.0000"


def test_end_of_a_booking_takes_its_jobs(abci):
    abci.run("qrsub", "-d", "600", "-l", "rt_F=1", "-u", BOB)
    submit = ("qsub", "-terse", "-cwd", "-ar", "1", "-l", "rt_F=1")
    running, waiting = (abci.as_user(BOB).run(*submit, input=wait_for("never")) for _ in range(2))
    abci.as_user(ALICE).refused(*submit, input="true")
    abci.await_state(running, "RUNNING")
    abci.run("scontrol", "update", "reservation=ar_1", "endtime=now+3")
    assert abci.finish(running).startswith("TIMEOUT")
    assert abci.finish(waiting).startswith("CANCELLED")
    assert abci.run("qrstat") == ""


def test_both_dialects_see_the_same_reservations(abci):
    abci.run("scontrol", "create", "reservation=a<b", "starttime=now", "duration=60", "users=root", "nodes=g0003")
    abci.run("qrsub", "-d", "1:0:0", "-pe", "mpi", "81")
    assert abci.run("qrstat").splitlines()[3].split()[:3] == ["2", "root", "r"]
    assert "Nodes=g[0001-0002]" in abci.run("scontrol", "show", "reservation", "ar_2")
    job = abci.run("qsub", "-terse", "-cwd", "-ar", "1", input="true")
    abci.finish(job)
    assert abci.history("NodeList", "-j", job) == ["g0003"]

    abci.run("scontrol", "update", "nodename=g0003", "state=drain", "reason=fan")
    assert details(abci, 1)["message"] == "reserved queue gpu@g0003 is disabled"
    listed = ElementTree.fromstring(abci.run("qrstat", "-xml", "-explain"))
    assert [(each.findtext("name"), each.findtext("state")) for each in listed] == [("a<b", "E"), ("", "r")]
    granted = ElementTree.fromstring(abci.run("qrstat", "-xml", "-ar", "2")).iter("granted_slots")
    assert [each.get("queue_instance") for each in granted] == ["gpu@g0001", "gpu@g0002"]
