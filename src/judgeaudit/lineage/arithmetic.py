"""A cell's value as a formula with its numbers."""

import math
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from judgeaudit.core.cells import figure
from judgeaudit.lineage.run_record import Computation
from judgeaudit.metrics.definitions.accuracy import classes_of
from judgeaudit.metrics.definitions.alt_test import tested_raters
from judgeaudit.metrics.model import Selection
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import alt_test, association, calibration, estimates, reductions
from judgeaudit.stats.arrays import Array, Reduction, divide

Formula = tuple[str, str]
"""What stands before the equals sign, and what its numbers are."""
_SUMS_SHOWN = 40


def _n(number: Any) -> str:
    return f"{float(number):.8g}".replace("-", "−") if np.isfinite(number) else "undefined"


def _plus(terms: Iterable[str]) -> str:
    return " + ".join(terms) or "0"


def _beyond_chance(agreeing: float, n: float, chance: str, by_chance: Any) -> Formula:
    found, expected = (figure(float(share), 6) for share in (divide(agreeing, n), by_chance))
    agreement = f"agreement is {_n(agreeing)} / {_n(n)} = {found}"
    return (
        f"({found} − {expected}) / (1 − {expected})",
        f"{agreement}; chance is {chance} = {expected}",
    )


def _cohen(sums: Array, selection: Selection) -> Formula:
    both, said, meant = np.split(sums, 3)
    products = _plus(f"{_n(a)} × {_n(b)}" for a, b in zip(said, meant, strict=True) if a or b)
    n = meant.sum()
    return _beyond_chance(both.sum(), n, f"({products}) / {_n(n)}²", divide(said @ meant, n * n))


def _fleiss(sums: Array, selection: Selection) -> Formula:
    votes, cast = sums[2:], sums[2:].sum()
    chance = f"({_plus(f'{_n(count)}²' for count in votes if count)}) / {_n(cast)}²"
    return _beyond_chance(sums[0], sums[1], chance, divide(votes @ votes, cast * cast))


def _macro(fraction: str, meaning: str, sums: Array, selection: Selection) -> Formula:
    rows = zip(classes_of(selection), *np.split(sums, 3), strict=True)
    present = [(selection.task.word(c), *counts) for c, *counts in rows if any(counts)]
    terms = _plus(fraction.format(*map(_n, counts)) for _, *counts in present)
    words = f"for each of {', '.join(row[0] for row in present)}: {meaning}"
    if unlabelled := [name for name, _, _, meant in present if not meant]:
        words += f"; no label is {' or '.join(unlabelled)}, so that counts as 0"
    return f"({terms}) / {len(present)}", words + "; 0 / 0 counts as 0" * ("0 / 0" in terms)


def _pearson(sums: Array, selection: Selection, of: str = "") -> Formula:
    n, x, y, xx, yy, xy = (f"({_n(total)})" if total < 0 else _n(total) for total in sums)
    formula = f"({n} × {xy} − {x} × {y}) / √(({n} × {xx} − {x}²) × ({n} × {yy} − {y}²))"
    symbols = "(nΣxy − ΣxΣy) / √((nΣx² − (Σx)²) × (nΣy² − (Σy)²))"
    return formula, f"{symbols}, where x is the verdict{of} and y the label{of}"


def _mean_pearson(sums: Array, selection: Selection) -> Formula:
    each = reductions.pearson(sums.reshape(-1, 6))
    return f"({_plus(map(_n, each))}) / {len(each)}", "each system's r / systems"


def _spearman(pairs: Array, sums: Array, selection: Selection) -> Formula:
    return _pearson(association.rank_sums(pairs, sums), selection, "'s rank")


def _kendall(pairs: Array, sums: Array, selection: Selection) -> Formula:
    net, in_x, in_y = (_n(count / 2) for count in association.concordances(pairs, sums))
    words = "concordant less discordant pairs / √(pairs of unequal ratings × of unequal labels)"
    return f"{net} / √({in_x} × {in_y})", words


