"""What a reader should know about the outcomes of a live judge's trials."""

import json
from collections.abc import Iterator, Sequence

from judgeaudit.core.errors import count, ending
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import Task
from judgeaudit.tables.records import Judgement

_CAUSES = {
    Status.TRUNCATED: "ran out of tokens",
    Status.REFUSED: "met a refusal",
    Status.ERROR: "ended in an error",
}


def failures(judge: str, outcomes: Sequence[Judgement]) -> Iterator[str]:
    """The parse stage speaks of the replies that are unparsed."""
    failed = [outcome for outcome in outcomes if outcome.status in _CAUSES]
    for status, cause in _CAUSES.items():
        if not (texts := [outcome.reply for outcome in failed if outcome.status == status]):
            continue
        example = next(filter(str.strip, texts), "")
        remedy = (
            "Raise max_tokens, which makes new calls."
            if status == Status.TRUNCATED
            else f"To try them again, run `judgeaudit cache forget STUDY --status {status}`."
        )
        yield (
            f"{judge}: {len(texts):,} of {count(len(outcomes), 'trial')} {cause}, with no verdict. "
            + f"For example: {ending(example, 300)!r}. " * bool(example)
            + remedy
        )


def unknown_verdicts(judge: str, task: Task, outcomes: Sequence[Judgement]) -> Iterator[str]:
    """A function may abstain with a word of its own, while its reply names a verdict."""
    if words := [outcome.unknown_verdict for outcome in outcomes if outcome.unknown_verdict]:
        yield (
            f"Warning: in {count(len(words), 'trial')}, {judge} returned a verdict such as "
            f"{words[0]!r}, which is not {task.choices}. Its reply is parsed instead, and may give "
            "a verdict that was not meant. To abstain, return None in place of the whole mapping."
        )


def doubtful_probabilities(judge: str, task: Task, outcomes: Sequence[Judgement]) -> Iterator[str]:
    """Of those that a user's function gave."""
    decided = [outcome for outcome in outcomes if outcome.status == Status.OK]
    given = [outcome for outcome in decided if outcome.probabilities]
    if lacking := len(decided) - len(given):
        yield (
            f"Warning: {lacking:,} of the {count(len(decided), 'verdict')} of {judge} have no "
            "probabilities that can be used. Give each under its verdict's name, as a number from "
            "0 to 1, and not as a logarithm or a logit."
        )
    # A rating may be their mean, and a strict threshold overrules some of them.
    contrary = 0 if task.is_numeric else sum(map(_favours_another, given))
    if 2 * contrary > len(given):
        yield (
            f"Warning: the probabilities of {judge} favour another verdict than the one that it "
            f"returns, in {contrary:,} of {count(len(given), 'trial')}. Unless a threshold does "
            "that, they are under the wrong names, which spoils calibration and cascades."
        )


def _favours_another(outcome: Judgement) -> bool:
    chances: dict[float, float] = dict(json.loads(outcome.probabilities))
    return chances.get(outcome.value, 0) < max(chances.values())
