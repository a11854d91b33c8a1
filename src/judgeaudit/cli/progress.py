"""A run's progress: a bar for each study on a terminal, and a line for each stage anywhere else."""

import contextlib
import time
from collections.abc import Iterator
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from judgeaudit.cli.display import err, say
from judgeaudit.core.events import Event

_LONG = 120


class RunProgress:
    def __init__(self, stages: bool = True) -> None:
        """Without `stages`, a log names only those that start once the run has been long."""
        self._quiet_until = time.monotonic() + (0 if stages else _LONG)
        label = TextColumn("{task.description}", markup=False)
        detail = TextColumn("{task.fields[detail]}", markup=False)
        columns = label, BarColumn(bar_width=20), TimeElapsedColumn(), detail
        self.bars = Progress(*columns, console=err, disable=not err.is_terminal, transient=True)
        self._tasks: dict[str, TaskID] = {}
        self._logged: dict[str, float] = {}

    def __enter__(self) -> Self:
        self.bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if err.is_terminal:
            self.bars.stop()
        if KeyboardInterrupt in exception:
            say("Interrupted. Stored replies are kept, and the same command resumes.", console=err)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """So that what is printed meanwhile goes to standard output, and is not drawn over."""
        self.__exit__()
        yield
        self.bars.start()

    def __call__(self, event: Event) -> None:
        study, label, now = event.study, f"{event.study}: {event.label}", time.monotonic()
        match event.kind:
            case "waiting":
                say(f"{study}: waiting for another run of this study to end", console=err)
            case "planned" if not event.total:
                say(f"{study}: up to date, nothing to do", console=err)
            case "planned":
                self.bars.update(self._task(study), total=event.total)
            case "started" if err.is_terminal:
                self.bars.update(self._task(study), detail=event.label)
            case "started" if (
                now >= self._quiet_until and self._logged.setdefault(label, now) == now
            ):
                say(label, console=err)
            case "finished":
                self.bars.update(self._task(study), advance=1)
            case "noted":
                say(f"{study}: {event.message}", console=err)
            case "calls":
                task = self._task(label := f"{label} calls")
                self.bars.update(
                    task, total=event.total, completed=event.done, detail=event.message
                )
                due = not err.is_terminal and now >= self._logged.setdefault(label, now) + 30
                if event.final or due:
                    self._logged[label] = now
                    say(f"{label}: {event.message}", console=err)

    def _task(self, label: str) -> TaskID:
        if label not in self._tasks:
            self._tasks[label] = self.bars.add_task(label, total=None, detail="")
        return self._tasks[label]
