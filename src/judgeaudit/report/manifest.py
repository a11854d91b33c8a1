"""manifest.json: all that a run depended on."""

import platform
from importlib import metadata
from typing import Any

from judgeaudit.metrics.definitions import built_in_metrics, metrics_of
from judgeaudit.metrics.slices import slices_of
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table
from judgeaudit.workflow.stages import STAGES, dependencies
from judgeaudit.workflow.workspace import Workspace

FORMAT = 1
PACKAGES = ("judgeaudit", "matplotlib", "numpy", "pandas", "pyarrow", "scipy", "snakemake")


def manifest_of(study: Study, work: Workspace) -> dict[str, Any]:
    before_report = list(STAGES)[: list(STAGES).index("report")]
    stages = {stage: work.read_stamp(stage) for stage in before_report}
    own = dependencies(study)["report"]
    stages["report"] = {"code": own.code, "settings": own.settings, "inputs": own.inputs}
    built_in = built_in_metrics(study.config)
    return {
        "format": FORMAT,
        "study": study.name,
        "config": study.config.model_dump(mode="json"),
        "study_file": study.document,
        "versions": {
            "python": platform.python_version(),
            **{package: metadata.version(package) for package in PACKAGES},
        },
        "inputs": {k: v for stage in stages.values() for k, v in stage["inputs"].items()},
        "tables": {k: v for stage in stages.values() for k, v in stage.get("tables", {}).items()},
        "stages": {
            name: {
                "code": stage["code"],
                "settings": stage["settings"],
                "inputs": list(stage["inputs"]),
                "tables": list(stage.get("tables", [])),
            }
            for name, stage in stages.items()
        },
        "notes": [note for stage in stages.values() for note in stage.get("notes", [])],
        "slices": [piece.name for piece in slices_of(study.config, read_table(work, "items"))],
        "metrics": {
            name: {
                "title": metric.title,
                "definition": metric.definition,
                "better": metric.better,
                "own": name not in built_in,
            }
            for name, metric in metrics_of(study).items()
        },
    }
