"""Two runs, without what only one of them has judged or labelled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from judgeaudit.lineage.run_record import Record
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats.arrays import Array
from judgeaudit.stats.intervals import Resampler
from judgeaudit.tables.evidence import clusters_of
from judgeaudit.tables.layouts import SHOWN, TRIAL_KEY, among


def like_for_like(runs: Sequence[Record], keep_labels: bool) -> list[Record]:
    """With `keep_labels`, each run keeps its own choice of labels, on the trials that both have."""
    trials, labels = [run.tables.trials for run in runs], [run.tables.labels for run in runs]
    if not among(*(run.tables.answers["system"] for run in runs)).any():
        # Every system has a new name, so there is only the item to go by.
        trials, labels = ([t.assign(first="", second="") for t in ts] for ts in (trials, labels))
    unordered = list(map(_in_one_order, trials))
    exact, either = _numbered(trials, TRIAL_KEY), _numbered(unordered, TRIAL_KEY)
    shown = _numbered([*map(_in_one_order, labels), *unordered], SHOWN)
    voted_on, may_have_votes = shown[:2], shown[2:] if keep_labels else shown[:2]

    def narrowed(own: int, other: int) -> Record:
        ours, theirs = runs[own].tables, runs[other].tables
        trial, unpaired = ours.verdicts["trial"].to_numpy(), np.zeros(len(ours.verdicts), bool)
        for judge in runs[own].config.judges.keys() & runs[other].config.judges.keys():
            rows, asked = ours.verdicts_of(judge).index, theirs.verdicts_of(judge)["trial"]
            is_same = np.isin(exact[own][trial[rows]], exact[other][asked])
            # A tool may show each pair once, in an order that it draws anew for each run.
            pair = either[own][trial[rows]]
            is_swapped = np.isin(pair, either[other][asked]) & ~np.isin(pair, pair[is_same])
            unpaired[rows] = ~(is_same | is_swapped)
        extra = ~np.isin(voted_on[own], may_have_votes[other])
        if not (unpaired.any() or extra.any()):
            return runs[own]
        kept = replace(ours, verdicts=ours.verdicts[~unpaired], labels=ours.labels[~extra])
        return runs[own].with_tables(kept)

    return [narrowed(0, 1), narrowed(1, 0)]


def shared_slices(runs: Sequence[Record], name: str) -> list[Slice]:
    """A slice of each run, with the items that it has in both, and the same resamples."""
    pieces = [run.slices[name][1] for run in runs]
    items = [run.tables.items.iloc[piece.items] for run, piece in zip(runs, pieces, strict=True)]
    old, new = (table["item"].to_numpy() for table in items)
    ids, *places = np.intersect1d(old, new, return_indices=True)
    # An item that has moved between the parts of an average would move the average.
    stays, (then, now) = np.ones(len(ids), bool), (piece.parts or {} for piece in pieces)
    for part in then.keys() & now.keys():
        stays &= then[part][places[0]] == now[part][places[1]]
    ids, places = ids[stays], [place[stays] for place in places]
    resampler = Resampler(runs[1].config.seed, ids.tolist(), clusters_of(items[1].iloc[places[1]]))
    return [piece.within(place, resampler) for piece, place in zip(pieces, places, strict=True)]


def _numbered(tables: list[pd.DataFrame], key: list[str]) -> list[Array]:
    """A number for each row, which is the same wherever the key is."""
    numbers = pd.concat([table[key] for table in tables]).groupby(key, sort=False).ngroup()
    return np.split(numbers.to_numpy(), np.cumsum([len(table) for table in tables[:-1]]))


def _in_one_order(rows: pd.DataFrame) -> pd.DataFrame:
    first, second = rows["first"], rows["second"]
    stays = first <= second
    return rows.assign(first=first.where(stays, second), second=second.where(stays, first))
