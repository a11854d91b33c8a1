"""Collects every judge's replies into one table."""

from collections.abc import Iterator

import pandas as pd

from judgeaudit.errors import InputError
from judgeaudit.judge.lexical import lexical_reply
from judgeaudit.judge.material import load_material
from judgeaudit.study.judges import LexicalJudge, RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables import TRIAL_KEY, read_table, records, write_parts
from judgeaudit.tasks import BASELINE
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    write_parts(work, "replies", _replies(study, work))


def _replies(study: Study, work: Workspace) -> Iterator[pd.DataFrame]:
    trials = read_table(work, "trials")
    material = load_material(work)
    for name, judge in sorted(study.config.judges.items()):
        if isinstance(judge, RecordedJudge):
            recorded = read_table(work, "recorded", judge=name)
            yield recorded.merge(trials[[*TRIAL_KEY, "trial"]], on=TRIAL_KEY)
        elif isinstance(judge, LexicalJudge):
            if judge.metric != "longer" and not any(
                i["reference"] for i in material.items.values()
            ):
                raise InputError(
                    f"{study.path.name}: judges.{name}: {judge.metric} needs a reference column "
                    "in the answers file."
                )
            yield pd.DataFrame(
                {"judge": name, "trial": trial["trial"], **lexical_reply(judge, trial, material)}
                for trial in records(trials[trials["probe"] == BASELINE])
            )
