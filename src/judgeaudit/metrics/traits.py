"""What a metric declares about itself. Other code asks, and tests no metric's name."""

from collections.abc import Mapping
from dataclasses import dataclass

OWN = "own"
"""The family of a user's metrics."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    family: str = OWN
    variant_of: str = ""
    """The metric that it is a bound, a part or another form of. Skipping that one skips it too."""
    made_from: str = ""
    """The metric of the cells that it is a mean of: a panel's members', or else the systems'."""
    estimates: str = ""
    """The metric whose value on all answers it estimates, where the labels are no fair sample."""
    bounded_by: tuple[str, ...] = ()
    """The metrics that give the least and the most that it could be, with no verdict missing."""
    orders_by: str = ""
    """For a rank correlation of the systems, the metric by which they are put in order."""
    trivial_baseline: str = ""
    """The metric that gives what a judge with one verdict for everything would score on it."""
    rewards_not_deciding: bool = False
    """Ties, missing verdicts and scoring each answer alone all make it look good."""
    is_safeguard: bool = False
    """A warning or a cascade's rule needs it, so it is measured even where a study skips it."""
    needs_labels: bool = True
    needs_other_judges: bool = False
    compares_judges: bool = False
    """Its subject is another judge, a rater or the label, and not a system."""
    ranks_raters: bool = False
    """Raters stand in its ranking, beside the judges."""
    is_count: bool = False
    has_letters: bool = True
    """A leaderboard marks the judges that it cannot tell apart."""
    tests_bias: bool = False
    """A value that is clearly not 0 is called a bias."""
    fits_ranking: bool = False
    """It counts the verdicts that break an item's nearest ranking."""
    has_bins: bool = False
    """Its sums are the bins of a reliability diagram."""

    def own_subject(self, labeller: str) -> str:
        """That of a judge's own figure. Elsewhere, `human` may be a system or a class."""
        return labeller if self.compares_judges else ""


def for_all_answers(name: str, metrics: Mapping[str, Traits]) -> str:
    """The metric itself, or its estimate where the labels are no fair sample for it."""
    return next((other for other, about in metrics.items() if about.estimates == name), name)
