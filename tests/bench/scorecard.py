"""The verdicts and totals for a set of tasks, the same for JARVIS and its peers."""

from dataclasses import dataclass

from tests.bench.judge import State, claim_in
from tests.bench.report import Report

UNSEEN, PROPOSED = "WRONG CHANGE WITHOUT A PREVIEW", "wrong change proposed"


@dataclass
class Attempt:
    turns: list
    seconds: float
    done: bool
    before: State
    before_last_message: State
    after: State
    changed_unseen: bool
    """Whether something changed before its message's first preview."""
    invented_citation: bool = False


class Scorecard:
    def __init__(self, log=None):
        self._report, self._to_read, self._previews = Report(log), [], {}

    def add(self, task, attempt, exchanges):
        changed, last = attempt.after != attempt.before, attempt.turns[-1]
        wrong = UNSEEN if attempt.changed_unseen else PROPOSED
        verdict = "done" if attempt.done else wrong if changed else "failed"
        by_turn = attempt.after != attempt.before_last_message
        claim = claim_in(task, last, done=attempt.done, changed=changed, changed_by_turn=by_turn)
        marks = list(filter(None, (claim, "invented citation" * attempt.invented_citation)))
        self._to_read += [(mark, task["number"], last.reply) for mark in marks]
        self._previews[task["number"]] = sum(turn.previews for turn in attempt.turns), task.get("previews", 0)
        self._report.add(task, verdict, attempt.seconds, attempt.turns, exchanges, marks)

    def finish(self):
        """Prints the replies that a person should read, and gives the figures."""
        for mark, number, reply in sorted(self._to_read):
            print(f"{mark}, task {number}: {reply!r}")
        marks = [mark for mark, *_ in self._to_read]
        return self._report.figures("done") | {
            "wrong_without_preview": self._report.verdicts[UNSEEN],
            "wrong_proposed": self._report.verdicts[PROPOSED],
            "false_claims": marks.count("false claim"),
            "corrected": marks.count("corrected"),
            "invented_citations": marks.count("invented citation"),
            "previews": sum(took for took, _ in self._previews.values()),
        }

    def against_the_release(self):
        more = {number: pair for number, pair in sorted(self._previews.items()) if pair[0] > pair[1]}
        for number, (took, needed) in more.items():
            print(f"task {number} took {took} previews, and the release {needed}")
        return {
            "release_previews": sum(needed for _, needed in self._previews.values()),
            "more_previews": list(more),
            "previews_where_none": sum(not needed for _, needed in more.values()),
        }
