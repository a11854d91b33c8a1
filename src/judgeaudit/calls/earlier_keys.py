"""Replies of a Python judge whose keys do not cover the modules that it imports.

The first release stored them so. They are taken to be of those modules as they are when such a
reply is first found, and serve until one of the modules is edited.
"""

import contextlib
from dataclasses import replace

from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.core.hashing import hash_value


def as_stored(requests: list[Request], store: CallStore) -> list[Request]:
    """One endpoint's requests, each under its earlier key if only that has a reply."""
    endpoint = requests[0].endpoint
    earlier, imports = replace(endpoint, with_imports=False), endpoint.identity["imports"]
    record = store.folder / "imports" / hash_value(earlier.identity)
    if record.exists() and record.read_text() != imports:
        return requests
    twins = [earlier.request(request.payload, request.repeat) for request in requests]
    stored = store.replies([request.key for request in (*requests, *twins)])
    both = zip(requests, twins, strict=True)
    found = [twin if twin.key in stored and r.key not in stored else r for r, twin in both]
    if found != requests and not record.exists():
        with contextlib.suppress(OSError):
            record.parent.mkdir(exist_ok=True)
            record.write_text(imports)
    return found
