"""Sign-in by mail, through a real SMTP server with a throwaway certificate."""

import os
import re
import runpy
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from importlib.util import find_spec
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from bench.servers import free_port, wait_for

# Loopback, but not the address to which the site speaks without TLS.
HOST = "127.0.0.2"

pytestmark = pytest.mark.filterwarnings("ignore:::aiosmtpd")


def certificate(path, host):
    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
    files = ["-keyout", path.with_suffix(".key"), "-out", path]
    command = ["openssl", *new.split(), "-addext", f"subjectAltName=IP:{host}", *files]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(path, path.with_suffix(".key"))
    return context


@pytest.fixture
def mail_to(site):
    """Sets the site to a GRADER_SMTP_URL, and starts a server there."""
    from django.conf import settings
    from django.test import override_settings

    def start(scheme, host=HOST, **options):
        inbox, port = SimpleNamespace(mails=[], passwords=[]), free_port()

        async def keep(server, session, envelope):
            inbox.mails.append(envelope.content.decode())
            return "250 OK"

        def log_in(server, session, envelope, mechanism, given):
            inbox.passwords.append(given.password)
            return AuthResult(success=True)

        options |= {"authenticator": log_in, "auth_require_tls": False}
        server = Controller(SimpleNamespace(handle_DATA=keep), host, port, **options)
        server.start()
        stack.callback(server.stop)
        url = f"{scheme}://me:p%40ss%2F@{host}:{port}"
        with patch.dict(os.environ, GRADER_SMTP_URL=url, GRADER_DATA=str(settings.DATA)):
            read = runpy.run_path(find_spec("graders.service.settings").origin)
        stack.enter_context(override_settings(**{k: v for k, v in read.items() if "EMAIL" in k}))
        return inbox

    with ExitStack() as stack:
        yield start


def ask(site, email="s1@example.edu", **extra):
    return site.client().post("/sign-in/", {"email": email}, **extra)


def all_sent():
    from graders.service.links import _BACKLOG

    wait_for(lambda: _BACKLOG._value == 1000, 30)


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
@pytest.mark.parametrize("fault", [None, "untrusted", "another host's", "no TLS"])
def test_mail_goes_only_over_verified_tls(site, mail_to, tmp_path, caplog, scheme, option, fault):
    context = certificate(tmp_path / "own.pem", "127.0.0.3" if fault == "another host's" else HOST)
    certificate(tmp_path / "other.pem", HOST)
    inbox = mail_to(scheme, **{option: None if fault == "no TLS" else context})
    trusted = tmp_path / ("other.pem" if fault == "untrusted" else "own.pem")
    with patch.dict(os.environ, SSL_CERT_FILE=str(trusted)):
        ask(site)
        all_sent()
    assert (len(inbox.mails), inbox.passwords) == ((0, []) if fault else (1, [b"p@ss/"]))
    assert ("could not be mailed" in caplog.text) == bool(fault)
    assert ("CERTIFICATE_VERIFY_FAILED" in caplog.text) == (fault not in (None, "no TLS"))


def test_a_link_is_mailed_once_to_the_roster_alone(site, mail_to):
    inbox = mail_to("smtp", "127.0.0.1")
    emails = ("S1@example.edu ", "s1@example.edu", "nobody@example.edu")
    pages = {ask(site, email, HTTP_HOST="localhost:1").text for email in emails}
    all_sent()
    assert (len(pages), len(inbox.mails)) == (1, 1)
    assert "To: s1@example.edu" in inbox.mails[0]
    link = re.search(r"http://127.0.0.1:8000/sign-in/\S+", inbox.mails[0])[0]
    assert site.client().post(link).url == "/"


@pytest.mark.parametrize("behind_proxy", [False, True])
def test_each_client_may_ask_only_so_often(site, mail_to, monkeypatch, behind_proxy):
    from django.test import override_settings

    mail_to("smtp", "127.0.0.1")
    monkeypatch.setattr("graders.service.views.sign_in._ASKS", 3)
    forwarded = [f"192.0.2.{claimed}, 192.0.2.100" for claimed in range(4)] + ["192.0.2.101"]
    with override_settings(SECURE_PROXY_SSL_HEADER=("X", "https") if behind_proxy else None):
        codes = [ask(site, HTTP_X_FORWARDED_FOR=each).status_code for each in forwarded]
    all_sent()
    assert codes == [200, 200, 200, 429, 200 if behind_proxy else 429]


def test_a_silent_mail_server_holds_few_threads_and_few_mails(site, monkeypatch):
    from django.test import override_settings

    from graders.service import links

    monkeypatch.setattr(links, "_BACKLOG", backlog := threading.Semaphore(3))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        smtp = {"EMAIL_HOST": "127.0.0.1", "EMAIL_PORT": silent.getsockname()[1]}
        with override_settings(**smtp):
            before = threading.active_count()
            codes = [ask(site, f"s{1 + n % 3}@example.edu").status_code for n in range(6)]
            grown = threading.active_count() - before
            silent.close()
            wait_for(lambda: backlog._value == 3, 70)
    assert codes == [200] * 3 + [429] * 3 and grown <= 2
