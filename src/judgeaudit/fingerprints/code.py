"""The hash of a stage's code: its module, and every module of ours that this imports."""

import re
from functools import cache
from pathlib import Path

from judgeaudit.core.hashing import hash_file, hash_value
from judgeaudit.core.paths import PACKAGE

# Much quicker than parsing, and start-up is paid on every run. A test holds it to the parser.
_IMPORT = re.compile(r"^\s*from judgeaudit((?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source(module: str) -> Path | None:
    path = PACKAGE.joinpath(*module.split("."))
    return next((p for p in (path.with_suffix(".py"), path / "__init__.py") if p.is_file()), None)


@cache
def _imports(source: Path) -> set[Path]:
    found: set[Path | None] = set()
    for package, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        modules = [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
        found.update(_source(module.lstrip(".")) for module in modules if module)
    return {path for path in found if path}


def sources_of(*modules: str | Path) -> set[Path]:
    found: set[Path] = set()
    waiting = [_source(module) if isinstance(module, str) else module for module in modules]
    while waiting:
        source = waiting.pop()
        if source and source not in found:
            found.add(source)
            waiting.extend(_imports(source))
    return found


_hash_once = cache(hash_file)


@cache
def code_hash(modules: tuple[str | Path, ...], assets: tuple[Path, ...]) -> str:
    return hash_value(sorted(map(_hash_once, (*sources_of(*modules), *assets))))
