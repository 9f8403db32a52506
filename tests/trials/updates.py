"""`kill -9` at every stage of the app's update. The old version or the new one runs, with all that it was told."""

import os
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.rig.bundle import follow, launched, package, wheel_of
from tests.rig.releases import ReleaseFeed

KILLS = int(os.environ.get("TRIAL_KILLS", 12))


def test_updates(ollama, tmp_path):
    app, outcomes = Path(package("--linux", "--out", tmp_path / "apps")), Counter()
    with launched(app, tmp_path, ollama) as (owner, _), ReleaseFeed() as feed:

        def update_whole(version):
            feed.publish(wheel_of(str(version), tmp_path))
            began = time.monotonic()
            assert (done := owner.run("update")).returncode == 0, done.stderr
            assert owner.run("--version").stdout.startswith(f"{version}!")
            return time.monotonic() - began

        follow(owner, feed)
        seconds = update_whole(1)
        for number in range(KILLS):
            assert "Noted" in owner.run("ask", f"remember that Locker {number} is mine").stdout
            before, version = owner.run("--version").stdout, number + 2
            feed.publish(wheel_of(str(version), tmp_path))
            update = subprocess.Popen([owner.bin / "jarvis", "update"], env=owner.environment, start_new_session=True)
            with suppress(subprocess.TimeoutExpired):
                update.wait(seconds * (number + 1) / KILLS)
            if update.poll() is None:
                os.killpg(update.pid, signal.SIGKILL)
            ending, now = "killed" if update.wait() else "finished", owner.run("--version").stdout
            assert now == before or now.startswith(f"{version}!")
            outcomes[f"{ending}, on the {'old' if now == before else 'new'} version"] += 1
            facts = {each["text"] for each in owner.json("memory", "list")["facts"]}
            assert facts == {f"Locker {each} is mine" for each in range(number + 1)}
        update_whole(KILLS + 2)
        assert len(owner.json("memory", "list")["facts"]) == KILLS
    print(f"\nAn update takes {seconds:.0f} s. {dict(outcomes)}")
