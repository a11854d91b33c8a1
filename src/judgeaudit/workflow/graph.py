"""A study's steps in one folder, and which of them are out of date."""

from functools import cached_property

from judgeaudit.core.hashing import hash_value
from judgeaudit.fingerprints.dependencies import dependencies
from judgeaudit.fingerprints.steps import Step, tables_read
from judgeaudit.study.load import Study
from judgeaudit.workflow.workspace import Workspace


class Graph:
    def __init__(self, study: Study, work: Workspace | None = None) -> None:
        self.study, self.work = study, work or Workspace(study.name)
        self.steps = dependencies(study)
        self.reads = {step: tables_read(step, study.config) for step in self.steps}
        self._stale: dict[Step, bool] = {}

    def upstream(self, step: Step) -> list[Step]:
        return list(dict.fromkeys(other for _, other in self.reads[step]))

    def fingerprint(self, step: Step) -> str:
        stamps = [(other, self.work.read_stamp(other)) for other in self.upstream(step)]
        return hash_value([self.steps[step].fingerprint, stamps])

    def is_stale(self, step: Step) -> bool:
        """By contents, never by clock times, and as it was when this was first asked."""
        if step not in self._stale:
            stamp = self.work.read_stamp(step)
            self._stale[step] = (
                any(map(self.is_stale, self.upstream(step)))
                or stamp is None
                or stamp["fingerprint"] != self.fingerprint(step)
                or not all(path.exists() for path in self.work.outputs(step))
            )
        return self._stale[step]

    @cached_property
    def stale(self) -> list[Step]:
        """The steps that the next run will do."""
        return list(filter(self.is_stale, self.steps))
