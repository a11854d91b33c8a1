"""Bradley–Terry strengths by maximum likelihood, with each battle's influence on them."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import scipy  # It imports its parts at first use.

from judgeaudit.stats.arrays import Array

_STEPS, _CONVERGED, _SINGULAR = 60, 1e-10, 1e-8


class Obstacle(Enum):
    """Why there are no finite strengths."""

    NEVER_MET = auto()
    NEVER_LOST = auto()
    NEVER_WON = auto()
    COVARIATE = auto()


class NoStrengthsError(Exception):
    def __init__(self, obstacle: Obstacle, players: Array) -> None:
        """`players` are the smallest group that stands apart from the rest."""
        self.obstacle, self.players = obstacle, players


@dataclass(frozen=True)
class Fit:
    strengths: Array
    """Centred on 0. NaN for a player with no battle."""
    gradients: "scipy.sparse.csr_array"
    """What each battle (a row) adds to the gradient of the log-likelihood."""
    response: Array
    """How a gradient moves the strengths: a row for each player."""
    leverage: Array
    """How far the fit follows each battle's own outcome, from 0 to 1."""


def _check_connected(first: Array, second: Array, points: Array, players: int) -> None:
    """Strengths are finite only if a chain of wins or ties leads from everyone to everyone."""
    beat = np.zeros((players, players), bool)
    beat[first[points > 0], second[points > 0]] = True
    beat[second[points < 1], first[points < 1]] = True
    # Where everyone has scored against everyone, there is no need to search.
    if (beat | np.eye(players, dtype=bool)).all():
        return
    for connection in ("weak", "strong"):
        number, group = scipy.sparse.csgraph.connected_components(beat, connection=connection)
        if number == 1:
            continue
        apart = []
        for inside in (group == each for each in range(number)):
            won, lost = beat[inside][:, ~inside].any(), beat[~inside][:, inside].any()
            if not (won and lost):
                one_sided = Obstacle.NEVER_LOST if won else Obstacle.NEVER_WON
                apart.append((one_sided if won or lost else Obstacle.NEVER_MET, inside))
        obstacle, inside = min(apart, key=lambda found: (found[1].sum(), found[0].value))
        raise NoStrengthsError(obstacle, np.flatnonzero(inside))


def fit(
    first: Array, second: Array, points: Array, players: int, covariate: Array | None = None
) -> Fit:
    """`points` are the first player's: 1, a half or 0. `covariate` adds a term to the log-odds."""
    is_present = np.bincount(np.concatenate([first, second])) > 0
    present, (one, other) = np.flatnonzero(is_present), (is_present.cumsum() - 1)[[first, second]]
    try:
        _check_connected(one, other, points, len(present))
    except NoStrengthsError as error:
        raise NoStrengthsError(error.obstacle, present[error.players]) from None
    columns, values = [one, other], [np.ones(len(one)), -np.ones(len(one))]
    if covariate is not None and covariate.any():
        columns.append(np.full(len(one), len(present)))
        values.append(covariate / np.sqrt((covariate * covariate).mean()))
    column, value = np.stack(columns, axis=1), np.stack(values, axis=1)
    starts = np.arange(len(one) + 1) * len(columns)
    design = scipy.sparse.csr_array((value.ravel(), column.ravel(), starts))
    coefficients, residual, weight, inverse = _newton(design, points, len(present))
    strengths, response = np.full(players, np.nan), np.zeros((players, len(coefficients)))
    # Rounded, so that equal records give equal strengths on any machine.
    strengths[present] = coefficients[: len(present)].round(9) + 0.0
    response[present] = inverse[: len(present)]
    among = inverse[column[:, :, None], column[:, None, :]]
    leverage = weight * np.einsum("bi,bij,bj->b", value, among, value)
    return Fit(strengths, _scaled(design, residual), response, leverage)


def _scaled(design: "scipy.sparse.csr_array", by_row: Array) -> "scipy.sparse.csr_array":
    """All rows have as many entries, so this is several times quicker than SciPy's product."""
    values = design.data.reshape(len(by_row), -1) * by_row[:, None]
    return scipy.sparse.csr_array((values.ravel(), design.indices, design.indptr))


def _newton(
    design: "scipy.sparse.csr_array", points: Array, players: int
) -> tuple[Array, Array, Array, Array]:
    """The coefficients, the battles' residuals and weights, and the inverse of the information."""
    # Only differences count, so this term holds the strengths' sum at 0.
    is_player = np.arange(design.shape[1]) < players
    centring = np.outer(is_player, is_player) / players

    def loss(at: Array) -> float:
        odds = design @ at
        return float((np.logaddexp(0, odds) - points * odds).sum())

    coefficients, by_column = np.zeros(design.shape[1]), design.T.tocsr()
    before = loss(coefficients)
    for _ in range(_STEPS):
        odds = design @ coefficients
        wins, losses = scipy.special.expit(odds), scipy.special.expit(-odds)
        residual, weight = points * losses - (1 - points) * wins, wins * losses
        information = (by_column @ _scaled(design, weight)).toarray() + centring
        if np.linalg.eigvalsh(information)[0] < _SINGULAR:
            break
        step = np.linalg.solve(information, design.T @ residual)
        if np.abs(step).max() < _CONVERGED:
            return coefficients + step, residual, weight, np.linalg.inv(information) - centring
        while (after := loss(coefficients + step)) > before * (1 + 1e-12):
            step /= 2
        coefficients, before = coefficients + step, after
    raise NoStrengthsError(Obstacle.COVARIATE, np.zeros(0, int))
