"""A study of another tool's results."""

from itertools import chain
from pathlib import Path

import pandas as pd

from judgeaudit.commands.init import scales
from judgeaudit.commands.init.choices import Choices, Keys, Proposal, Reading, scale_flag
from judgeaudit.commands.init.columns import Column, columns_in
from judgeaudit.commands.init.graders import Grader, Graders
from judgeaudit.commands.init.texts import PAIR, roles_of
from judgeaudit.core.errors import InputError, count, listed, with_warnings
from judgeaudit.stages.dataset.model import Dataset, Row, Source
from judgeaudit.stages.dataset.readers import READERS, read_with
from judgeaudit.stages.dataset.readers.graders import parts_of
from judgeaudit.stages.dataset.readers.mapped import tool_formats
from judgeaudit.study.judges import BEST
from judgeaudit.tables.formats import as_text, json_objects
from judgeaudit.tables.paths import Paths

_OF_TEXTS = ("question", "answer", "reference", "context", "category", "system", *PAIR)


def from_tool(reader: str, path: Path, written: str, choices: Choices) -> Proposal:
    proposal, tool = Proposal(), tool_formats().get(reader)
    options = _texts(tool.texts, path, written, choices, proposal) if tool and tool.texts else {}
    dataset = read_with(READERS[reader], [Source(path, written)], options, reader)
    graders = _graders(dataset, choices)
    if not graders.found:
        problem = f"{written} is a file of {reader}'s, and holds no verdict and no label"
        unused = [f"{_shown(column)} ({why})" for column, why in graders.unused.items()]
        problem += f" but those of {listed(unused)}." if unused else "."
        raise InputError(with_warnings(problem, dataset.notes))
    in_pairs = any("first" in row for row in chain(dataset.labels, *dataset.verdicts.values()))
    numbers = [number for grader in graders.found for number in grader.column.numbers]
    # A tool's scores are scores, even where all of them are 0 or 1.
    if dataset.scale and numbers and {*numbers} <= {0, 1} and not (in_pairs or choices.scale):
        choices = choices.also([scale_flag(dataset.scale)])
    task = scales.settle_task(graders, choices, in_pairs, dataset.scale)
    criteria = list(dict.fromkeys(grader.criterion for grader in graders.found if grader.criterion))
    if {row.get("criterion") for row in dataset.labels} - {"", None, *criteria}:
        options["criteria"] = criteria
    judges: Keys = {}
    columns = [grader.column for grader in graders.people]
    by_judge: dict[str, list[Column]] = {}
    for grader in graders.judges:
        by_judge.setdefault(grader.column.name.partition("\n")[0], []).append(grader.column)
    for name, own in by_judge.items():
        scale = scales.own_scale(own, task, choices)
        scored = {"scale": list(scale), "pass_at": BEST} if scale else {}
        judges[name] = {"kind": "recorded"} | scored
        columns += [] if scale else own
    source: Keys = {"reader": reader, "files": [written]} | (
        {"options": options} if options else {}
    )
    source |= scales.values_of(columns, task, choices, proposal, {})
    proposal.keys = scales.task_keys(task, choices) | (
        {"criteria": criteria} if criteria[1:] else {}
    )
    proposal.keys |= {"dataset": source, "judges": judges}
    said = f"{count(len(dataset.answers), 'answer')}, from {reader}"
    first = Column(
        "", pd.Series([as_text(row["answer"]) for row in dataset.answers[:9]], dtype="str")
    )
    proposal.readings.insert(0, Reading(written, said, first.example))
    for grader in graders.found:
        role = "people's labels" if grader.by_people else "a judge"
        proposal.readings.append(Reading(_shown(grader.column), role, grader.column.example))
    for column, why in graders.unused.items():
        proposal.readings.append(Reading(_shown(column), why, column.example, used=False))
    if not dataset.scale or task.scale not in (None, dataset.scale):
        proposal.remarks += scales.remarks_on(graders, task, choices)
    proposal.remarks += [*dataset.notes, *([tool.remark] if tool and tool.remark else [])]
    return proposal


def _shown(column: Column) -> str:
    return column.name.replace("\n", ": ")


def _texts(where: str, path: Path, written: str, choices: Choices, proposal: Proposal) -> Keys:
    """Where the keys that hold the texts are the user's own."""
    paths = Paths()
    found = (paths.search(where, row) for _, row in json_objects(path, written))
    each = chain(*(value if isinstance(value, list) else [value] for value in found))
    columns = columns_in([entry for entry in each if isinstance(entry, dict)])
    roles, inside = roles_of(columns, Choices()), where.rpartition(".")[2]
    if roles["messages"] and not roles["answer"]:
        roles.found["answer"] = roles["messages"]
    mapping = {ours: f"{inside}.{roles[ours][0].name}" for ours in _OF_TEXTS if roles[ours]}
    mapping |= {ours: names[0] for ours, names in choices.columns.items() if names}
    for column in columns:
        name = f"{inside}.{column.name}"
        role = next((ours for ours, theirs in mapping.items() if theirs == name), "")
        proposal.readings.append(
            Reading(name, role or "no use is known", column.example, bool(role))
        )
    return {"answers": mapping} if mapping else {}


def _graders(dataset: Dataset, choices: Choices) -> Graders:
    graders = Graders()
    only_checks = dataset.checks >= dataset.verdicts.keys()
    mixed = {judge: parts_of(rows) for judge, rows in dataset.verdicts.items()}
    whole = {part: judge for judge, parts in mixed.items() for part in parts}
    for judge, rows in {**dataset.verdicts, "": dataset.labels}.items():
        named = whole.get(judge, judge)
        has_values = any(other.startswith(f"{named}.") for other in dataset.verdicts)
        by_criterion: dict[str, list[Row]] = {}
        for row in rows:
            by_criterion.setdefault(row.get("criterion") or "", []).append(row)
        for criterion, own in by_criterion.items():
            cells = pd.Series([as_text(row.get("verdict")) for row in own], dtype="str")
            name = "\n".join(filter(None, [judge, criterion])) or "labels"
            grader = Grader(Column(name, cells), not judge, stated=True, criterion=criterion)
            passed_over = choices.all("criterion") and not choices.names("criterion", criterion)
            names = filter(None, [name, judge, named, criterion])
            ignored = (choices.names("ignore", part) for part in names)
            if any(ignored) or (criterion and passed_over):
                graders.unused[grader.column] = "as you said"
            elif judge in dataset.checks and not only_checks and not choices.names("judge", judge):
                graders.unused[grader.column] = "a plain check; --judge keeps it"
            elif mixed.get(judge) and not choices.names("judge", judge):
                graders.unused[grader.column] = "mixes graders; --judge keeps it"
            elif judge and any(isinstance(row.get("verdict"), list) for row in own):
                graders.unused[grader.column] = "its verdicts are lists"
            elif has_values and all("status" in row for row in own):
                graders.unused[grader.column] = "no verdict but those of its parts"
            else:
                graders.found.append(grader)
    return graders
