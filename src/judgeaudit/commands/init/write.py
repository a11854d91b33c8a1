"""Writing a short, commented study file."""

import os
import shutil
from pathlib import Path
from typing import Any

from judgeaudit.commands.init.choices import Choices, Proposal
from judgeaudit.commands.init.propose import propose
from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import BUNDLED
from judgeaudit.stages.dataset.stage import build_dataset, read_labels, read_recorded
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import load_study
from judgeaudit.study.yaml_text import as_yaml

EXAMPLE = BUNDLED / "data" / "example.csv"
_COMMENTS = {
    "task": "pairwise, correctness, rating with a scale, or classification with classes.",
    "answers": "columns: maps our name for a column to the file's.",
    "labels": "People's votes. values: maps the file's words to ours; null is no verdict.",
    "judges": "What is to be audited.",
}
_ENDING = """\
  # mini: {kind: openai, model: gpt-5.4-mini, temperature: 0}  # reads OPENAI_API_KEY

# probes: [repeat, noise, format]  # for a live judge; see `judgeaudit list probes`
# gate: {accuracy: {min: 0.8}}     # for `judgeaudit check`
"""


def propose_study(target: Path, source: Path | None, choices: Choices) -> Proposal:
    """Without a file, the study gets a small example of its own."""
    example = target.with_name(f"{target.stem}-example.csv")
    for path in (target, *[example] * (source is None)):
        if path.exists():
            raise InputError(f"{path} exists. Move it, or choose another name with --output.")
    if source and not source.is_file():
        cause = "is a folder. Name one file in it" if source.is_dir() else "does not exist"
        raise InputError(f"{source} {cause}.")
    target.parent.mkdir(parents=True, exist_ok=True)
    data = source or Path(shutil.copyfile(EXAMPLE, example))
    proposal = propose(data, os.path.relpath(data, target.parent), choices)
    if source is None:
        description = "A model-written, model-labelled example."
        about = {"description": description, "labeller": "model labels"}
        proposal = Proposal(about | proposal.keys)
        proposal.keys["judges"]["contains"] = {"kind": "lexical", "metric": "contains"}
    return proposal


def write_study(target: Path, proposal: Proposal) -> None:
    """It is then read as a run would read it, so that a fault shows now."""
    blocks = (_block(key, value) for key, value in proposal.keys.items())
    target.write_text("".join(blocks).lstrip() + _ENDING, encoding="utf-8")
    if proposal.doubts:
        return
    try:
        study = load_study(target)
        dataset, _ = build_dataset(study)
        read_labels(study, dataset)
        for name in study.config.judges_of(RecordedJudge):
            read_recorded(study, name, dataset)
    except InputError as error:
        raise InputError(
            f"Wrote {target}, which cannot run until this is mended:\n{error}"
        ) from None


def _block(key: str, value: Any) -> str:
    text = as_yaml({key: value}, compact=isinstance(value, dict | list))
    # An empty key lets the judge that is commented out below it be switched on.
    written = f"{key}:\n" if value == {} else text
    return (f"\n# {_COMMENTS[key]}\n" if key in _COMMENTS else "") + written