def _weighted_kappa(sums: Array, selection: Selection) -> Formula:
    n, x, y, xx, yy, xy = sums
    found, expected = divide(xx + yy - 2 * xy, n), divide(n * (xx + yy) - 2 * x * y, n * n)
    words = "1 − the mean squared distance from the label / the same by chance"
    return f"1 − {_n(found)} / {_n(expected)}", words


def _alpha(ordinal: bool, sums: Array, selection: Selection) -> Formula:
    n = sums.sum()
    found, expected = (divide(d, n * (n - 1)) for d in association.disagreements(sums, ordinal))
    words = f"1 − the disagreement among {_n(n)} votes / the same by chance"
    return f"1 − {_n(found)} / {_n(expected)}", words


def _commonest(sums: Array, selection: Selection) -> Formula:
    return f"{_n(sums.max())} / ({_plus(map(_n, sums))})", "the commonest label / each label"


def _calibration_error(sums: Array, selection: Selection) -> Formula:
    confidence, agreeing, counts = np.split(sums, 3)
    bins = zip(confidence[counts > 0], agreeing[counts > 0], strict=True)
    words = "for each bin, its summed confidence less the raters' summed share; over the trials"
    return f"({_plus(f'|{_n(a)} − {_n(b)}|' for a, b in bins)}) / {_n(counts.sum())}", words


def _system_kendall(sums: Array, selection: Selection) -> Formula:
    net, in_x, in_y = map(_n, association.system_concordances(sums))
    both = zip(selection.evidence.systems, *association.figures_of_systems(sums), strict=True)
    each = [f"{name} {x:.4g} and {y:.4g}" for name, x, y in both if not math.isnan(x)]
    words = "concordant less discordant pairs of systems / √(untied pairs under each)"
    figures = "; ".join(each[:_SUMS_SHOWN]) + "; …" * (len(each) > _SUMS_SHOWN)
    return f"{net} / √({in_x} × {in_y})", f"{words}. Under the judge and the labels: {figures}"


def _mean_of(values: Array, each: str) -> Formula:
    defined = values[~np.isnan(values)]
    return f"({_plus(f'{value:.4g}' for value in defined)}) / {len(defined)}", each


def _over_pairs_of_raters(reduce: Reduction, width: int, sums: Array, _: Selection) -> Formula:
    return _mean_of(reduce(sums.reshape(-1, width)), "each pair of raters' value / those pairs")


def _advantage(sums: Array, selection: Selection) -> Formula:
    return _mean_of(alt_test.advantages(sums), "each rater's share / raters")


def _winning_rate(margin: float, sums: Array, selection: Selection) -> Formula:
    p = alt_test.p_values(margin, sums)
    named = zip(tested_raters(selection.evidence), p, strict=True)
    each = [f"{rater} {value:.2g}" for rater, value in named if not math.isnan(value)]
    words = f"raters who are rejected / raters. Their p-values: {', '.join(each)}"
    return f"{alt_test.rejections(p)} / {len(each)}", words


def _standard_error(sums: Array, selection: Selection) -> Formula:
    total, squares, n = map(_n, sums)
    symbols = "√((Σp² − (Σp)² / n) / (n × (n − 1)))"
    return f"√(({squares} − {total}² / {n}) / ({n} × ({n} − 1)))", symbols


_FORMULAS: dict[object, Callable[..., Formula]] = {
    reductions.cohen_kappa: _cohen,
    reductions.fleiss_kappa: _fleiss,
    reductions.macro_precision: partial(_macro, "{0} / {1}", "hits / verdicts"),
    reductions.macro_recall: partial(_macro, "{0} / {2}", "hits / labels"),
    reductions.macro_f1: partial(_macro, "2 × {0} / ({1} + {2})", "2 × hits / (verdicts + labels)"),
    reductions.pearson: _pearson,
    reductions.mean_pearson: _mean_pearson,
    reductions.commonest_share: _commonest,
    association.spearman: _spearman,
    association.kendall: _kendall,
    association.weighted_kappa: _weighted_kappa,
    association.nominal_alpha: partial(_alpha, False),
    association.ordinal_alpha: partial(_alpha, True),
    calibration.calibration_error: _calibration_error,
    association.system_kendall: _system_kendall,
    reductions.mean_where_defined: _over_pairs_of_raters,
    reductions.standard_error: _standard_error,
    alt_test.advantage_probability: _advantage,
    alt_test.winning_rate: _winning_rate,
}


