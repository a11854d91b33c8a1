"""Dataset readers: `(sources, **options) -> Dataset`. A paper's own is in the paper's folder."""

import runpy
import zipfile
from collections.abc import Callable
from functools import partial

from judgeaudit.core.errors import InputError, listed, suggest
from judgeaudit.core.files import visible
from judgeaudit.core.paths import FORMATS
from judgeaudit.stages.dataset.model import Dataset, Row, Source
from judgeaudit.stages.dataset.readers import (
    alpaca_eval,
    fastchat,
    inspect_logs,
    mapped,
    openai_evals,
    promptfoo,
)
from judgeaudit.stages.dataset.readers.own import own_reader
from judgeaudit.study import plugins
from judgeaudit.study.downloads import paper_readers
from judgeaudit.study.load import Study
from judgeaudit.tables.formats import EncodingError
from judgeaudit.tables.paths import search

Reader = Callable[..., Dataset]
_TOOLS = {
    "inspect": inspect_logs,
    "alpaca-eval": alpaca_eval,
    "fastchat": fastchat,
    "promptfoo": promptfoo,
    "openai-evals": openai_evals,
}
READERS: dict[str, Reader] = {
    **{name: module.read for name, module in _TOOLS.items()},
    **{path.stem: partial(mapped.read, path.stem) for path in visible(FORMATS, "*.yaml")},
}


def tool_of(first_row: Row) -> str | None:
    """The reader of the tool that writes files which start like this."""
    signs = {name: module.KNOWN_BY for name, module in _TOOLS.items()}
    signs |= {name: tool.known_by for name, tool in mapped.tool_formats().items()}
    return next((name for name, sign in signs.items() if search(sign, first_row)), None)


def reader_named(name: str, study: Study) -> Reader:
    if plugins.is_import_path(name):
        return own_reader(name, study.folder)
    if name in paper_readers():
        return runpy.run_path(str(paper_readers()[name]))["read"]
    if name not in READERS:
        hint = suggest(name, [*READERS, *paper_readers()])
        raise InputError(f"{study.path.name}: dataset: unknown reader {name!r}. {hint}")
    return READERS[name]


def read_with(reader: Reader, sources: list[Source], options: Row, name: str) -> Dataset:
    try:
        return reader(sources, **options)
    except EncodingError as error:
        problem = f"{error.shown} is not UTF-8 text, and the reader {name} takes no other."
        raise InputError(f"{problem} Save it as UTF-8.") from error
    except (LookupError, TypeError, AttributeError, ValueError, zipfile.BadZipFile) as error:
        names = listed(source.name for source in sources)
        cause = f"it expected the field {error}" if isinstance(error, KeyError) else repr(error)
        cause = str(error) if type(error) is ValueError else cause
        problem = f"The reader {name} cannot read {names}: {cause}."
        raise InputError(f"{problem} Is that the right reader?") from error
