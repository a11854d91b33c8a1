"""What the verdicts say of the systems that wrote the answers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.core.cells import ALL_JUDGES
from judgeaudit.metrics.definitions.accuracy import NO_LABEL
from judgeaudit.metrics.definitions.agreement import all_judges
from judgeaudit.metrics.model import (
    Between,
    Counted,
    Metric,
    Selection,
    by_system,
    own_verdicts,
    points,
)
from judgeaudit.stats import reductions, squad, voting
from judgeaudit.stats.arrays import Array
from judgeaudit.stats.intervals import Bounds
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import LexicalJudge, PanelJudge
from judgeaudit.tables.evidence import Evidence

_WIN_RATE = "win_rate", "Win rate", "A system's wins plus half its ties, over its verdicts."
_SCORE = "score", "Score", "A system's share of correct answers, or its mean rating."
_POOL, _SCORED = "The pool, with the references", "The answer that is scored"


def judges_and_people(evidence: Evidence) -> Iterable[Selection]:
    yield from (own_verdicts(evidence, judge) for judge in evidence.full_judges)
    if len(evidence.votes) and evidence.wants(evidence.config.labeller):
        people = own_verdicts(evidence, evidence.config.labeller)
        yield replace(people, left_out={NO_LABEL: ~people.used}, uses_labels=True)


def _scorers(evidence: Evidence) -> Iterable[Selection]:
    yield from judges_and_people(evidence)
    if len(evidence.model_judges) > 1 and evidence.wants(ALL_JUDGES):
        yield all_judges(evidence, ALL_JUDGES, evidence.model_judges)


def range_of_points(config: StudyConfig) -> Callable[[Array], Bounds | None]:
    return (lambda sums: None) if config.task.keeps_off_scale else Between(*config.scale or (0, 1))


def _points_tally(selection: Selection, systems: Iterable[str] = ()) -> Array:
    """For each judge and system, the points; then, in the same order, the verdicts."""
    shape = len(selection.trial), max(len(selection.voters), 1)
    verdict, used = selection.verdict.reshape(shape), selection.used.reshape(shape)
    earned, counted = [], []
    for column in range(shape[1]):
        for system in systems or [selection.subject]:
            counts = used[:, column] & (selection.evidence.side(system, selection.trial) != 0)
            earned.append(np.where(counts, points(selection, verdict[:, column], system), 0))
            counted.append(counts)
    return selection.per_item(*earned, *counted)


def _mean_over_judges(sums: Array) -> Array:
    return reductions.ratios(sums).mean(axis=-1)


def _peer_panels(evidence: Evidence) -> Iterable[Selection]:
    for name, panel in evidence.config.judges_of(PanelJudge).items():
        if panel.rule == "peer_weighted":
            for system in evidence.systems:
                if evidence.wants(name, system):
                    yield replace(all_judges(evidence, name, panel.members), subject=system)


def _peer_weighted_rate(sums: Array) -> Array:
    rates = reductions.ratios(sums)
    members = int(np.sqrt(rates.shape[-1]))
    # Each member's row holds its win rates for the members, and then for the subject.
    rates = rates.reshape(*rates.shape[:-1], members, members + 1)
    return (voting.peer_weights(rates[..., :-1]) * rates[..., -1]).sum(axis=-1)


def _f1_judges(evidence: Evidence) -> Iterable[Selection]:
    for name, judge in evidence.config.judges_of(LexicalJudge).items():
        if judge.metric == "token_f1" and evidence.wants(name):
            yield own_verdicts(evidence, name)


def _pools(evidence: Evidence) -> Iterable[Selection]:
    lexical = evidence.config.judges_of(LexicalJudge)
    for selection in judges_and_people(evidence):
        for system in evidence.systems:
            if selection.judge not in lexical and evidence.wants(selection.judge, system):
                yield replace(selection, subject=system)


def _pooled_answers(selection: Selection) -> dict[int, dict[str, list[str]]]:
    evidence, corpus = selection.evidence, selection.evidence.corpus
    items, systems = evidence.items["item"].tolist(), evidence.all_systems
    judged: dict[int, tuple[list[str], list[str]]] = {}
    for row in np.flatnonzero(selection.used):
        place, system = int(selection.item[row]), systems[evidence.shown[0][selection.trial[row]]]
        if (items[place], selection.subject) in corpus.answers:
            accepted, rejected = judged.setdefault(place, ([], []))
            (accepted if selection.verdict[row] else rejected).append(
                corpus.answer(items[place], system)
            )
    found = {}
    for place, (accepted, rejected) in judged.items():
        pool = {*corpus.items[items[place]]["reference"], *accepted}
        for answer in rejected:
            pool.discard(answer if answer in pool else answer.lower())
        lists = {"Accepted": accepted, "Rejected": rejected, _POOL: pool}
        found[place] = {name: sorted(set(texts)) for name, texts in lists.items()}
        found[place][_SCORED] = [corpus.answer(items[place], selection.subject)]
    return found


def _pooled_tally(selection: Selection) -> Array:
    tally = np.zeros((len(selection.evidence.items), 2))
    for place, lists in _pooled_answers(selection).items():
        tally[place] = squad.exact_match(lists[_SCORED][0], lists[_POOL]), 1
    return tally


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.task.is_nominal:
        return
    pairwise = config.task.compares_pairs
    name, title, definition = _WIN_RATE if pairwise else _SCORE
    yield Metric(
        name,
        title,
        f"{definition} For 'all judges', the unweighted mean over the judges.",
        lambda evidence: by_system(_scorers(evidence)),
        _points_tally,
        _mean_over_judges,
        bounds=range_of_points(config),
        terms="each judge's points for the system, then each judge's verdicts on it",
    )
    if pairwise:
        yield Metric(
            "weighted_win_rate",
            "Peer-weighted win rate",
            "The mean of the members' win rates for a system, under the weights of peer rank.",
            _peer_panels,
            lambda s: _points_tally(s, [*s.voters, s.subject]),
            _peer_weighted_rate,
            terms="each member's points for each member and for the subject, then its verdicts",
            made_from="win_rate",
        )
    if config.task.is_pass_fail:
        yield Metric(
            "mean_token_f1",
            "Mean token F1",
            "A system's mean token F1 against its best reference, before any threshold.",
            lambda evidence: by_system(_f1_judges(evidence)),
            lambda s: s.per_item(s.evidence.verdicts(s.judge).score[s.trial], 1),
            terms="token F1, answers",
        )
    if config.pooled_scores:
        yield Metric(
            "pooled_score",
            "Pooled score",
            "A system's exact match against the references plus the answers that the judge "
            "accepted, less those that it rejected.",
            _pools,
            _pooled_tally,
            terms="answers that match the pool, items",
            counted=Counted(
                "Items whose answer is not in the pool", of_items=lambda t: t[:, 1] - t[:, 0]
            ),
            workings=_pooled_answers,
        )
