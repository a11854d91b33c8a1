"""Writing a short, commented study file."""

import io
import os
import shutil
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from judgeaudit.commands.init.propose import Proposal, propose
from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import BUNDLED
from judgeaudit.study.base import TableOptions

EXAMPLE = BUNDLED / "data" / "example.csv"
_COMMENTS = {
    "task": "pairwise, correctness, or rating with a scale.",
    "answers": "columns: maps our name for a column to the file's.",
    "labels": "People's votes. values: maps the file's words to ours; null is no verdict.",
    "judges": "What is to be audited.",
}
_ENDING = """\
  # mini: {kind: openai, model: gpt-4o-mini, temperature: 0}  # reads OPENAI_API_KEY

# probes: [repeat, noise, bandwagon]  # for a live judge; see `judgeaudit list probes`
# gate: {accuracy: {min: 0.8}}        # for `judgeaudit check`
"""


def start_study(target: Path, source: Path | None, options: TableOptions) -> Proposal:
    """Without a file, the study gets a small example of its own."""
    example = target.with_name(f"{target.stem}-example.csv")
    for path in (target, *[example] * (source is None)):
        if path.exists():
            raise InputError(f"{path} exists. Move it, or choose another name with --output.")
    if source and not source.is_file():
        raise InputError(f"{source} does not exist.")
    target.parent.mkdir(parents=True, exist_ok=True)
    data = source or Path(shutil.copyfile(EXAMPLE, example))
    proposal = propose(data, os.path.relpath(data, target.parent), options)
    if source is None:
        description = "A model-written, model-labelled example."
        about = {"description": description, "labeller": "model labels"}
        proposal = Proposal(about | proposal.keys)
        proposal.keys["judges"]["contains"] = {"kind": "lexical", "metric": "contains"}
    blocks = (_block(key, value) for key, value in proposal.keys.items())
    target.write_text("".join(blocks).lstrip() + _ENDING, encoding="utf-8")
    return proposal


def _block(key: str, value: Any) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output, yaml.width = False, 200  # type: ignore[assignment]
    yaml.default_flow_style = None if isinstance(value, dict | list) else False
    yaml.dump({key: value}, text)
    return (f"\n# {_COMMENTS[key]}\n" if key in _COMMENTS else "") + text.getvalue()
