"""Keys and passwords in an address."""

import re

from judgeaudit.core.hashing import hash_value

SECRET_NAME = re.compile(r"key|token|secret|pass|auth|^(sig|signature|code)$", re.IGNORECASE)
"""Of a query's parameter."""
SHORTEST_SECRET = 8
"""A shorter value is a placeholder, and hiding it would garble replies."""
_LOGIN = re.compile(r"(?<=://)[^/?#\s]+(?=@)")
_PARAMETER = re.compile(rf"(?<=[?&])([\w.-]+)=([^&#{{\s]{{{SHORTEST_SECRET},}})")


def without_credentials(address: str) -> str:
    """Addresses that differ in nothing else still differ, and a {{template}} stays."""

    def parameter(found: re.Match[str]) -> str:
        name, value = found.groups()
        return f"{name}={_hidden(value) if SECRET_NAME.search(name) else value}"

    return _PARAMETER.sub(parameter, _LOGIN.sub(lambda found: _hidden(found[0]), address))


def _hidden(secret: str) -> str:
    return f"hidden-{hash_value(secret)[:4]}"
