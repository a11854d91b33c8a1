"""manifest.json: all that a run depended on."""

import platform
from dataclasses import asdict
from importlib import metadata

import pandas as pd

from judgeaudit.core.hashing import hash_value
from judgeaudit.lineage.changes import provenance
from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.metrics.pairings import has_even_pairings
from judgeaudit.metrics.safeguards import skipped_safeguards
from judgeaudit.metrics.slices import slices_of
from judgeaudit.results.contents import CORRECTIONS, Manifest, metric_info
from judgeaudit.study.yaml_text import with_text_keys
from judgeaudit.tables.layouts import StudyTables
from judgeaudit.workflow.graph import Graph

FORMAT = 1
PACKAGES = ("judgeaudit", "matplotlib", "numpy", "pandas", "pyarrow", "scipy", "snakemake")


def manifest_of(graph: Graph, tables: StudyTables, doubtful_leads: pd.DataFrame) -> Manifest:
    study, found, notes = graph.study, provenance(graph.steps), list[str]()
    parts: dict[str, dict[str, str]] = {}
    for step in graph.steps:
        if stamp := graph.work.read_stamp(step):
            notes += stamp["notes"]
            for name, digest in stamp["tables"].items():
                found["stages"][step.stage]["tables"] += [name] * (name not in parts)
                parts.setdefault(name, {})[step.judge] = digest
    found["tables"] = {name: table_hash(digests) for name, digests in parts.items()}
    versions = {package: metadata.version(package) for package in PACKAGES}
    return {
        "format": FORMAT,
        "corrections": CORRECTIONS,
        "study": study.name,
        "config": study.config.model_dump(mode="json"),
        "study_file": with_text_keys(study.document),
        "versions": {"python": platform.python_version(), **versions},
        **found,
        "replies": parts.get("recorded", {}) | parts.get("replies", {}),
        "notes": list(dict.fromkeys(notes)),  # One file may be read for several tables.
        "slices": [piece.name for piece in slices_of(study.config, tables.items)],
        "uneven_pairings": study.config.task.compares_pairs and not has_even_pairings(tables),
        "doubtful_leads": doubtful_leads.to_numpy().tolist(),
        "skipped_safeguards": skipped_safeguards(study.config, tables),
        "metrics": {name: asdict(metric_info(m)) for name, m in metrics_of(study).items()},
    }


def table_hash(by_judge: dict[str, str]) -> str:
    """A table of which each judge has a part is hashed by those parts."""
    return by_judge.get("") or hash_value(by_judge)