def _uses_of_ratios(sums: Array) -> list[tuple[str, float]]:
    ratios = reductions.ratios(sums)
    shown = [f"{_n(a)} / {_n(b)}" for a, b in zip(*np.split(sums, 2), strict=True)]
    return [
        (f"({_plus(shown)}) / {len(shown)}", ratios.mean()),
        (_plus(shown), ratios.sum()),
        (f"{shown[0]} − {shown[1]}", ratios[0] - ratios[1]),
        *zip(shown, ratios, strict=True),
    ]


def _of_ratios(sums: Array, reduce: Callable[[Array], Array], terms: str) -> Formula | None:
    """For any other metric, a user's too: the plain use of its ratios that gives its value."""
    value = float(reduce(sums))
    if len(sums) in (2, 3) and sums[1] and math.isclose(sums[0] / sums[1], value):
        return f"{sums[0]:.8g} / {sums[1]:.8g}", " / ".join(re.split(", (?:then )?", terms)[:2])
    if len(sums) % 2 or not 2 < len(sums) <= 2 * _SUMS_SHOWN:
        return None
    # A wrong way can fit these sums by chance, but not these and others too.
    other = sums + np.sqrt(np.arange(len(sums)) + 2)
    for (way, here), (_, there) in zip(*map(_uses_of_ratios, (sums, other)), strict=True):
        if math.isclose(here, value, abs_tol=1e-12) and math.isclose(there, reduce(other)):
            return way, terms
    return None


def _reweighted(
    reduce: estimates.Reweighted, sums: Array, selection: Selection, terms: str
) -> Formula | None:
    _, labels, answers = reduce.parts(sums)
    weights = ", ".join(f"{_n(a)} / {_n(n)}" for a, n in zip(answers, labels, strict=True) if a)
    words = f"each label weighs its verdict's answers / labels: {weights}"
    plain = _formula(reduce.plain, reduce.weighted(sums), selection, terms)
    return plain and (plain[0], f"{plain[1]}; {words}")


def _formula(reduce: Reduction, sums: Array, selection: Selection, terms: str) -> Formula | None:
    if isinstance(reduce, reductions.MeanOf):
        return _mean_of(reduce.values(sums), "each rater's value / raters")
    if isinstance(reduce, reductions.Absolute):
        signed = _formula(reduce.signed, sums, selection, terms)
        return signed and (f"|{signed[0]}|", signed[1])
    if isinstance(reduce, estimates.Reweighted):
        return _reweighted(reduce, sums, selection, terms)
    function, given = (reduce.func, reduce.args) if isinstance(reduce, partial) else (reduce, ())
    if function in _FORMULAS and sums.any():
        return _FORMULAS[function](*given, sums, selection)
    return _of_ratios(sums, reduce, terms)


def arithmetic(computation: Computation, piece: Slice, sums: Array, value: float) -> str:
    result, reduce = figure(value, 6), computation.reduce
    if piece.parts:
        parts = _plus(figure(part, 6) for part in piece.values_of_parts(sums, reduce))
        return f"({parts}) / {len(piece.parts)} = {result}, the mean of {', '.join(piece.parts)}"
    if in_words := computation.metric.in_words:
        return f"{result}: {in_words(computation.selection, piece)}"
    terms = computation.metric.terms
    formula = _formula(reduce, sums, computation.selection, terms)
    if computation.metric.is_count and len(sums) == 2 and value == sums[0]:
        return f"{_n(value)} of {_n(sums[1])} ({terms})"
    if formula:
        return f"{formula[0]} = {result} ({formula[1]})"
    shown = ", ".join(f"{total:.8g}" for total in sums[:_SUMS_SHOWN])
    return f"{result}, from the sums {shown}{', …' * (len(sums) > _SUMS_SHOWN)} ({terms})"
