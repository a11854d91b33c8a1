"""The metrics, by family. To add a family, add its line here."""

from judgeaudit import plugins
from judgeaudit.errors import InputError, suggest
from judgeaudit.metrics.definitions import (
    accuracy,
    agreement,
    calibration,
    ceiling,
    consistency,
    corrected,
    probes,
    qa,
    rates,
    ratings,
    systems,
)
from judgeaudit.metrics.model import Metric
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study

FAMILIES = (
    rates.metrics,
    consistency.metrics,
    accuracy.metrics,
    agreement.metrics,
    systems.metrics,
    corrected.metrics,
    qa.metrics,
    ratings.metrics,
    calibration.metrics,
    ceiling.metrics,
    probes.metrics,
)


def built_in_metrics(config: StudyConfig) -> dict[str, Metric]:
    return {metric.name: metric for family in FAMILIES for metric in family(config)}


def metrics_of(study: Study) -> dict[str, Metric]:
    config = study.config
    found = built_in_metrics(config)
    for import_path in config.metrics:
        metric = plugins.load(import_path, study.folder)
        if not isinstance(metric, Metric) or metric.name in found:
            raise InputError(
                f"{study.path.name}: metrics: {import_path} must be a judgeaudit.Metric with a "
                "name of its own."
            )
        found[metric.name] = metric
    for name in config.skip_metrics:
        if name not in found:
            raise InputError(
                f"{study.path.name}: skip_metrics: this study has no metric {name!r}. "
                + suggest(name, found)
            )
    # Skipping tov skips tov_min, tov_cycles and the like too.
    skipped = tuple(f"{name}_" for name in config.skip_metrics)
    return {name: metric for name, metric in found.items() if not f"{name}_".startswith(skipped)}
