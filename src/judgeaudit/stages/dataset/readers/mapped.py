"""Other tools' results that a mapping can describe. The mappings are in config/formats."""

from functools import cache

import pandas as pd
from pydantic import TypeAdapter

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.files import visible
from judgeaudit.core.paths import FORMATS
from judgeaudit.stages.dataset import layouts
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source
from judgeaudit.stages.dataset.readers.graders import split_by_grader
from judgeaudit.stages.dataset.readers.item_ids import Place, item_ids
from judgeaudit.stages.dataset.reruns import last_rows
from judgeaudit.study.base import Columns, Section, TableOptions
from judgeaudit.study.load import FoundFile
from judgeaudit.study.yaml_text import read_yaml
from judgeaudit.tables.formats import json_objects
from judgeaudit.tables.layouts import records
from judgeaudit.tables.paths import search
from judgeaudit.tables.reading import read_files
from judgeaudit.tables.user_table import ORIGIN_COLUMNS, Table, column_name


class ToolFormat(Section):
    known_by: str
    """A path that finds something in the first row of such a file, and of no other."""
    scale: str = ""
    """A path to numbers in the first row, whose extremes are the scale."""
    texts: str = ""
    """A path to objects whose keys are the user's own, and say what each text is."""
    file_is_system: bool = False
    remark: str = ""
    """What `init` tells the user."""
    answers: TableOptions
    labels: TableOptions | None = None
    verdicts: TableOptions | None = None
    """Its column `judge` names each verdict's judge, and `grader` any model behind that name."""


@cache
def tool_formats() -> dict[str, ToolFormat]:
    paths = visible(FORMATS, "*.yaml")
    return {path.stem: ToolFormat.model_validate(read_yaml(path, path.name)) for path in paths}


def read(
    name: str,
    sources: list[Source],
    answers: Row | None = None,
    labels: Row | None = None,
    verdicts: Row | None = None,
    criteria: list[str] | None = None,
) -> Dataset:
    """`answers`, `labels` and `verdicts` replace columns of the mapping. `criteria` keeps some."""
    tool, dataset = tool_formats()[name], Dataset()
    written = _part(tool, tool.answers, answers, sources)
    if written.cells.empty:
        raise ValueError("it finds no answers")
    asked = dict(zip(_places(written), written.text("question").str.strip(), strict=True))
    ids = item_ids({place: text for place, text in asked.items() if text}, dataset.notes)
    written = _renamed(written, ids)
    unnamed_pair = "first_answer" in written and "first" not in written
    dataset.answers = records(_each_answer_once(layouts.long_answers(written, []), dataset))
    graded = [
        _renamed(_part(tool, tool.labels, labels, sources), ids),
        _renamed(_part(tool, tool.verdicts, verdicts, sources), ids),
    ]
    found = list(dict.fromkeys(c for table in graded for c in table.text("criterion")))
    for criterion in set(criteria or ()) - set(found):
        raise InputError(
            f"{written.shown} has no criterion {criterion!r}. {suggest(criterion, found)}"
        )
    for table, options in zip(graded, (tool.labels, tool.verdicts), strict=True):
        if options is None or table.cells.empty:
            continue
        cells = table.cells[table.text("criterion").isin(criteria or found)]
        cells = cells.assign(verdict=cells["verdict"].replace(options.values))
        cells = cells.assign(**layouts.UNNAMED_PAIR) if unnamed_pair else cells
        cells = cells.assign(criterion="") if len(criteria or found) == 1 else cells
        table = Table(cells, table.shown)
        table = (
            last_rows(table, dataset.notes, also=("rater", "judge")) if options.repeated else table
        )
        for row in records(table.cells):
            judge = row.pop("judge", "")
            (dataset.verdicts.setdefault(judge, []) if judge else dataset.labels).append(row)
    split_by_grader(dataset)
    if tool.scale:
        _, first = next(json_objects(sources[0].path, sources[0].name))
        ends = [end for end in search(tool.scale, first) or () if isinstance(end, int | float)]
        dataset.scale = (float(min(ends)), float(max(ends))) if ends else None
    return dataset


def _part(
    tool: ToolFormat, options: TableOptions | None, own: Row | None, sources: list[Source]
) -> Table:
    shown = ", ".join(source.name for source in sources[:3]) + ", …" * bool(sources[3:])
    if options is None:
        return Table(pd.DataFrame(), shown)
    given = {column_name(k): v for k, v in TypeAdapter(Columns).validate_python(own or {}).items()}
    options = options.model_copy(update={"columns": options.columns | given, "format": "json"})
    files = [FoundFile(source.name, source.path, {}) for source in sources]
    table = read_files(files, shown, options, [], lenient=True)
    if table.cells.empty:
        return table
    for ours, theirs in given.items():
        if len(theirs) == 1 and (table.text(ours) == "").all():
            raise InputError(f"{shown}: dataset.options: {ours}: {theirs[0]!r} finds nothing.")
    cells, named = (
        table.cells,
        {key for layer in (options.columns, *options.stack) for key in layer},
    )
    if "_source" not in cells:
        cells = cells.assign(_source=shown, _row=cells.index.astype("str"))
    kept = [c for c in map(str, cells) if c.partition(":")[0] in (*named, *ORIGIN_COLUMNS)]
    by_file = {"system": cells["_source"]} if tool.file_is_system and sources[1:] else {}
    return Table(cells[kept].assign(**by_file).reset_index(drop=True), shown)


def _places(table: Table) -> list[Place]:
    return list(zip(table.text("_source").tolist(), table.text("item").tolist(), strict=True))


def _renamed(table: Table, ids: dict[Place, str]) -> Table:
    items = pd.array([ids.get(place, place[1]) for place in _places(table)], "str")
    return Table(table.cells.assign(item=items), table.shown)


def _each_answer_once(table: Table, dataset: Dataset) -> pd.DataFrame:
    """An answer may stand in many rows, and without its text in those where a call failed."""
    cells = table.cells.assign(**{c: table.text(c) for c in ("question", "system")})
    for text, keys in (("question", ["item"]), ("answer", ["item", "system"])):
        known = cells[text].mask(cells[text] == "").groupby([cells[key] for key in keys])
        cells[text] = cells[text].mask(cells[text] == "", known.transform("first")).fillna("")
    neither = (cells["question"] == "") & (cells["answer"] == "")
    dataset.has_texts = not neither.any()
    cells["answer"] = cells["answer"].mask(neither, ABSENT)
    cells["question"] = cells["question"].replace("", ABSENT)
    return cells.drop_duplicates(["item", "system", "question", "answer"])
