"""Users' own functions, named as `module:function`."""

import contextlib
import importlib
import importlib.machinery
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from judgeaudit.core.credentials import without_own_keys
from judgeaudit.core.errors import InputError, count, listed
from judgeaudit.study.imports import imported_files


def is_import_path(name: str) -> bool:
    return ":" in name


def _split(import_path: str) -> tuple[str, str]:
    module, _, attribute = import_path.rpartition(":")
    return module.removesuffix(".py").replace("/", "."), attribute


def source_file(import_path: str, folder: Path) -> Path:
    """The module's file, beside the study or installed. None of it is run."""
    search: list[str] = [str(folder), *sys.path]
    origin = None
    for part in _split(import_path)[0].split("."):
        spec = importlib.machinery.PathFinder.find_spec(part, search) if part else None
        if spec is None:
            origin = None
            break
        origin, search = spec.origin, _subfolders(part, search)
    if origin is None:
        raise InputError(
            f"Cannot find the module of {import_path!r}. Write module:function, with the module "
            "beside the study file or installed."
        )
    return Path(origin)


def neighbours(import_path: str, folder: Path) -> dict[str, Path]:
    return imported_files(source_file(import_path, folder), folder)


def relative_file(import_path: str, source: Path) -> str:
    """Where the module's file must be, under a study's folder, to be found there."""
    ending = "/__init__.py" if source.name == "__init__.py" else source.suffix
    return _split(import_path)[0].replace(".", "/") + ending


def _subfolders(package: str, search: list[str]) -> list[str]:
    return [str(Path(place, package)) for place in search if Path(place, package).is_dir()]


_imported: dict[Path, dict[Path, bytes]] = {}
"""The one folder whose modules are imported now, with the source of those that were asked for."""
_importing = threading.RLock()


def load(import_path: str, folder: Path) -> Any:
    module, attribute = _split(import_path)
    file = source_file(import_path, folder)
    with _importing:
        # One process can serve two studies that each have a `judge.py`, or outlive an edit.
        sources = {p: p.read_bytes() for p in (file, *imported_files(file, folder).values())}
        known = _imported.get(folder)
        if known is None or any(known.get(path, now) != now for path, now in sources.items()):
            _forget_modules()
        _imported.setdefault(folder, {}).update(sources)
        # As when Python runs a script, the module may import its neighbours.
        sys.path.insert(0, str(folder))
        # Compiled copies go by size and whole seconds, and would hide a quick edit.
        caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            # A script often moves to its own folder, and our paths are relative.
            with contextlib.chdir("."):
                return getattr(importlib.import_module(module), attribute)
        except SystemExit as error:
            raise InputError(
                f"Cannot import {import_path!r}: the module exits, as a script does. Put that "
                'code under if __name__ == "__main__":'
            ) from error
        except Exception as error:
            cause = _located(error, file)
            raise InputError(f"Cannot import {import_path!r}: {cause}") from error
        finally:
            sys.dont_write_bytecode = caching
            # Last from here on, so that the user's `code.py` cannot shadow a library's import.
            sys.path.remove(str(folder))
            sys.path += [str(folder)] * (str(folder) not in sys.path)


def load_function(import_path: str, folder: Path, *arguments: str) -> Callable[..., Any]:
    """`arguments` say what it will be given."""
    function = load(import_path, folder)
    try:
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
    except TypeError as error:
        needs = f"{count(len(arguments), 'argument')}: {listed(arguments)}"
        raise InputError(f"{import_path} must be a function of {needs}.") from error
    return function


@contextlib.contextmanager
def blamed(import_path: str, folder: Path, failure: Callable[[str], Exception]) -> Iterator[None]:
    """Turns what a user's code raises into a failure that names its line."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        cause = _located(error, source_file(import_path, folder))
        raise failure(f"{import_path} raised {cause}") from error


def _located(error: BaseException, file: Path) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == str(file)]
    said = without_own_keys(repr(error))
    return f"{said} at line {lines[-1]} of {file.name}." if lines else f"{said}."


def _forget_modules() -> None:
    for folder in _imported:
        for name, module in list(sys.modules.items()):
            top = folder / name.partition(".")[0]
            file = getattr(module, "__dict__", {}).get("__file__")
            if str(file).startswith((f"{top}.", f"{top}/")) and top.name != "judgeaudit":
                # With its packages: a folder with no __init__.py has no file to know it by.
                for end in range(name.count(".") + 1):
                    sys.modules.pop(name.rsplit(".", end)[0], None)
        sys.path[:] = [place for place in sys.path if place != str(folder)]
    _imported.clear()
    importlib.invalidate_caches()
