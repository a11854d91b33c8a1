"""Keys and passwords in an address, or in the error that someone else's code reports."""

import os
import re
from collections.abc import Iterable

from judgeaudit.core.hashing import hash_value

SECRET_NAME = re.compile(r"key|token|secret|pass|auth|^(sig|signature|code)$", re.IGNORECASE)
"""Of a query's parameter."""
SHORTEST_SECRET = 8
"""A shorter value is a placeholder, and hiding it would garble replies."""
_LOGIN = re.compile(r'(?<=://)[^/?#"\s]+(?=@)')
_PARAMETER = re.compile(rf"""(?<=[?&])([\w.-]+)=([^&#{{"\\\s]{{{SHORTEST_SECRET},}}(?<![',;.)]))""")
_ANNOUNCED = re.compile(
    r"(\b(?:bearer|basic)\s+"
    r"|(?:(?:api|access|auth|secret|subscription).?(?:key|token)(?: provided)?|password|secret)"
    rf"""[\\"']*[\s:=,]+[\\"']*)(?!hidden-|bearer)([\w.~+/=-]{{{SHORTEST_SECRET},}})""",
    re.IGNORECASE,
)
_PREFIXED = re.compile(r"(?<![\w-])(?:sk-|AIza|hf_|gsk_|xai-)[\w-]{20,}")
"""As OpenAI, Anthropic, Google, Hugging Face, Groq and xAI start theirs."""
_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_?\d+)?$", re.IGNORECASE)


def without_credentials(address: str) -> str:
    """Addresses that differ in nothing else still differ, and a {{template}} stays."""

    def parameter(found: re.Match[str]) -> str:
        name, value = found.groups()
        return f"{name}={_hidden(value) if SECRET_NAME.search(name) else value}"

    return _PARAMETER.sub(parameter, _LOGIN.sub(lambda found: _hidden(found[0]), address))


def without_keys(error: str) -> str:
    """Goes by the text alone, so a file gives the same results on every machine."""

    def announced(found: re.Match[str]) -> str:
        # Without a digit it is more likely a word, as in "Bearer authentication".
        return found[1] + _hidden(found[2]) if re.search(r"\d", found[2]) else found[0]

    error = _ANNOUNCED.sub(announced, without_credentials(error))
    return _PREFIXED.sub(lambda found: _hidden(found[0]), error)


def without_own_keys(error: str) -> str:
    """For code that ran here, whose keys are in the environment and may have any form."""
    held = (value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    return without_keys(without_secrets(error, sorted(held, key=len, reverse=True)))


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """For keys whose values are known."""
    for secret in secrets:
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return text


def _hidden(secret: str) -> str:
    return f"hidden-{hash_value(secret)[:4]}"
