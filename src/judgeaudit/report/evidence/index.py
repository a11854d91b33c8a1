"""The evidence folder, and the index from which the page finds the rest."""

from pathlib import Path

import numpy as np
import pandas as pd

from judgeaudit.lineage.item import stored_calls
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.metrics.examples import clipped
from judgeaudit.metrics.slices import slices_by_item
from judgeaudit.report.evidence.lists import Lists
from judgeaudit.report.evidence.pieces import Pieces
from judgeaudit.report.evidence.scripts import Scripts, packed_numbers
from judgeaudit.report.tables import leading_metrics

_EXCERPT = 200


def write_evidence(record: RunRecord, name: str, cache: Path) -> None:
    """`name` is the study's, as a command takes it."""
    results, tables = record.results, record.tables
    scripts = Scripts(results.folder / "evidence", results.edition)
    scripts.folder.mkdir()
    lists = Lists(record, scripts)
    errors = lists.add_errors()
    scripts.write("cells", lists.add_cells())
    lists.flush()
    pieces = Pieces(record, lists.faults, scripts)
    pieces.write_items()
    with stored_calls(record.study, cache) as store:
        judges = pieces.write_judges(store)
    questions = zip(tables.items["question"].str[: 2 * _EXCERPT], pieces.of_item >= 0, strict=True)
    trials = {"item": pieces.evidence.item, "baseline": pieces.evidence.baseline}
    names = {}
    for column in ("first", "second", "criterion", "probe", "repeat"):
        trials[column], distinct = pd.factorize(tables.trials[column])
        names[column] = distinct.tolist()
    about = ("title", "definition", "better", "is_count", "compares_judges", "fits_ranking")
    index = {
        "study": name,
        "words": {f"{n:g}": word for word, n in record.config.task.verdicts.items()},
        "graded": record.config.task.is_numeric,
        "judges": judges,
        "slices": [(key, c, s.name, s.is_holdout) for key, (c, s) in record.slices.items()],
        "averages": record.config.averages,
        "metrics": {k: {a: getattr(m, a) for a in about} for k, m in results.metrics.items()},
        "headline": leading_metrics(results),
        "errors": errors,
        "items": {
            "id": tables.items["item"].tolist(),
            "slices": slices_by_item(record.config, tables.items),
            "question": [clipped(text, _EXCERPT) if kept else "" for text, kept in questions],
            "piece": pieces.of_item.tolist(),
        },
        "trial_count": len(tables.trials),
        "trials": {column: packed_numbers(np.asarray(codes)) for column, codes in trials.items()},
        "names": names,
    }
    scripts.write("index", index)
