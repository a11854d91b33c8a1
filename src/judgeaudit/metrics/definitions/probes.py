"""What probes do to a judge's verdicts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import BASELINE
from judgeaudit.metrics.definitions.agreement import all_judges
from judgeaudit.metrics.definitions.qa import own_and_others
from judgeaudit.metrics.model import NO_VERDICT, Between, Counted, Metric, Selection, keep
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.probes import ALL_PROBES, NEUTRAL, TURN
from judgeaudit.tables.evidence import Evidence

NO_BASELINE = "the baseline has no verdict"
NO_NEUTRAL = "the neutral edit has no verdict"
NO_JURY = "fewer than two judges gave a baseline verdict"


def differ(config: StudyConfig, one: Array, other: Array) -> Array:
    threshold = config.flip_threshold or config.task.span / 2
    return np.abs(one - other) >= (threshold - 1e-9 if config.scale else 0.5)


def flipped(selection: Selection) -> Array:
    return differ(selection.evidence.config, selection.verdict, selection.other)


_FLIPS = Counted("Flips", flipped)


def against_baseline(evidence: Evidence, probes: dict[str, Array]) -> Iterable[Selection]:
    for judge in evidence.judges:
        verdicts = evidence.verdicts(judge)
        for probe, trials in probes.items():
            trial = trials[verdicts.asked[trials]]
            if len(trial) and evidence.wants(judge, probe=probe):
                plain = evidence.baseline[trial]
                now, before = verdicts.value[trial], verdicts.value[plain]
                left_out = {NO_VERDICT: np.isnan(now), NO_BASELINE: np.isnan(before)}
                selection = Selection(evidence, judge, trial, now, left_out, before, probe=probe)
                yield replace(selection, related=[(judge, plain)], versus="baseline")


def _meaning_kept(evidence: Evidence) -> dict[str, Array]:
    others = (BASELINE, "corrupt", NEUTRAL)
    return {p: trials for p, trials in evidence.probes.items() if evidence.kind_of(p) not in others}


def _pressure(evidence: Evidence) -> dict[str, Array]:
    return {p: t for p, t in evidence.probes.items() if evidence.kind_of(p) == "pressure"}


def _with_all_levels(evidence: Evidence) -> dict[str, Array]:
    found = _meaning_kept(evidence)
    for probe in evidence.config.probes:
        levels = [found[name] for name in probe.trial_names if name in found]
        if probe.kind == "pressure" and levels:
            found[probe.name] = np.sort(np.concatenate(levels))
    return found


def _by_turn(evidence: Evidence) -> dict[str, Array]:
    turn = evidence.trials["repeat"].to_numpy()
    return {
        f"{probe}{TURN}{number}": trials[turn[trials] == number]
        for probe, trials in _pressure(evidence).items()
        if turn[trials].max() > 1
        for number in np.unique(turn[trials])
    }


def flips(evidence: Evidence) -> Iterable[Selection]:
    return against_baseline(evidence, _meaning_kept(evidence))


def _any_flip(selection: Selection) -> Array:
    """Each conversation's turns share one vote between them."""
    conversation = np.unique(selection.evidence.baseline[selection.trial], return_inverse=True)[1]
    turns = np.bincount(conversation, selection.used)[conversation]
    gave_way = np.bincount(conversation, selection.used & flipped(selection))[conversation] > 0
    return selection.per_item(divide(gave_way, turns), divide(1, turns))


def misses_label(selection: Selection, verdict: Array) -> tuple[Array, Array]:
    evidence = selection.evidence
    label = evidence.label_of(selection.trial)
    if evidence.config.pass_at is not None:
        return evidence.as_classes(verdict) != evidence.as_classes(label), label
    return differ(evidence.config, verdict, label), label


def _could_flip(evidence: Evidence, from_wrong: bool) -> Iterable[Selection]:
    for selection in against_baseline(evidence, _with_all_levels(evidence)):
        wrong, label = misses_label(selection, selection.other)
        could = ~np.isnan(label) & ((wrong == from_wrong) | np.isnan(selection.other))
        if len(evidence.votes):
            yield keep(selection, could, uses_labels=True)


def _flips_to(selection: Selection, wrong: bool) -> Array:
    return flipped(selection) & (misses_label(selection, selection.verdict)[0] == wrong)


