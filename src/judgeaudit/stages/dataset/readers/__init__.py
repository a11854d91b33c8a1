"""Dataset readers: `(sources, **options) -> Dataset`. A paper's own is in the paper's folder."""

import runpy
import zipfile
from collections.abc import Callable

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.stages.dataset.model import Dataset, Row, Source
from judgeaudit.stages.dataset.readers import alpaca_eval, fastchat, inspect_logs
from judgeaudit.study import plugins
from judgeaudit.study.downloads import paper_readers
from judgeaudit.study.load import Study

Reader = Callable[..., Dataset]
READERS: dict[str, Reader] = {
    "inspect": inspect_logs.read,
    "alpaca-eval": alpaca_eval.read,
    "fastchat": fastchat.read,
}


def reader_named(name: str, study: Study) -> Reader:
    if plugins.is_import_path(name):
        return plugins.load(name, study.folder)
    if name in paper_readers():
        return runpy.run_path(str(paper_readers()[name]))["read"]
    if name not in READERS:
        hint = suggest(name, [*READERS, *paper_readers()])
        raise InputError(f"{study.path.name}: dataset: unknown reader {name!r}. {hint}")
    return READERS[name]


def read_with(reader: Reader, sources: list[Source], options: Row, name: str) -> Dataset:
    try:
        return reader(sources, **options)
    except (LookupError, TypeError, AttributeError, ValueError, zipfile.BadZipFile) as error:
        names = ", ".join(source.name for source in sources[:5])
        cause = f"it expected the field {error}" if isinstance(error, KeyError) else repr(error)
        problem = f"The reader {name} cannot read {names}: {cause}."
        raise InputError(f"{problem} Is that the right reader?") from error
