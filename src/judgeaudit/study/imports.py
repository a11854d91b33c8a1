"""The modules beside a study that a user's module imports. None of them is run."""

import ast
import contextlib
from collections.abc import Iterator
from pathlib import Path


def imported_files(source: Path, folder: Path) -> dict[str, Path]:
    """Directly or through others, by their paths from the study's folder."""
    found, waiting = {source}, [source] * source.is_relative_to(folder)
    while waiting:
        module = waiting.pop()
        package = module.relative_to(folder).parts[:-1]
        for parts in (package, *_names(module, package)):
            stems = (folder.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))
            paths = (p for s in stems for p in (s.with_name(f"{s.name}.py"), s / "__init__.py"))
            new = {path for path in paths if path not in found and path.is_file()}
            found |= new
            waiting += new
    return {path.relative_to(folder).as_posix(): path for path in sorted(found - {source})}


def _names(module: Path, package: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Also of imports inside functions, and of `import_module` with a fixed name."""
    with contextlib.suppress(SyntaxError, ValueError):  # Importing it will say what is wrong.
        for node in ast.walk(ast.parse(module.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (tuple(alias.name.split(".")) for alias in names)
                case ast.ImportFrom(name, names, level):
                    base = package[: len(package) - level + 1] if level else ()
                    base += tuple(name.split(".")) if name else ()
                    yield from ((*base, alias.name) for alias in names)
                case ast.Call(function, [ast.Constant(str(name)), *_]):
                    if ast.unparse(function).endswith(("import_module", "__import__")):
                        yield tuple(part for part in name.split(".") if part.isidentifier())
