"""What users and jobs saw, as they wrote it down themselves, to be held against what the cluster says.

    accepted NAME ID             began NAME TASK ATTEMPT          step NAME TASK ATTEMPT RANK
    refused NAME WORDS...        ended NAME TASK ATTEMPT

Each try at a submission has a name of its own, which begins with the job's kind.
"""
import collections

TASKS_OF_AN_ARRAY = 5
OPTIONS = {
    "plain": "",
    "once": "--no-requeue",
    "array": f"--array=1-{TASKS_OF_AN_ARRAY}",
    "wide": "--nodes=2",
}

# The arguments are the ledger, and how long it runs.
JOB = """#!/bin/sh
run="$SLURM_JOB_NAME ${SLURM_ARRAY_TASK_ID:-0} ${SLURM_RESTART_COUNT:-0}"
echo "began $run" >>"$1"
[ "$2" = 0 ] || sleep "$2"
[ "$SLURM_JOB_NUM_NODES" = 1 ] || srun sh -c 'echo "step $0 $SLURM_PROCID" >>"$1"' "$run" "$1"
echo "ended $run" >>"$1"
"""

# Reads lines of NAME SECONDS OPTION, and tries each until it is accepted.
SUBMITTER = """
while read -r name seconds option; do
    try=1
    until said=$(sbatch --parsable -o /dev/null -J "$name.$try" $option job.sh "$0" "$seconds" 2>&1 </dev/null); do
        echo refused "$name.$try" $said >>"$0"
        try=$((try + 1))
        sleep 0.05
    done
    echo "accepted $name.$try $said" >>"$0"
done
"""


def kind_of(name):
    return name.partition("-")[0]


def tasks_of(name):
    return range(1, TASKS_OF_AN_ARRAY + 1) if kind_of(name) == "array" else [0]


class Ledger:
    def __init__(self, text):
        self.accepted, self.refused = {}, {}
        self.steps = collections.Counter()
        self.stories = collections.defaultdict(list)  # Of each job and task, in order: (began or ended, attempt).
        for what, name, *rest in map(str.split, text.splitlines()):
            if what == "accepted":
                self.accepted[name] = " ".join(rest)
            elif what == "refused":
                self.refused[name] = " ".join(rest)
            elif what == "step":
                self.steps[name, *map(int, rest)] += 1
            else:
                self.stories[name, int(rest[0])].append((what, int(rest[1])))


def attempts_in(history):
    """From sacct's JobID|JobName|State for every attempt: the states of each job and task, and the ids by name."""
    states, ids = collections.defaultdict(list), collections.defaultdict(set)
    for line in history:
        job, name, state = line.split("|")
        number, _, task = job.partition("_")
        states[name, int(task or 0)].append(state)
        ids[name].add(number)
    return states, ids


def breaches(ledger, history, may_refuse=False, may_kill=False, may_give_back=False):
    """Yields a sentence for each promise that was broken."""
    states, ids = attempts_in(history)
    for name, words in ledger.refused.items():
        if not may_refuse or "is full" not in words:
            yield f"{name} was refused: {words}"
    for name in (ids.keys() | {name for name, _ in ledger.stories}) - ledger.accepted.keys():
        yield f"{name} exists, and was never accepted"
    for number, count in collections.Counter(ledger.accepted.values()).items():
        if count > 1:
            yield f"the id {number} was given out {count} times"
    for step, count in ledger.steps.items():
        if count > 1:
            yield f"the step {step} ran {count} times"

    for name, number in ledger.accepted.items():
        if ids[name] != {number}:
            yield f"{name} was accepted as {number}, and the history has it as {sorted(ids[name])}"
        for task in tasks_of(name):
            story, attempts = ledger.stories[name, task], states[name, task]
            if flaw := flaw_in(kind_of(name), story, attempts, may_kill, may_give_back):
                yield f"{name}, task {task} of job {number}, {flaw}: it wrote {story}, and the history has {attempts}"
        ranks_run = [ledger.steps[name, 0, 0, rank] for rank in (0, 1)]
        if kind_of(name) == "wide" and not (may_kill or may_give_back) and ranks_run != [1, 1]:
            yield f"{name}, job {number}, lost a step"


def flaw_in(kind, story, states, may_kill, may_give_back):
    begun = [attempt for what, attempt in story if what == "began"]
    if len(set(begun)) != len(begun) or (kind == "once" and len(begun) > 1):
        return "ran twice"
    if story != sorted(story, key=lambda line: line[1]):
        return "ran on beside its next attempt"
    if not states or any(attempt >= len(states) for attempt in begun):
        return "is lost"

    excuses = {"NODE_FAIL"} if may_kill else set()
    if may_kill or may_give_back:
        excuses.add("REQUEUED")
    for attempt, state in enumerate(states[:-1]):
        # One node of a wide job may give it back after the other has begun.
        if state not in excuses or (state == "REQUEUED" and attempt in begun and kind != "wide"):
            return "was requeued without cause"
    if states[-1] == "COMPLETED":
        return None if ("ended", len(states) - 1) in story else "never came to its end"
    return None if (kind, states[-1]) == ("once", "NODE_FAIL") and may_kill else "did not complete"
