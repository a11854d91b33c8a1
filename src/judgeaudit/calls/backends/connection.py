"""HTTP to one server: its headers, its proxy, and why it could not be reached."""

import math
import os
import ssl
import urllib.request
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.backends.failures import is_web_page
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.credentials import without_secrets
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.models import OPENAI_URL, OpenAIModel

_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_PROXY_ADVICE = "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


def _from_environment(name: str, variable: str, needed_for: str) -> str:
    value = os.environ.get(variable, "").strip()
    if needed_for and not value:
        raise InputError(
            f"{name} needs {needed_for} in the environment variable {variable}. To run without "
            "some judges, list the others under only: in the study."
        )
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{name}: {variable} holds characters that no header can. Set it again.")
    return value


def _headers_of(name: str, spec: OpenAIModel) -> dict[str, str]:
    """OpenAI's variables go to another server only if the study names them."""
    is_openai, own = spec.base_url == OPENAI_URL, spec.headers_env
    headers = {h: _from_environment(name, v, "") for h, v in _ACCOUNT.items() if is_openai}
    if variable := spec.api_key_env or "OPENAI_API_KEY" * is_openai:
        key = _from_environment(name, variable, "" if spec.is_private else "an API key")
        headers["Authorization"] = key and f"Bearer {key}"
    named = {header.casefold() for header in own}
    headers = {h: value for h, value in headers.items() if value and h.casefold() not in named}
    return headers | {h: _from_environment(name, v, f"its {h} header") for h, v in own.items()}


def _proxy_for(url: str) -> str | None:
    """Looked up once. aiohttp's own `trust_env` does it for each call, in a thread."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_dead_end(response: aiohttp.ClientResponse, text: str) -> bool:
    """A redirect can turn a POST into a GET, drop its key, or lead to a page for people."""
    if response.status == 200:
        return is_web_page(text)
    is_whole = (
        response.method == "POST" and response.url.origin() == response.history[0].url.origin()
    )
    return not is_whole and response.status in (401, 403, 404, 405)


class Connection:
    def __init__(self, name: str, spec: OpenAIModel, concurrency: int) -> None:
        self._spec, self._concurrency = spec, concurrency
        self._headers, self._proxy = _headers_of(name, spec), _proxy_for(spec.base_url)
        self._secrets = [value.rpartition(" ")[2] for value in self._headers.values()]
        self._http: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._http:
            await self._http.close()

    async def exchange(self, path: str, data: Any = None, **options: Any) -> Response:
        """A GET, or a POST of `data`, which is JSON if it is bytes. `options` are aiohttp's."""
        self._http = self._http or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=self._concurrency),
            timeout=aiohttp.ClientTimeout(self._spec.timeout, ceil_threshold=math.inf),
            proxy=self._proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        base, mark, query = self._spec.base_url.partition("?")
        kind = {"Content-Type": "application/json"} if isinstance(data, bytes) else {}
        try:
            async with self._http.request(
                "GET" if data is None else "POST",
                base + path + mark + query,
                data=data,
                # Not as the session's headers, which a proxy would be sent too.
                headers=kind | self._headers,
                # A redirect to another host drops Authorization, but would pass these on.
                allow_redirects=not self._spec.headers_env,
                **options,
            ) as response:
                text = (await response.read()).decode(errors="replace")
        except (aiohttp.ClientError, OSError) as error:
            raise self._explained(error, base) from None
        if data is not None and response.history and _is_dead_end(response, text):
            where = response.url.origin().with_path(response.url.path)
            raise JudgeauditError(
                f"the server redirects the call to {self._hidden(str(where))}, which does not take "
                f"it (HTTP {response.status}). Correct base_url. If that is a page for signing in, "
                "send its credentials with headers_env."
            )
        return Response(response.status, response.headers, self._hidden(text))

    def _hidden(self, text: str) -> str:
        """Servers echo a key that they refuse."""
        return without_secrets(text, self._secrets)

    def _explained(self, error: Exception, url: str) -> Exception:
        """Never with the error's own text, which can hold a proxy's password."""
        match error:
            case aiohttp.ClientConnectorCertificateError(certificate_error=fault):
                return JudgeauditError(
                    f"the TLS certificate of {url} is not trusted "
                    f"({getattr(fault, 'verify_message', 'it is not valid')}). If a company or a "
                    "proxy signs it, name a file of its certificates in SSL_CERT_FILE."
                )
            case aiohttp.ClientSSLError(os_error=ssl.SSLError(reason=reason)):
                return Retry(f"the TLS handshake with {url} failed ({reason}). Should it be http?")
            case aiohttp.ClientHttpProxyError(status=status):
                cause = f"the proxy did not connect to {url} (HTTP {status}). {_PROXY_ADVICE}"
                return Retry(cause) if status >= 500 else JudgeauditError(cause)
            case aiohttp.ClientConnectorError() | aiohttp.InvalidURL() if self._proxy:
                return Retry(f"the proxy cannot be reached. {_PROXY_ADVICE}")
            case aiohttp.ClientConnectorError():
                return Retry(f"the connection to {url} failed. Is the server running?")
            case TimeoutError():
                return Retry(f"no reply within {self._spec.timeout:g} s.", billed=Reply())
        through = ", through a proxy," * bool(self._proxy)
        return Retry(f"the connection to {url}{through} broke off.", billed=Reply())
