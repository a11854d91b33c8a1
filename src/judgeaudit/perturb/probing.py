"""The trials of the study's probes."""

import json
from collections.abc import Iterator
from typing import Any

from judgeaudit.errors import InputError, count
from judgeaudit.hashing import seed_from
from judgeaudit.judge.material import Material, load_material
from judgeaudit.judge.scene import scene_of
from judgeaudit.perturb.edits import EDITORS, Case
from judgeaudit.perturb.paraphrases import paraphrases
from judgeaudit.study.load import Study
from judgeaudit.study.probes import Probe
from judgeaudit.workflow.workspace import Workspace

Trial = dict[str, Any]


def probe_trials(study: Study, work: Workspace, baseline: list[Trial]) -> Iterator[Trial]:
    material = load_material(work)
    strangers = _strangers(material)
    for probe in study.config.probes:
        trials = _sample(baseline, probe, study.config.seed)
        rewritten = {}
        if probe.kind == "paraphrase":
            rewritten = paraphrases(study, work, probe, trials, material)
        untouched = 0
        for trial in trials:
            scene = scene_of(trial, material, study.config)
            case = Case(study, probe, trial, scene, rewritten, strangers[trial["item"]])
            variants = list(EDITORS[probe.kind](case))
            untouched += not variants
            for variant in variants:
                about = {
                    "probe": variant.probe,
                    "repeat": variant.number,
                    "favours": variant.favours,
                }
                yield trial | about | {"edit": json.dumps(variant.edit, sort_keys=True)}
        if untouched and untouched == len(trials) and probe.kind == "corrupt":
            raise InputError(f"The probe {probe.name} does not apply: it can make no answer wrong.")
        if untouched:
            work.notes.append(
                f"The probe {probe.name} has no variant of {count(untouched, 'trial')}."
            )


def _sample(trials: list[Trial], probe: Probe, seed: int) -> list[Trial]:
    """Probes of the same sample size get the same trials, so that they can be compared."""
    if probe.sample is None:
        return trials

    def lot(trial: Trial) -> float:
        return (
            seed_from(seed, [trial[key] for key in ("item", "first", "second", "criterion")])
            / 2**32
        )

    if probe.sample < 1:
        return [trial for trial in trials if lot(trial) < probe.sample]
    return sorted(trials, key=lot)[: int(probe.sample)]


def _strangers(material: Material) -> dict[str, str]:
    """For each item, an answer to the nearest earlier item that asks something else.

    Adding a question whose id sorts last then changes no other item's.
    """
    answers = {item: row["answer"] for (item, _), row in reversed(material.answers.items())}
    items = sorted(answers)
    question = {item: material.items[item]["question"] for item in items}
    donor = next((item for item in items if question[item] != question[items[0]]), "")
    found, previous = {}, items[0]
    for item in items:
        if question[item] != question[previous]:
            donor = previous
        found[item], previous = answers.get(donor, ""), item
    return found
