"""rediss://, against a real server with a certificate from a private authority."""
import subprocess

import pytest

from harness import UserRedis, flashlock, free_port, sale
from running import assert_no_answer
from test_own_adapters import LIBRARIES

pytestmark = pytest.mark.asleep
QUICK = dict(stock=3, buyers=20, work="1ms", ttl="60s")


def certify(name, *options):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", f"/CN={name}",
                    "-keyout", f"{name}.key", "-out", f"{name}.crt", *options],
                   check=True, capture_output=True)


def tls_server(names, *options, password=None):
    certify("ca")
    certify("server", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", f"subjectAltName={names}")
    port = free_port()
    server = UserRedis("--tls-port", port, "--tls-cert-file", "server.crt", "--tls-key-file",
                       "server.key", "--tls-ca-cert-file", "ca.crt", "--tls-auth-clients", "no",
                       *options, password=password)
    server.tls_port = port
    return server


@pytest.mark.parametrize("lock", ["set-del", "watchdog", "queue"])
def test_a_sale_over_tls(lock):
    with tls_server("DNS:localhost,IP:127.0.0.1", password="s3cret") as server:
        for host in ("localhost", "127.0.0.1"):
            report = sale(redis=f"rediss://:s3cret@{host}:{server.tls_port}/1", redis_ca="ca.crt",
                          lock=lock, **QUICK)
            assert (report["verdict"], report["totals"]["orders"]) == ("safe", 3)
        assert server.client.info("keyspace") == {}


@pytest.mark.parametrize("library", ["redis-py", "node-redlock"])
def test_an_adapter_trusts_the_same_authority(library):
    with tls_server("IP:127.0.0.1") as server:
        report = sale(redis=f"rediss://127.0.0.1:{server.tls_port}", redis_ca="ca.crt",
                      lock_command="cd / && " + LIBRARIES[library], **{**QUICK, "buyers": 1})
        assert (report["verdict"], report["totals"]["orders"]) == ("safe", 1)


def test_a_connection_that_timed_out_is_opened_again():
    with tls_server("IP:127.0.0.1", "--timeout", 1) as server:
        report = sale(redis=f"rediss://127.0.0.1:{server.tls_port}", redis_ca="ca.crt", stock=1,
                      buyers=1, work="4s", ttl="60s")
        assert (report["exit"], report["totals"]["orders"]) == (0, 1)


def test_the_systems_authorities_are_trusted_unless_one_is_named():
    with tls_server("IP:127.0.0.1") as server:
        url = f"rediss://127.0.0.1:{server.tls_port}"
        system = {"SSL_CERT_FILE": "ca.crt"}
        certify("stranger")
        assert sale(redis=url, env=system, **QUICK)["verdict"] == "safe"
        assert_no_answer(flashlock("run", redis=url), "certificate", "--redis-ca")
        assert_no_answer(flashlock("run", redis=url, env=system, redis_ca="stranger.crt"),
                         "failed the TLS handshake")


@pytest.mark.parametrize("host, cause", [("localhost", "hostname mismatch"),
                                         ("127.0.0.1", "IP address mismatch")])
def test_a_certificate_for_another_host_is_refused(host, cause):
    with tls_server("DNS:elsewhere.invalid") as server:
        assert_no_answer(flashlock("run", redis=f"rediss://{host}:{server.tls_port}",
                                   redis_ca="ca.crt"), cause)


def test_the_wrong_scheme_is_named():
    with tls_server("IP:127.0.0.1") as server:
        assert_no_answer(flashlock("run", redis=f"redis://127.0.0.1:{server.tls_port}"),
                         "use rediss://")
        assert_no_answer(flashlock("run", redis=f"rediss://127.0.0.1:{server.port}"),
                         "use redis://")


def test_a_server_that_wants_a_clients_certificate():
    with tls_server("IP:127.0.0.1", "--tls-auth-clients", "yes") as server:
        assert_no_answer(flashlock("run", redis=f"rediss://127.0.0.1:{server.tls_port}",
                                   redis_ca="ca.crt"), "client's certificate")


def test_too_many_clients_is_named_under_tls_too():
    with tls_server("IP:127.0.0.1", "--maxclients", 6) as server:
        assert_no_answer(flashlock("run", redis=f"rediss://127.0.0.1:{server.tls_port}",
                                   redis_ca="ca.crt"), "too many clients")


def test_an_authority_that_cannot_be_used_is_bad_input():
    certify("ca")
    for scheme, file, cause in (("rediss", "missing.crt", "cannot read a certificate"),
                                ("rediss", "ca.key", "cannot read a certificate"),
                                ("redis", "ca.crt", "with rediss://")):
        done = flashlock("run", redis=f"{scheme}://127.0.0.1:{free_port()}", redis_ca=file)
        assert done.returncode == 2 and cause in done.stderr, done.stderr
