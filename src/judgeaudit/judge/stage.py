"""Collects every judge's replies into one table, calling the live ones for what is not stored."""

import contextlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgeaudit.calls.endpoint import Job
from judgeaudit.calls.runner import complete
from judgeaudit.errors import InputError
from judgeaudit.judge.conversation import NOT_ASKED, Conversation
from judgeaudit.judge.lexical import lexical_reply
from judgeaudit.judge.material import Material, load_material
from judgeaudit.judge.scene import scene_of
from judgeaudit.study.judges import LexicalJudge, LiveJudge, RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables import TRIAL_KEY, read_table, records, write_parts
from judgeaudit.tasks import BASELINE
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    write_parts(work, "replies", _replies(study, work))


class Docket:
    """The trials that are put to each judge that is not recorded."""

    def __init__(self, study: Study, work: Workspace) -> None:
        self.study, self.trials = study, read_table(work, "trials")
        self.material = Material({}, {})
        self._asked: list[dict[str, Any]] = []
        if study.config.judges_every_answer:
            self.material = load_material(work)
            # A label may be about an answer that a model then refused to write.
            made_here = (self.trials["probe"] == BASELINE) | (self.trials["edit"] != "")
            # Turn by turn, so that a conversation's later turns find the earlier ones stored.
            ordered = self.trials[made_here].sort_values(["repeat", "probe"], kind="stable")
            self._asked = list(filter(self.material.has_answers, records(ordered)))
            for trial in self._asked:
                trial["question"] = self.material.items[trial["item"]]["question"]

    def trials_of(self, name: str) -> list[dict[str, Any]]:
        config = self.study.config
        pairs = config.task_of(name)[0] == "pairwise"
        probes = {BASELINE, *(n for probe in config.probes_of(name) for n in probe.trial_names)}
        return [t for t in self._asked if bool(t["second"]) == pairs and t["probe"] in probes]

    def jobs(self) -> list[Job]:
        jobs = []
        for name, judge in sorted(self.study.config.judges_of(LiveJudge).items()):
            talk = Conversation(self.study, name, judge, self.material)
            jobs.append(Job(name, talk.endpoints, self.trials_of(name), talk))
        return jobs


def jobs(study: Study, work: Workspace) -> list[Job]:
    return Docket(study, work).jobs()


def _replies(study: Study, work: Workspace) -> Iterator[pd.DataFrame]:
    config, docket = study.config, Docket(study, work)
    for name, lexical in config.judges_of(LexicalJudge).items():
        items = docket.material.items.values()
        if lexical.metric != "longer" and not any(item["reference"] for item in items):
            raise InputError(
                f"{study.path.name}: judges.{name}: {lexical.metric} needs a reference column in "
                "the answers file."
            )
    with contextlib.closing(complete(study, work, "judge", docket.jobs())) as live_rows:
        for name, judge in sorted(config.judges.items()):
            if isinstance(judge, RecordedJudge):
                recorded = read_table(work, "recorded", judge=name)
                yield recorded.merge(docket.trials[[*TRIAL_KEY, "trial"]], on=TRIAL_KEY)
            elif isinstance(judge, LexicalJudge | LiveJudge):
                trials = docket.trials_of(name)
                if isinstance(judge, LexicalJudge):
                    rows = [
                        lexical_reply(judge, scene_of(t, docket.material, config)) for t in trials
                    ]
                else:
                    rows = next(live_rows)
                replies = pd.DataFrame(rows).assign(judge=name, trial=[t["trial"] for t in trials])
                yield replies[replies["status"] != NOT_ASKED] if rows else replies
        next(live_rows, None)
