"""Set-up's progress: bars at a terminal, and plain lines in a pipe or a log."""

from typing import Any

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TaskID, TimeElapsedColumn


def show_progress(console: Console, *, sized: bool = False) -> Progress:
    if not console.is_terminal:
        return LoggedProgress(console=console, disable=True)
    amounts = (BarColumn(), DownloadColumn()) if sized else ()
    return Progress(
        SpinnerColumn(), "{task.description}", *amounts, TimeElapsedColumn(), console=console, transient=True
    )


class LoggedProgress(Progress):
    """A line when a task starts, and one for each tenth of it."""

    def add_task(self, description: str, *args: Any, **details: Any) -> TaskID:
        self.console.print(description)
        return super().add_task(description, *args, **details)

    def update(self, task_id: TaskID, **changes: Any) -> None:
        task = self._tasks[task_id]
        before = task.percentage // 10
        super().update(task_id, **changes)
        if task.percentage // 10 > before:
            self.console.print(f"  {task.percentage:.0f}%")

    def stop(self) -> None:
        """Nothing was drawn, so there is no line to end."""