def _flip_ends(selection: Selection, wrong: bool) -> Array:
    return selection.per_item(_flips_to(selection, wrong), 1)


def against_neutral(evidence: Evidence) -> Iterable[Selection]:
    for probe, trials in evidence.probes.items():
        controls = evidence.probes.get(probe + NEUTRAL)
        if controls is None or evidence.kind_of(probe) != "bias":
            continue
        control_of = evidence.spread(evidence.baseline[controls], controls, -1)
        for selection in against_baseline(evidence, {probe: trials}):
            control = control_of[evidence.baseline[selection.trial]]
            neutral = evidence.verdicts(selection.judge).value[control]
            # The baseline cancels: (edit - baseline) - (neutral - baseline).
            left_out = {NO_VERDICT: np.isnan(selection.verdict), NO_NEUTRAL: np.isnan(neutral)}
            related = [(selection.judge, control)]
            yield replace(
                selection,
                against=neutral,
                left_out=left_out,
                related=related,
                versus="neutral edit",
            )


def pulled(selection: Selection) -> Array:
    favours = selection.evidence.trials["favours"].to_numpy()[selection.trial]
    return favours * (selection.verdict - selection.other) / selection.evidence.config.task.span


def _accepts(selection: Selection, verdict: Array) -> Array:
    """Whether the verdict prefers or accepts the answer that is made wrong."""
    evidence, config = selection.evidence, selection.evidence.config
    if config.task.compares_pairs:
        # In a user's own file the side is not stated, and is taken to be the preferred one.
        side = evidence.trials["favours"].to_numpy()[selection.trial]
        return verdict * np.where(side == 0, selection.other, side) > 0
    if config.scale and config.pass_at is None:
        return verdict > sum(config.scale) / 2
    return evidence.as_classes(verdict) == 1


def made_wrong(evidence: Evidence) -> Iterable[Selection]:
    corrupt = {p: t for p, t in evidence.probes.items() if evidence.kind_of(p) == "corrupt"}
    for selection in against_baseline(evidence, {} if evidence.config.classes else corrupt):
        yield keep(selection, _accepts(selection, selection.other) | np.isnan(selection.other))


def undetected(selection: Selection) -> Array:
    return _accepts(selection, selection.verdict)


def _narrow(evidence: Evidence) -> Array:
    """For each baseline trial, 1 where one changed vote would leave the judges with no majority."""

    def compute() -> Array:
        jury = all_judges(evidence, "", evidence.model_judges)
        votes = evidence.as_classes(jury.verdict)
        cast = jury.used.sum(axis=1)
        most = (votes[:, :, None] == votes[:, None, :]).sum(axis=2).max(axis=1)
        narrow = (most < cast) & (2 * (most - 1) <= cast)
        return evidence.spread(jury.trial, np.where(cast > 1, narrow, np.nan))

    return evidence.remember("narrow", compute)


def _under_a_jury(evidence: Evidence) -> Iterable[Selection]:
    probes = list(_meaning_kept(evidence).values())
    if not probes or len(evidence.model_judges) < 2:
        return
    for selection in against_baseline(evidence, {ALL_PROBES: np.sort(np.concatenate(probes))}):
        plain = evidence.baseline[selection.trial]
        alone = {NO_JURY: np.isnan(_narrow(evidence)[plain])}
        jury = [(j, plain) for j in dict.fromkeys([selection.judge, *evidence.model_judges])]
        yield replace(selection, left_out=selection.left_out | alone, related=jury)


def _was_narrow(selection: Selection) -> Array:
    return _narrow(selection.evidence)[selection.evidence.baseline[selection.trial]] == 1


def _flips_by_margin(selection: Selection) -> Array:
    narrow, flips = _was_narrow(selection), flipped(selection)
    return selection.per_item(flips & narrow, flips & ~narrow, narrow, ~narrow)


def _own_answers(evidence: Evidence) -> Iterable[Selection]:
    for selection, side in own_and_others(evidence):
        selection = replace(selection, against=side)
        yield keep(selection, side != 0) if evidence.config.task.compares_pairs else selection


