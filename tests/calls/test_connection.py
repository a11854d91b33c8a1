"""What a server is sent, and what is said when it cannot be reached."""

import contextlib
import ssl
import subprocess

import pytest
from helpers import live
from scripted_server import Handler, ScriptedServer, completion, failure

from judgeaudit.core.errors import InputError, JudgeauditError

SECRET = "a-very-secret-value"


def test_an_azure_deployment_gets_its_query_and_header_and_nothing_else(
    project, server, monkeypatch
):
    for variable in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "only-for-openai")
    monkeypatch.setenv("AZURE_KEY", SECRET)
    server.script = lambda body: completion("[[A]]", model="gpt-4o-2024-11-20")
    keys = {"base_url": f"{server.url}/deployments/mine?api-version=2024-10-21", "model": "mine"}
    keys |= {"headers_env": {"api-key": "AZURE_KEY"}, "expected_model": "gpt-4o"}
    live(project, server, 1, require_model=True, **keys).run_jobs()
    path, headers = server.heads[0]
    assert path == "/v1/deployments/mine/chat/completions?api-version=2024-10-21"
    assert headers["api-key"] == SECRET and "only-for-openai" not in str(headers)
    assert not project.files_with(SECRET)


def test_a_header_is_needed_is_never_shown_and_follows_no_redirect(project, server, monkeypatch):
    live(project, server, 1, headers_env={"api-key": "AZURE_KEY"})
    with pytest.raises(InputError, match="AZURE_KEY"):
        project.run()
    monkeypatch.setenv("AZURE_KEY", SECRET)
    server.script = lambda body: failure(401, f"{SECRET} is wrong")
    with pytest.raises(JudgeauditError, match=r"\[key\] is wrong"):
        project.run()
    with ScriptedServer() as other:
        server.script = lambda body: failure(307, "Moved", location=other.url)
        with pytest.raises(JudgeauditError, match="redirects"):
            project.run()
        assert other.requests == []


SIGN_IN = b"<!DOCTYPE html><html><title>Sign in</title></html>"


@contextlib.contextmanager
def redirected(server, status, answer):
    """To another server, which gives every request this answer."""

    class Answering(Handler):
        def do_GET(self):
            self.respond(answer)

    with ScriptedServer(Answering) as other:
        other.script = lambda body: answer
        server.script = lambda body: failure(status, "Moved", location=f"{other.url}/to?t={SECRET}")
        yield other.url


@pytest.mark.parametrize(
    ("status", "answer"),
    [(301, failure(405, "No GET")), (302, (200, SIGN_IN, {})), (308, failure(401, "No key"))],
)
def test_a_redirect_that_leads_to_no_reply_is_named_at_once(project, server, status, answer):
    with redirected(server, status, answer) as url, pytest.raises(JudgeauditError) as raised:
        live(project, server, 1, concurrency=1).run()
    assert f"redirects the call to {url}/to, which" in str(raised.value)
    assert len(server.requests) == 1 and SECRET not in str(raised.value)


@pytest.mark.parametrize("status", [303, 307])
def test_a_redirect_to_the_reply_is_followed(project, server, status):
    with redirected(server, status, (200, completion("[[A]]"), {})):
        live(project, server, 1).run()
    assert project.table("verdicts")["value"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("status", "cause"), [(200, r"a web page \(Sign in\)"), (401, "a proxy"), (403, "firewall")]
)
def test_a_web_page_is_not_blamed_on_the_model_or_the_key(project, server, status, cause):
    server.script = lambda body: (status, SIGN_IN, {})
    with pytest.raises(JudgeauditError, match=cause):
        live(project, server, 1, retries=0).run()


def test_a_key_in_the_address_is_refused_and_not_repeated(project, server):
    with pytest.raises(InputError, match="cannot hold a password or a key") as raised:
        live(project, server, base_url=f"{server.url}?api-key={SECRET}").run()
    assert SECRET not in str(raised.value)


def test_tls_failures_say_so(project, server, tmp_path):
    with pytest.raises(JudgeauditError, match="TLS handshake"):
        live(project, server, 1, base_url=server.url.replace("http", "https"), retries=0).run()
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context, signed = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ScriptedServer()
    context.load_cert_chain(certificate, key)
    signed.socket = context.wrap_socket(signed.socket, server_side=True)
    with signed, pytest.raises(JudgeauditError, match=r"TLS certificate.*SSL_CERT_FILE"):
        live(project, signed, 1, base_url=signed.url.replace("http", "https")).run()


class _RefusingProxy(Handler):
    def do_CONNECT(self):
        self.respond(failure(407, "Who are you?"))


def test_proxy_failures_say_so_without_its_password(project, server, monkeypatch):
    live(project, server, 1, base_url=server.url.replace("http", "https"), retries=0)
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    with ScriptedServer(_RefusingProxy) as proxy:
        monkeypatch.setenv("https_proxy", f"http://me:{SECRET}@127.0.0.1:{proxy.server_port}")
        with pytest.raises(JudgeauditError, match=r"the proxy did not connect.*407") as refused:
            project.run()
    with pytest.raises(JudgeauditError, match="the proxy cannot be reached") as down:
        project.run()
    assert SECRET not in f"{refused.value} {down.value}"
