"""Calls as sorted, compressed JSON Lines."""

import gzip
import hashlib
import json
import lzma
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, cast

from pydantic import TypeAdapter

from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.core.files import written_whole
from judgeaudit.core.hashing import canonical_json

FORMAT = 1
_in_order = json.JSONEncoder(separators=(",", ":")).encode


def _compressed(raw: IO[bytes], name: Path, mode: str) -> IO[bytes]:
    if name.suffix == ".xz":
        return cast(IO[bytes], lzma.LZMAFile(raw, mode))
    if name.suffix == ".gz":
        return cast(IO[bytes], gzip.GzipFile("", mode, fileobj=raw, mtime=0))
    raise InputError(f"{name}: an archive's name must end in .jsonl.xz (smaller) or .jsonl.gz.")


def write_archive(path: Path, calls: Iterable[Call]) -> int:
    """`calls` come sorted by key. Returns how many there were."""
    written = 0
    with written_whole(path) as new, new.open("wb") as raw, _compressed(raw, path, "wb") as stream:
        for call in calls:
            head = f'"format":{FORMAT},"key":"{call.key}","time":{json.dumps(call.time)}'
            line = f'{{{head},"request":{call.request},"reply":{call.reply}}}\n'
            stream.write(line.encode())
            written += 1
    return written


def _as_hashed(request: object, key: str) -> str:
    """In the archive's order, since keys such as logit_bias's were sorted as numbers. Or sorted."""
    for write in (_in_order, canonical_json):
        if hashlib.sha256((text := write(request)).encode()).hexdigest() == key:
            return text
    raise ValueError("its request was changed, and no longer matches its key")


def read_archive(path: Path) -> Iterator[Call]:
    replies = TypeAdapter(Reply)
    number = 0
    with path.open("rb") as raw, _compressed(raw, path, "rb") as stream:
        try:
            while line := stream.readline(limits.CALL_BYTES):
                number += 1
                if len(line) == limits.CALL_BYTES:
                    raise ValueError(f"it is over the limit of {limits.CALL_BYTES:,} bytes")
                if not line.strip():
                    continue
                entry = json.loads(line)
                if entry["format"] != FORMAT:
                    raise ValueError(f"its format is {entry['format']}, so upgrade judgeaudit")
                request = _as_hashed(entry["request"], entry["key"])
                reply = replies.validate_python(entry["reply"]).as_json()
                yield Call.of(entry["key"], str(entry["time"]), reply, request)
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path}, line {number}: this is not a stored call: {cause}."
            ) from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{path} is damaged, or is no archive of calls: {error}.") from error
