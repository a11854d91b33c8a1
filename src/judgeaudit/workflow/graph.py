"""A study's steps in one folder, and which of them are out of date."""

import os
from functools import cached_property
from itertools import takewhile

from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.core.hashing import hash_file, hash_value
from judgeaudit.core.paths import check_spelling
from judgeaudit.fingerprints.dependencies import dependencies
from judgeaudit.fingerprints.steps import Step, tables_read
from judgeaudit.study.load import Study
from judgeaudit.workflow.ownership import WORK_SIGNS, check_is_ours, check_kept_apart
from judgeaudit.workflow.workspace import Workspace, check_writable

_MEANWHILE = "during the run. Stored replies are kept, so run the same command again."


class Graph:
    def __init__(self, study: Study, work: Workspace | None = None) -> None:
        self.study, self.work = study, work or Workspace.of(study)
        self.steps = dependencies(study)
        self.reads = {step: tables_read(step, study.config) for step in self.steps}
        self._stale: dict[Step, bool] = {}
        self._check_files()

    def _check_files(self) -> None:
        inputs = {name: path for own in self.steps.values() for name, path in own.files.items()}
        for path in (self.work.root.absolute(), self.study.path, *inputs.values()):
            check_spelling(path)
        for name, path in inputs.items():
            if not os.access(path, os.R_OK):
                raise InputError(f"You may not read {name}. Change its permissions.")
        replaced = self.work.replaced(self.steps)
        check_kept_apart(inputs | {self.study.path.name: self.study.path}, replaced)
        check_is_ours(self.work.folder, replaced, WORK_SIGNS)

    def upstream(self, step: Step) -> list[Step]:
        return list(dict.fromkeys(other for _, other in self.reads[step]))

    def fingerprint(self, step: Step) -> str:
        stamps = [(other, self.work.read_stamp(other)) for other in self.upstream(step)]
        return hash_value([self.steps[step].fingerprint, stamps])

    def parser_hash(self, step: Step) -> str:
        """No part of the fingerprint, since only a judge's replies show whether they need it."""
        parser = self.study.config.parser_of(step.judge)
        return hash_value(parser and parser.model_dump(mode="json"))

    def is_stale(self, step: Step) -> bool:
        """By contents, never by clock times, and as it was when this was first asked."""
        if step not in self._stale:
            stamp = self.work.read_stamp(step)
            self._stale[step] = (
                any(map(self.is_stale, self.upstream(step)))
                or stamp is None
                or stamp["fingerprint"] != self.fingerprint(step)
                or ("parser" in stamp and stamp["parser"] != self.parser_hash(step))
                or not all(path.exists() for path in self.work.outputs(step))
                or not self.work.is_intact(stamp)
            )
        return self._stale[step]

    def pin_inputs(self) -> None:
        """Hash every file now. A run is of the files as they were when it began."""
        for depends_on in self.steps.values():
            _ = depends_on.inputs

    def check_writable(self) -> None:
        """Snakemake would find this out only at each job, after the calls were paid for."""
        for step in self.stale:
            for path in self.work.outputs(step):
                check_writable(path)

    def check_unchanged(self, step: Step) -> None:
        """Else its stamp, and the manifest, would name a file that it did not read."""
        depends_on = self.steps[step]
        for name, path in depends_on.files.items():
            if hash_file(path) != depends_on.inputs[name]:
                raise JudgeauditError(f"{name} changed {_MEANWHILE}")

    def check_done_before(self, step: Step) -> None:
        """A job on a cluster reads the study anew, and may find that it was edited."""
        for other in takewhile(step.__ne__, self.steps):
            stamp = self.work.read_stamp(other)
            if stamp is None or stamp["fingerprint"] != self.fingerprint(other):
                raise JudgeauditError(
                    f"What the {other.stage} stage depends on changed {_MEANWHILE}"
                )

    @cached_property
    def stale(self) -> list[Step]:
        """The steps that the next run will do."""
        return list(filter(self.is_stale, self.steps))
