"""Whatever the later stages would refuse, found with stand-ins for the verdicts still to come."""

from collections.abc import Mapping

import pandas as pd

from judgeaudit.core.statuses import Status
from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.metrics.stage import foresee_cells
from judgeaudit.prompting.reading import reader_for
from judgeaudit.report.gate import named_by
from judgeaudit.stages.combine.stage import combine_verdicts
from judgeaudit.stages.compare import compare_published
from judgeaudit.stages.dataset.quotes import check_quotes
from judgeaudit.stages.judge.stage import TrialSet
from judgeaudit.study.judges import DERIVED
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import TRIAL_KEY, StudyTables, as_table


def check_later_stages(
    study: Study,
    items: pd.DataFrame,
    labels: pd.DataFrame,
    asked: TrialSet,
    recorded: Mapping[str, pd.DataFrame],
    quotes: Mapping[str, pd.DataFrame],
) -> None:
    check_quotes(quotes, items, asked.answers, asked.table)
    config, parsed = study.config, {}
    for name, judge in config.judges.items():
        if not isinstance(judge, DERIVED):
            task = reader_for(config, name, {}).task
            rows = recorded[name] if name in recorded else asked.of(config, name)[0][TRIAL_KEY]
            best = max(task.scale or task.verdicts.values())
            parsed[name] = as_table("parsed", rows.assign(status=Status.OK, value=best))
    combined = combine_verdicts(config, items, labels, asked.table, parsed)
    bounds = config.gate.bounds if config.gate else []
    tables = StudyTables(items, asked.answers, labels, *combined)
    cells = foresee_cells(study, tables, list(dict.fromkeys(bound.metric for bound in bounds)))
    metrics = metrics_of(study)
    for bound in bounds:
        named_by(bound, cells, config, metrics[bound.metric])
    compare_published(study, as_table("metrics"))
