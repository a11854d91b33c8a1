"""One zip file that holds all that a study needs to be regenerated, and checking such a file."""

import contextlib
import json
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from judgeaudit.calls.store.sharing import import_archive
from judgeaudit.commands.archive import export_calls
from judgeaudit.commands.verify import Verification, verify
from judgeaudit.core import limits
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.core.files import visible, written_whole
from judgeaudit.core.hashing import hash_file
from judgeaudit.fingerprints.dependencies import input_files, plugin_names
from judgeaudit.study import plugins
from judgeaudit.study.downloads import downloads_of
from judgeaudit.study.load import Study, study_from
from judgeaudit.study.yaml_text import as_yaml, read_yaml, with_text_keys
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.workspace import Workspace

FORMAT = 1
INDEX, CALLS = "bundle.json", "calls.jsonl.xz"
CONFIG = "config.yaml"
"""In place of the index's, where JSON cannot hold that exactly, as with numbers for keys."""


class Index(BaseModel):
    format: int
    study: str
    config: dict[str, object]
    inputs: dict[str, str]
    """Each path as the study writes it, and where the bundle has that file."""
    downloads: dict[str, str]
    """Addresses and their SHA-256. These files are not in the bundle."""
    calls_sha256: str


def write_bundle(study: Study, work: Workspace, target: Path) -> None:
    if study.config.holdout and not study.config.holdout.reveal:
        raise InputError("A bundle holds your files whole, with the holdout. Reveal that first.")
    if Graph(study, work).stale:
        raise InputError(f"The results of {study.name} are not up to date. Run it first.")
    members = {f"study/{study.path.name}": study.path}
    inputs, functions = {}, [name for _, name in plugin_names(study)]
    modules = {name for f in functions for name in plugins.neighbours(f, study.folder)}
    for number, (name, path) in enumerate({n: p for _, n, p in input_files(study)}.items()):
        if name in functions:
            members[f"python/{plugins.relative_file(name, path)}"] = path
        elif name in modules:
            members[f"python/{name}"] = path
        else:
            inputs[name] = f"inputs/{number}/{path.name}"
            members[inputs[name]] = path
    draft = work.draft("report")
    files = (path.relative_to(draft) for path in visible(draft, "**/*") if path.is_file())
    members |= {f"results/{file}": work.results / file for file in files}
    with tempfile.TemporaryDirectory() as scratch:
        members[CALLS], members[INDEX] = Path(scratch, CALLS), Path(scratch, INDEX)
        if export_calls(study, work, members[CALLS])[1]:
            raise JudgeauditError(f"Some calls of {study.name} are no longer in {work.cache}.")
        index = Index(
            format=FORMAT,
            study=study.name,
            config=with_text_keys(study.document),
            inputs=inputs,
            downloads={pinned.url: pinned.sha256 for pinned in downloads_of(study.config)},
            calls_sha256=hash_file(members[CALLS]),
        )
        members[INDEX].write_text(text := index.model_dump_json(indent=1), encoding="utf-8")
        if json.loads(text)["config"] != study.document:
            members[CONFIG] = Path(scratch, CONFIG)
            members[CONFIG].write_text(as_yaml(study.document), encoding="utf-8")
        with written_whole(target) as new, zipfile.ZipFile(new, "w") as bundle:
            for name, path in sorted(members.items()):
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
                with path.open("rb") as source, bundle.open(entry, "w", force_zip64=True) as stored:
                    shutil.copyfileobj(source, stored)


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not path.is_absolute() and ".." not in path.parts and "\\" not in name


def _unpack(path: Path, folder: Path) -> Index:
    try:
        with zipfile.ZipFile(path) as bundle:
            entries = bundle.infolist()
            size = sum(entry.file_size for entry in entries)
            if size > limits.BUNDLE_BYTES or len(entries) > limits.BUNDLE_FILES:
                raise InputError(
                    f"{path} is over the limit of {limits.BUNDLE_BYTES:,} bytes or "
                    f"{limits.BUNDLE_FILES:,} files, unpacked."
                )
            index = Index.model_validate(json.loads(bundle.read(INDEX)))
            for name in (*bundle.namelist(), *index.inputs.values(), index.study):
                if not _is_inside(name):
                    raise InputError(
                        f"{path} is refused: it reaches outside its folder, to {name!r}."
                    )
            bundle.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not a bundle: {error}") from error
    if index.format != FORMAT:
        raise InputError(f"{path} has bundle format {index.format}. Upgrade judgeaudit.")
    return index


def _document(folder: Path, index: Index, shown: str) -> Any:
    if (folder / CONFIG).is_file():
        return read_yaml(folder / CONFIG, shown)
    # The first release wrote no such file, but the study's own has what JSON lost.
    for file in visible(folder, "study/*"):
        with contextlib.suppress(InputError, OSError):
            return _as_written(index.config, read_yaml(file, shown))
    return index.config


def _as_written(stored: Any, written: Any) -> Any:
    """`stored`, with each part of `written` in place of the JSON that it was turned into."""
    if json.loads(to_json(written, inf_nan_mode="null")) == stored:
        return written
    if isinstance(stored, dict) and isinstance(written, dict):
        by_text = {str(key): part for key, part in written.items()}
        return {key: _as_written(part, by_text.get(key)) for key, part in stored.items()}
    return stored


def verify_bundle(path: Path, run_python: bool = False) -> Verification:
    """Everything happens in a temporary folder, and no call is made."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bundle")
        index = _unpack(path, folder)
        files = {written: folder / place for written, place in index.inputs.items()}
        place = folder / "python" / f"{Path(index.study).name}.yaml"
        study = study_from(_document(folder, index, str(path)), place, str(path), files)
        # A Python judge's replies are among the calls, so its source is only hashed.
        needed = [name for step, name in plugin_names(study) if step.stage != "judge"]
        if needed and not run_python:
            raise InputError(
                f"{path} can be regenerated only by running its Python: {', '.join(needed)}. "
                "Read that (it is under python/ in the zip), and add --run-python if you trust it."
            )
        work = Workspace(study.name, Path(scratch))
        import_archive(folder / CALLS, work.cache)
        found = verify(study, work, folder / "results")
        if hash_file(folder / CALLS) != index.calls_sha256:
            found.fail("judge", f"{CALLS}, which holds the cached replies, has been changed.")
    found.against = f"the results in {path}"
    return found
