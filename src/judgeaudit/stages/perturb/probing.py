"""The trials of the study's probes."""

import json
from collections.abc import Iterator
from itertools import compress

from judgeaudit.calls.caller import Caller
from judgeaudit.core.errors import InputError, count
from judgeaudit.core.hashing import seed_from
from judgeaudit.prompting.variables import variables_of
from judgeaudit.stages.perturb.edits import EDITORS, Case
from judgeaudit.stages.perturb.paraphrases import paraphrases
from judgeaudit.study import plugins
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.deciding import held_out
from judgeaudit.study.load import Study
from judgeaudit.study.probes import Probe
from judgeaudit.tables.records import Corpus, Trial


def probe_trials(
    study: Study, corpus: Corpus, baseline: list[Trial], caller: Caller
) -> Iterator[Trial]:
    config, sides = study.config, _sides(study.config, corpus)
    others = {item: other for side in sides for item, other in _other_answers(corpus, side).items()}
    for probe in config.probes:
        own = ([trial for trial in baseline if trial.item in side] for side in sides)
        trials = [trial for part in own for trial in _sample(part, probe, config.seed)]
        rewritten = {}
        if probe.kind == "paraphrase":
            rewritten = paraphrases(study, probe, trials, corpus, caller)
        function = probe.function and plugins.load_function(
            probe.function, study.folder, "the trial", "a random generator"
        )
        untouched = unchanged = 0
        for trial in trials:
            variables = variables_of(trial, corpus, study.config)
            case = Case(study, probe, trial, variables, rewritten, others[trial.item], function)
            variants = list(EDITORS[probe.kind](case))
            untouched += not variants
            for name, number, edit, favours in variants:
                text = json.dumps(edit, sort_keys=True)
                if name == probe.name and "scene" in edit:
                    unchanged += edit["scene"].items() <= variables.items()
                yield trial._replace(probe=name, repeat=number, edit=text, favours=favours)
        if untouched and untouched == len(trials) and probe.kind == "corrupt":
            raise InputError(f"The probe {probe.name} does not apply: it can make no answer wrong.")
        if untouched:
            caller.notes.append(
                f"The probe {probe.name} has no variant of {count(untouched, 'trial')}."
            )
        if unchanged:
            caller.notes.append(
                f"Warning: the probe {probe.name} changes nothing in "
                f"{count(unchanged, 'variant')}, which makes a judge look more stable than it is."
            )


def _sides(config: StudyConfig, corpus: Corpus) -> list[set[str]]:
    """A holdout is probed by itself, so that revealing it changes no other trial."""
    hidden = held_out(config, corpus.items, (row["group"] for row in corpus.items.values()))
    held = set(compress(corpus.items, hidden))
    return [side for side in (corpus.items.keys() - held, held) if side]


def _sample(trials: list[Trial], probe: Probe, seed: int) -> list[Trial]:
    """Probes of the same sample size get the same trials, so that they can be compared."""
    if probe.sample is None:
        return trials

    def lot(trial: Trial) -> float:
        return seed_from(seed, trial.shown) / 2**32

    if probe.sample < 1:
        return [trial for trial in trials if lot(trial) < probe.sample]
    return sorted(trials, key=lot)[: int(probe.sample)]


def _other_answers(corpus: Corpus, among: set[str]) -> dict[str, str]:
    """For each item, an answer to the nearest earlier item that asks something else.

    Adding a question whose id sorts last then changes no other item's.
    """
    answers = {item: row["answer"] for (item, _), row in reversed(corpus.answers.items())}
    items = sorted(answers.keys() & among)
    question = {item: corpus.items[item]["question"] for item in items}
    donor = next((item for item in items if question[item] != question[items[0]]), "")
    found, previous = {}, items[0]
    for item in items:
        if question[item] != question[previous]:
            donor = previous
        found[item], previous = answers.get(donor, ""), item
    return found
