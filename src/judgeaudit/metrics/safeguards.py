"""What warnings and cascades' rules need from the metrics that a study skips."""

import math

from judgeaudit.core.cells import BASELINE, OVERALL, Measured, cell_id, slice_name
from judgeaudit.metrics.definitions import built_in_metrics, metrics_of
from judgeaudit.metrics.stage import tidy
from judgeaudit.study.load import Study
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import StudyTables


def skipped_safeguards(study: Study, tables: StudyTables) -> dict[str, Measured]:
    """By the ids that their overall cells would have."""
    config, shown, found = study.config, metrics_of(study), dict[str, Measured]()
    skipped = [m for name, m in built_in_metrics(config).items() if name not in shown]
    for criterion in config.each_criterion:
        evidence, overall = Evidence(config, tables, criterion), slice_name(criterion, OVERALL)
        for metric in (metric for metric in skipped if metric.is_safeguard):
            for own in (s for s in metric.select(evidence) if s.probe == BASELINE):
                value = tidy(float(metric.reduction(own)(metric.tally(own).sum(axis=0))))
                name = cell_id(own.judge, metric.name, own.subject, overall)
                known = None if math.isnan(value) else value
                found[name] = Measured(value=known, n=int(own.used.sum()))
    return found
