"""What a run prints and logs for each task, and the totals that all benchmarks share."""

import sys
from collections import Counter, defaultdict

from tests.rig.prompt_text import show_call, show_request
from tests.rig.recorder import usage

LONGEST_CALL, LONGEST_REPLY = 200, 400


class Report:
    def __init__(self, log=None):
        self.verdicts, self._log = Counter(), log
        self._by_kind, self._exchanges, self._seconds = defaultdict(list), [], 0
        if log:
            try:
                log.write_text("")
            except OSError as error:
                sys.exit(f"--log can't be written: {error}. Choose a file in a folder that exists.")

    def add(self, task, verdict, seconds, turns, exchanges, marks=()):
        self.verdicts[verdict] += 1
        self._by_kind[task["kind"]].append(verdict)
        self._exchanges += exchanges
        self._seconds += seconds
        calls = " ".join(_call(call) for turn in turns for call in turn.calls) or "no calls"
        last, label = turns[-1], f"{task['number']} {task['kind']}".strip()
        notes = "".join(f" ({each})" for each in (*last.notices, last.error) if each).replace("\n", " ")
        previews = sum(turn.previews for turn in turns)
        line = (
            f"{label}: {', '.join((verdict, *marks))}, {seconds:.1f} s, {previews} previews "
            f"[{last.agent}] {calls} -> {last.reply[:LONGEST_REPLY]!r}{notes}"
        )
        print(line, flush=True)
        if self._log:
            with self._log.open("a", encoding="utf-8") as log:
                print(f"======== {line}\nREQUEST {task['request']}", *map(_exchange, exchanges), sep="\n\n", file=log)

    def figures(self, *good):
        """The score is the share of tasks with one of the `good` verdicts."""
        done, count = sum(self.verdicts[each] for each in good), self.verdicts.total()
        kinds = {kind: f"{sum(v in good for v in all_)}/{len(all_)}" for kind, all_ in self._by_kind.items() if kind}
        return {
            "score": round(done / count, 3),
            "done": done,
            "tasks": count,
            **({"by_kind": kinds} if kinds else {}),
            "seconds": round(self._seconds, 1),
            "seconds_per_task_done": round(self._seconds / done, 1) if done else None,
            **usage(self._exchanges),
        }


def _call(call):
    outcome = call.get("outcome", "done")
    return show_call(call)[:LONGEST_CALL] + f"={outcome}" * (outcome != "done")


def _exchange(exchange):
    counts = f"{exchange.tokens_read} tokens read, about {exchange.tokens_new} new, {exchange.tokens_written} written"
    answer = (exchange.thinking, exchange.text, *(f"CALL {show_call(each)}" for each in exchange.calls), exchange.error)
    heading = f"-------- {counts if exchange.finished else 'unfinished'}, {exchange.seconds} s"
    return "\n".join(filter(None, (heading, show_request(exchange.request), "[ANSWER]", *answer)))