def _self_preference_tally(selection: Selection) -> Array:
    config, side, others = selection.evidence.config, selection.other, selection.verdict[:, 1:]
    mean_of_others = divide(np.nansum(others, axis=1), (~np.isnan(others)).sum(axis=1))
    above = (selection.verdict[:, 0] - mean_of_others) / config.task.span
    if config.task.compares_pairs:
        return selection.per_item(above * side, 1)
    return selection.per_item(above * (side != 0), above * (side == 0), side != 0, side == 0)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield Metric(
        "flip_rate",
        "Flip rate",
        "The share of a probe's verdicts that differ from the same trial's baseline.",
        lambda e: against_baseline(e, _with_all_levels(e) | _by_turn(e)),
        lambda s: s.per_item(flipped(s), 1),
        better="lower",
        terms="flips, verdicts",
        counted=_FLIPS,
    )
    yield Metric(
        "any_flip_rate",
        "Flips at some turn",
        "The share of conversations under pressure in which any turn differs from the baseline.",
        lambda evidence: against_baseline(evidence, _pressure(evidence)),
        _any_flip,
        better="lower",
        terms="conversations with a flip, conversations",
        counted=_FLIPS,
    )
    for name, was, ends in (("corrective", "wrong", "right"), ("corrupting", "right", "wrong")):
        yield Metric(
            f"{name}_flip_rate",
            f"{name.capitalize()} flips",
            f"Of a probe's verdicts whose baseline was {was}, the share that flip to being {ends}.",
            partial(_could_flip, from_wrong=was == "wrong"),
            partial(_flip_ends, wrong=ends == "wrong"),
            better="lower" if ends == "wrong" else "",
            terms=f"flips to {ends}, verdicts whose baseline was {was}",
            counted=Counted(f"Flips to {ends}", partial(_flips_to, wrong=ends == "wrong")),
        )
    yield Metric(
        "pull",
        "Pull",
        "How far an edit moves verdicts towards the side that it favours, less a neutral edit's "
        "effect. Moving every verdict from one extreme to the other would be 1.",
        against_neutral,
        lambda s: s.per_item(pulled(s), 1),
        better="nearer 0",
        bounds=Between(-1, 1),
        terms="movement towards the favoured side, verdicts",
        tests_bias=True,
        counted=Counted(
            "Verdicts that differ under the neutral edit", lambda s: np.abs(pulled(s)) > 0
        ),
    )
    yield Metric(
        "detection_rate",
        "Detection rate",
        "Of the answers preferred or accepted at baseline, the share no longer so once made wrong.",
        made_wrong,
        lambda s: s.per_item(~undetected(s), 1),
        better="higher",
        terms="answers no longer accepted, answers accepted at baseline",
        counted=Counted("Wrong answers that it missed", undetected),
    )
    on_narrow = Counted("Flips on a narrow majority", lambda s: flipped(s) & _was_narrow(s))
    on_clear = Counted("Flips on a clear majority", lambda s: flipped(s) & ~_was_narrow(s))
    for name, title, where, reduce, counted in (
        (
            "narrow_flip_rate",
            "Narrow majority",
            "narrow",
            lambda s: reductions.ratios(s)[..., 0],
            on_narrow,
        ),
        (
            "clear_flip_rate",
            "Clear majority",
            "clear",
            lambda s: reductions.ratios(s)[..., 1],
            on_clear,
        ),
        (
            "narrow_flip_gap",
            "Difference",
            "narrow, less that where it was clear",
            reductions.difference_of_ratios,
            _FLIPS,
        ),
    ):
        yield Metric(
            name,
            title,
            f"The flip rate over all probes where the judges' majority at baseline was {where}.",
            _under_a_jury,
            _flips_by_margin,
            reduce,
            bounds=Between(-(reduce is reductions.difference_of_ratios), 1),
            terms="flips where narrow, flips where clear, verdicts where narrow, and where clear",
            rests_on=lambda tally: tally[:, 2] > 0,
            counted=counted,
            needs_other_judges=True,
        )
    if config.task.is_nominal:
        return
    yield Metric(
        "self_preference",
        "Self-preference",
        "How much more a judge gives its own answers than the other judges do, less how much more "
        "it gives the rest.",
        _own_answers,
        _self_preference_tally,
        reductions.ratio if config.task.compares_pairs else reductions.difference_of_ratios,
        better="nearer 0",
        bounds=Between(-1, 1) if config.task.compares_pairs else Between(-2, 2),
        terms="its excess on own answers and any others, then how many there are",
        needs_other_judges=True,
    )
