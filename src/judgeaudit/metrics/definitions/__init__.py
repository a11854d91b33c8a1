"""The metrics, by family. To add a family, add its line here."""

from dataclasses import replace

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.metrics.definitions import (
    accuracy,
    agreement,
    alt_test,
    battles,
    calibration,
    cascades,
    ceiling,
    classes,
    consistency,
    corrected,
    cost,
    estimated,
    probes,
    qa,
    rater_counts,
    rates,
    ratings,
    reweighted,
    scores,
    strengths,
    system_order,
    systems,
    unsigned,
)
from judgeaudit.metrics.model import Metric
from judgeaudit.metrics.own import guarded
from judgeaudit.metrics.traits import OWN
from judgeaudit.study import plugins
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study

FAMILIES = {
    "rates": rates.metrics,
    "consistency": consistency.metrics,
    "accuracy": accuracy.metrics,
    "classes": classes.metrics,
    "agreement": agreement.metrics,
    "raters": rater_counts.metrics,
    "systems": systems.metrics,
    "battles": battles.metrics,
    "strengths": strengths.metrics,
    "system order": system_order.metrics,
    "corrected": corrected.metrics,
    "qa": qa.metrics,
    "ratings": ratings.metrics,
    "unsigned": unsigned.metrics,
    "calibration": calibration.metrics,
    "ceiling": ceiling.metrics,
    "alt-test": alt_test.metrics,
    "probes": probes.metrics,
    "scores": scores.metrics,
    "cost": cost.metrics,
    "cascades": cascades.metrics,
    "estimated": estimated.metrics,
    "reweighted": reweighted.metrics,
}


def built_in_metrics(config: StudyConfig) -> dict[str, Metric]:
    return {
        metric.name: replace(metric, family=family) if metric.family == OWN else metric
        for family, metrics in FAMILIES.items()
        for metric in metrics(config)
    }


def metrics_of(study: Study) -> dict[str, Metric]:
    config = study.config
    found = built_in_metrics(config)
    for name in config.metrics:
        if not plugins.is_import_path(name) and name not in found:
            problem = f"{name!r} is no metric of this task, and not module:name."
            raise InputError(f"{study.path.name}: metrics: {problem} {suggest(name, found)}")
    found = {name: m for name, m in found.items() if not m.on_request or name in config.metrics}
    for import_path in filter(plugins.is_import_path, config.metrics):
        metric = plugins.load(import_path, study.folder)
        if not isinstance(metric, Metric) or metric.name in found:
            needs = "must be a judgeaudit.Metric with a name of its own"
            raise InputError(f"{study.path.name}: metrics: {import_path} {needs}.")
        found[metric.name] = guarded(metric, import_path, study.folder)
    for name in config.skip_metrics:
        if name not in found:
            problem = f"this study has no metric {name!r}. {suggest(name, found)}"
            raise InputError(f"{study.path.name}: skip_metrics: {problem}")
    skipped = set(config.skipped_metrics)
    return {name: m for name, m in found.items() if skipped.isdisjoint((name, m.variant_of))}
