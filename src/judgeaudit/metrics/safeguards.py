"""What warnings and cascades' rules need from the metrics that a study skips."""

import math

from judgeaudit.core.cells import BASELINE, OVERALL, Measured, cell_id, slice_name
from judgeaudit.metrics.definitions import built_in_metrics
from judgeaudit.metrics.stage import tidy
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import StudyTables


def skipped_safeguards(config: StudyConfig, tables: StudyTables) -> dict[str, Measured]:
    """By the ids that their overall cells would have."""
    metrics, found = built_in_metrics(config).values(), dict[str, Measured]()
    names = set(config.skipped_metrics)
    skipped = [m for m in metrics if m.is_safeguard and names & {m.name, m.variant_of}]
    for criterion in config.each_criterion:
        evidence, overall = Evidence(config, tables, criterion), slice_name(criterion, OVERALL)
        for metric in skipped:
            for own in (s for s in metric.select(evidence) if s.probe == BASELINE):
                value = tidy(float(metric.reduction(own)(metric.tally(own).sum(axis=0))))
                name = cell_id(own.judge, metric.name, own.subject, overall)
                known = None if math.isnan(value) else value
                found[name] = Measured(value=known, n=int(own.used.sum()))
    return found
