"""Where each view of the report is. An address is relative, so it survives moving the folder."""

from urllib.parse import quote, urlencode


def address(**keys: str) -> str:
    """The first key names the view: cell, item, judge or errors."""
    return "#" + urlencode(keys, safe="/:@", quote_via=quote)
