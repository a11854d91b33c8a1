"""The keys of a holdout, and whether the keys that turn an audit into a decision fit together."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from judgeaudit.core.errors import suggest
from judgeaudit.core.hashing import seed_from
from judgeaudit.study.base import Section
from judgeaudit.study.judges import BEST, CascadeJudge, RecordedJudge

if TYPE_CHECKING:
    from judgeaudit.study.config import StudyConfig


class Holdout(Section):
    """Items that are set aside, to test a judge that was chosen on the others."""

    share: float = Field(0.4, gt=0, lt=1)
    reveal: bool = False
    """Judge them too, and report them as the slice holdout."""


def _share_alone(given: Any) -> Any:
    return {"share": given} if isinstance(given, float | int | str) else given


HoldoutEntry = Annotated[
    Holdout, BeforeValidator(_share_alone, json_schema_input_type=float | Holdout)
]


def held_out(config: "StudyConfig", ids: Iterable[str], groups: Iterable[str]) -> list[bool]:
    """For each item. It depends on no other, and can never change: that would leak a holdout."""
    share = config.holdout.share if config.holdout else 0
    names = (["group", g] if g else ["item", i] for i, g in zip(ids, groups, strict=True))
    return [share > 0 and seed_from(config.seed, "holdout", n) < share * 2**32 for n in names]


def spoiled_holdout(old: "StudyConfig", new: "StudyConfig") -> list[str]:
    """A warning, which no single run can give."""
    if not (old.holdout and new.holdout):
        return []
    if old.seed == new.seed and new.holdout.share <= old.holdout.share:
        return []
    return [
        "The holdout now has items that the earlier run judged outside it, so it is no fair test "
        f"of what you chose then. That run had seed: {old.seed} and share: {old.holdout.share:g}."
    ]


def check_deciding(config: "StudyConfig") -> None:
    for name, judge in config.judges.items():
        _check_scores(config, name, getattr(judge, "scale", None), getattr(judge, "pass_at", None))
    for name, recorded in config.judges_of(RecordedJudge).items():
        if recorded.price and recorded.price.model_fields_set != {"call"}:
            raise ValueError(f"judges.{name}: a file has no tokens, so write price: {{call: …}}.")
    for name, cascade in config.judges_of(CascadeJudge).items():
        _check_cascade(config, name, cascade)
    if config.sampled_by and config.label_sampling != "by_verdict":
        raise ValueError("sampled_by: is for label_sampling: by_verdict.")
    if config.sampled_by and config.sampled_by not in config.judges:
        hint = suggest(config.sampled_by, config.judges)
        raise ValueError(f"sampled_by: no judge is {config.sampled_by!r}. {hint}")


def _check_scores(
    config: "StudyConfig", name: str, scale: tuple[float, float] | None, pass_at: float | str | None
) -> None:
    problem, is_recorded = "", name in config.judges_of(RecordedJudge)
    if pass_at is None and not (is_recorded and scale):
        return
    if not config.task.is_pass_fail:
        problem = "a judge's own scale and pass_at are for task: correctness"
    elif pass_at is None:
        problem = "give pass_at too: the lowest score that passes, or best"
    elif not scale or scale[0] >= scale[1]:
        problem = "give its lowest and highest score too, as in scale: [0, 1]"
    elif not isinstance(pass_at, str) and not scale[0] < pass_at <= scale[1]:
        problem = "pass_at: should be on its scale ({:g} to {:g}), above the lowest".format(*scale)
    elif pass_at == BEST and not (config.labels or config.dataset):
        problem = "pass_at: best needs labels"
    if problem:
        raise ValueError(f"judges.{name}: {problem}.")


def _check_cascade(config: "StudyConfig", name: str, cascade: CascadeJudge) -> None:
    problem, others = "", config.full_judges
    if strangers := [member for member in cascade.members if member not in others]:
        hint = suggest(strangers[0], others)
        raise ValueError(f"judges.{name}: {strangers[0]!r} is no judge that it can ask. {hint}")
    if len(set(cascade.members)) < len(cascade.members):
        problem = "a member is listed twice"
    elif not (config.labels or config.dataset):
        problem = "a cascade needs labels"
    elif not config.holdout:
        problem = "a cascade needs a holdout to be tested on, as in holdout: {share: 0.4}"
    elif config.class_task.is_numeric:
        problem = "a cascade needs verdicts that are right or wrong, so set the study's pass_at"
    elif config.label_sampling != "random":
        problem = "a cascade's guarantee holds only under label_sampling: random"
    if problem:
        raise ValueError(f"judges.{name}: {problem}.")
