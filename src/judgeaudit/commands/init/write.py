"""Writing a short, commented study file."""

import os
import re
import shutil
from pathlib import Path
from typing import Any

from judgeaudit.commands.init.choices import Choices, Proposal
from judgeaudit.commands.init.propose import propose
from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import BUNDLED
from judgeaudit.stages.dataset.stage import build_dataset, read_labels, read_recorded
from judgeaudit.study import wildcards
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import load_study
from judgeaudit.study.yaml_text import as_yaml

EXAMPLE = BUNDLED / "data" / "example.csv"
_SHARD = re.compile(r"(?:(part[-.])\d+|(.+-)\d+-of-\d+)\b.*")
"""As Spark, Dask and Hugging Face name the parts of a table."""
_FOR_ALL = "change each path in the study to '{}'"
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
        raise _not_one_file(source, os.path.relpath(source, target.parent))
    target.parent.mkdir(parents=True, exist_ok=True)
    data = source or Path(shutil.copyfile(EXAMPLE, example))
    written = os.path.relpath(data, target.parent)
    proposal = propose(data, written, choices)
    proposal.remarks += _other_parts(data, written)
    if source is None:
        description = "A model-written, model-labelled example."
        about = {"description": description, "labeller": "model labels"}
        proposal = Proposal(about | proposal.keys)
        proposal.keys["judges"]["contains"] = {"kind": "lexical", "metric": "contains"}
    return proposal


def _not_one_file(source: Path, written: str) -> InputError:
    if source.is_dir():
        what, written = "is a folder", wildcards.for_parts(written, source)
    elif wildcards.has_wildcards(str(source)):
        what = "has a wildcard"
    else:
        return InputError(f"{source} does not exist.")
    return InputError(
        f"{source} {what}. Name one file. If that is one part of a table, "
        f"{_FOR_ALL.format(written)} afterwards, or the study has only that part."
    )


def _other_parts(source: Path, written: str) -> list[str]:
    if not (shard := _SHARD.fullmatch(source.name)):
        return []
    name = f"{shard[1] or shard[2]}{{part}}{source.suffix}"
    parts, every = len([*wildcards.on_disk(name, source.parent)]), Path(written).with_name(name)
    remark = f"This is one of {parts:,} parts. To read them all, {_FOR_ALL.format(every)}."
    return [remark] * (parts > 1)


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
