"""Submits jobs to a site while faults befall it. The seed decides the jobs and the faults, but not their timing."""
import collections
import contextlib
import random
import time

import faults
from fault_ledger import JOB, OPTIONS, SUBMITTER, TASKS_OF_AN_ARRAY, Ledger, attempts_in, breaches
from harness import PATIENCE, poll

SUBMITTERS = 3
LONGEST_FAULT_SECONDS = 0.4


class Trial:
    def __init__(self, network, folder, work, jobs, seed):
        self.site = faults.Site(network, folder, store_megabytes=48 + jobs // 100)
        self.chance = random.Random(seed)
        self.inflicted = collections.Counter()
        self._jobs_left = jobs
        self._ledger = work / "ledger"
        self._ledger.touch()
        (work / "job.sh").write_text(JOB)

    def run(self, rounds):
        """Each round is a list of faults that strike together, amid its share of the jobs."""
        for done, together in enumerate(rounds):
            self._play(together, self._jobs_left // (len(rounds) - done))
        poll(self._has_settled, "the queue to drain, and every node to be in service")

    def _play(self, together, jobs):
        plan = self._plan(jobs)
        # The ledger grows by at least so much before the round is over.
        moment = self._ledger.stat().st_size + self.chance.randrange(10 * len(plan) + 1)
        submitters = [self._start_submitter(plan[first::SUBMITTERS]) for first in range(SUBMITTERS)]
        poll(lambda: self._revived() and self._ledger.stat().st_size >= moment, "the load to rise")
        with contextlib.ExitStack() as stack:
            for fault in together:
                stack.enter_context(fault(self.site, random.Random(self.chance.random())))
                self.inflicted[fault.__name__] += 1
            time.sleep(self.chance.uniform(0, LONGEST_FAULT_SECONDS))
        self.site.revive()
        assert [submitter.wait(PATIENCE) for submitter in submitters] == [0] * SUBMITTERS

    def _plan(self, jobs):
        lines = []
        goal = self._jobs_left - jobs
        while self._jobs_left > goal:
            kind, = self.chance.choices(list(OPTIONS), weights=[10, 6, 1, 1])
            if kind == "array" and self._jobs_left - goal < TASKS_OF_AN_ARRAY:
                continue
            lines.append(f"{kind}-{self._jobs_left} {self.chance.choice([0, 0, 0.02, 0.2])} {OPTIONS[kind]}\n")
            self._jobs_left -= TASKS_OF_AN_ARRAY if kind == "array" else 1
        return lines

    def _start_submitter(self, lines):
        script = f"printf %s \"$1\" | {{ {SUBMITTER} }}"
        return self.site.login.start("sh", "-c", script, self._ledger, "".join(lines), stdout=None, stderr=None)

    def _revived(self):
        self.site.revive()
        return True

    def _has_settled(self):
        head = self.site.head
        return self._revived() and not head.queue("%i") and head.run("sinfo", "-ho", "%D %t") == "3 idle"

    def verdict(self):
        """Returns the promises that were broken, and how often each thing happened."""
        ledger = Ledger(self._ledger.read_text())
        history = self.site.head.history("JobID,JobName,State", "--duplicates", "-S2000-01-01", "-Enow+7days")
        found = breaches(ledger, history,
                         may_refuse="full_store" in self.inflicted,
                         may_kill=any(fault.__name__ in self.inflicted for fault in faults.DEADLY),
                         may_give_back="full_spool" in self.inflicted)
        counts = collections.Counter(accepted=len(ledger.accepted), refused=len(ledger.refused))
        for *earlier, last in attempts_in(history)[0].values():
            counts.update([f"ended as {last}", *(f"attempts ended as {state}" for state in earlier)])
        return [*self.site.complaints, *found], counts


def mixed_rounds(kinds, count, seed):
    """Each kind leads a round in its turn, and most have a second fault beside them."""
    chance = random.Random(seed)
    leaders = [kinds[turn % len(kinds)] for turn in range(count)]
    chance.shuffle(leaders)
    rounds = []
    for leader in leaders:
        others = [kind for kind in kinds if kind is not leader and kind not in faults.SOLITARY]
        is_alone = leader in faults.SOLITARY or not others or chance.random() < 0.3
        together = [leader] if is_alone else [leader, chance.choice(others)]
        # A daemon that is paused could not start with its new clock.
        rounds.append(sorted(together, key=lambda kind: kind is not faults.skewed_clock))
    return rounds
