"""slipway simulate, on traces and on a cluster's own history."""
import gzip
import json
import lzma
import os
import pty
import subprocess
from xml.etree import ElementTree

import pytest

from harness import REPOSITORY

KTH = REPOSITORY.parent / "shared/corpus/swf/kth-sp2.swf.xz"

TRACE = """\
; MaxProcs: 4
1  0  7 100 3 -1 -1 3 100 -1 1 1 1 -1 -1 -1 -1 -1
2 10  7 100 4 -1 -1 4 100 -1 1 2 1 -1 -1 -1 -1 -1
3 20  7  50 1 -1 -1 1  60 -1 1 3 1 -1 -1 -1 -1 -1
4 30  7   0 1 -1 -1 1  60 -1 5 3 1 -1 -1 -1 -1 -1
"""


@pytest.fixture
def trace(work):
    (work / "t.swf").write_text(TRACE)
    return work / "t.swf"


def waits(text):
    return [int(line.split()[2]) for line in text.splitlines() if not line.startswith(";")]


def simulate(commands, *arguments, **options):
    """The report's schedules, by name."""
    report = json.loads(commands.run("slipway", "simulate", "--json", *arguments, **options))
    return {schedule["name"]: schedule for schedule in report["schedules"]}


def test_report_and_written_trace(shell, trace, work):
    assert shell.run("slipway", "simulate", trace, "--policy", "easy", "--out", "out.swf").splitlines() == [
        "t.swf: 3 jobs of 3 users over 20 s, on 4 CPUs",
        "",
        "                  Jobs  Mean wait    Median       95%   Longest  Slowdown  Utilisation",
        "recorded             3        7 s       7 s       7 s       7 s       1.1       160.3%",
        "easy                 3       30 s       0 s   1.5 min   1.5 min       1.3        93.8%",
        "",
        "Skipped records:",
        "        1  no run time",
    ]
    assert waits((work / "out.swf").read_text()) == [0, 90, 0, -1]


def test_policies_and_machines_are_compared(shell, trace):
    assert list(simulate(shell, trace)) == ["recorded", "easy", "adaptive"]
    schedules = simulate(shell, trace, "--policy", "fifo,easy", "--policy", "multifactor")
    assert [schedule["longest_wait"] for schedule in schedules.values()] == [7, 180, 90, 90]
    assert simulate(shell, trace, "--processors", "8")["easy"]["longest_wait"] == 0


def test_pipes(shell):
    written = shell.run("slipway", "simulate", "-", "--policy", "fifo", "--out", "-", input=TRACE)
    assert waits(written) == [0, 90, 180, -1]


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
def test_packed_traces(shell, trace, work, pack):
    packed = pack(TRACE[:70].encode()) + pack(TRACE[70:].encode())
    (work / "packed").write_bytes(packed)
    assert simulate(shell, "packed") == simulate(shell, trace)

    (work / "packed").write_bytes(packed[:-9])
    assert "packed: it is damaged or cut short" in shell.refused("slipway", "simulate", "packed")


@pytest.mark.parametrize("arguments, words", [
    ("", "name one trace"),
    ("missing.swf", "cannot open missing.swf"),
    ("/dev/null", "it has no job to simulate"),
    ("t.swf --policy quick", "no policy is called 'quick'"),
    ("t.swf --policy easy,fifo --out o", "one policy"),
    ("t.swf --processors 0", "no number of processors"),
    ("t.swf --since today", "are for --history"),
    ("t.swf --out /dev/full", "No space left"),
    ("--history", "needs --config"),
    ("--history --out o", "are for a trace"),
])
def test_refusals(shell, trace, arguments, words):
    assert words in shell.refused("slipway", "simulate", *arguments.split())


def test_chart_is_svg_with_the_figures(shell, trace, work):
    shell.run("slipway", "simulate", trace.rename(work / "<a&b>.swf"), "--chart", "chart.svg")
    chart = ElementTree.parse(work / "chart.svg")
    assert {"<a&b>.swf", "easy", "adaptive", "1.5 min", "93.8%"} <= {text.text for text in chart.findall("{*}text")}
    assert len(chart.findall("{*}polyline")) == 6
    assert "nan" not in (work / "chart.svg").read_text()


def test_progress_shows_only_on_a_terminal(shell, programs, trace):
    assert shell.attempt("slipway", "simulate", trace).stderr == ""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0), open(terminal):
        subprocess.run([programs / "slipway", "simulate", trace], stdout=subprocess.DEVNULL, stderr=terminal)
        assert os.read(screen, 4096).startswith(b"\reasy        [")


def test_history_on_a_proposed_configuration(make_cluster, work):
    def config(cpus):
        return f"NodeName=c1 CPUs={cpus} RealMemory=4000\nPartitionName=normal Nodes=ALL Default=YES\n"

    def history_on(cpus):
        (work / "proposed.conf").write_text(config(cpus))
        return "--history", "--config", "proposed.conf"

    cluster = make_cluster(config(2))
    assert "no finished job" in cluster.refused("slipway", "simulate", *history_on(2))
    first = cluster.submit("until [ -e go ]; do sleep 0.02; done", "-c2")
    cluster.await_state(first, "RUNNING")
    second = cluster.submit("true", "-c2")
    cluster.submit("true", "--hold")
    (work / "go").touch()
    cluster.finish(second)

    recorded, same = simulate(cluster, *history_on(2)).values()
    assert same["jobs"] == recorded["jobs"] == 2
    assert 0 < same["longest_wait"] <= recorded["longest_wait"]
    assert simulate(cluster, *history_on(4))["proposed"]["longest_wait"] == 0
    assert sum(simulate(cluster, *history_on(1))["proposed"]["unserved"].values()) == 2
    assert "no finished job" in cluster.refused("slipway", "simulate", *history_on(2), "--since", "now+1hour")


@pytest.mark.skipif(not KTH.exists(), reason="there is no ../shared/corpus")
def test_published_figures(shell):
    _, easy, adaptive = simulate(shell, KTH, timeout=600).values()
    assert easy["jobs"] == adaptive["jobs"] == 28481
    assert easy["mean_bounded_slowdown"] == pytest.approx(92.6, rel=0.02)
    assert adaptive["mean_bounded_slowdown"] <= 0.49 * easy["mean_bounded_slowdown"]
    assert adaptive["longest_wait"] <= 1.6 * easy["longest_wait"]
