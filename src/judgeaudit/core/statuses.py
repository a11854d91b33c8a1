"""Why there is a verdict or none, and how a published value compares."""

from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    UNPARSED = "unparsed"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    ERROR = "error"
    ABSTAINED = "abstained"
    """Of a cascade, where no member is confident enough."""
    UNREAD = ""
    """Of a reply that is still to be parsed."""
    MISSING = "missing"
    """Of the stand-in for a reply that is not in the store yet."""


FAILURES = (Status.UNPARSED, Status.REFUSED, Status.TRUNCATED, Status.ERROR)
WRITTEN = (Status.OK, Status.TRUNCATED, Status.MISSING)
"""Replies whose text can be built on. One that was cut short can, and a refusal cannot."""


class Agreement(StrEnum):
    DIFFERS = "differs"
    REPLICATION = "replication"
    MATCH = "match"
    NOT_RUN = "not_run"
