"""How a real agent reaches its hub: TLS, proxies and plain HTTP."""

import pytest

from fleet.machine import HEALTHY
from support.certificates import Authority
from support.daemon import eventually
from support.environments import call
from support.hub import Agent, Hub, push, pushed

# On Linux this address leads to the machine itself, yet it is not loopback.
BEYOND_LOOPBACK = "0.0.0.0"


def beyond_loopback(server):
    return server.url.replace("127.0.0.1", BEYOND_LOOPBACK)


def test_a_private_authority_is_trusted_only_when_it_is_named(ortvet, launch, authority):
    hub = launch(Hub, certificate=authority.issue())
    assert hub.url in hub.banner
    for trust in ([], ["--ca-file", Authority(ortvet.home / "stranger").file], ["--allow-http"]):
        done = push(ortvet, hub.url, *HEALTHY, *trust)
        assert (done.returncode, "certificate" in done.stderr) == (3, True), done.stderr
    assert hub.names() == []
    assert len(hub.sequences(pushed(ortvet, hub.url, *HEALTHY, "--ca-file", authority.file))) == 1


def test_a_handshake_takes_a_fast_group_if_the_client_has_one_and_can_be_resumed(ortvet, launch, authority):
    hub = launch(Hub, certificate=authority.issue())

    def connect(*flags):
        command = ["openssl", "s_client", "-connect", f"127.0.0.1:{hub.port}", "-ign_eof", *flags]
        return call(*command, input="GET /healthz HTTP/1.0\r\n\r\n", cwd=ortvet.cwd)

    assert "Temp Key: X25519" in connect("-groups", "P-384:X25519", "-sess_out", "session")
    assert "Reused, TLSv1.3" in connect("-sess_in", "session")
    assert "secp384r1" in connect("-groups", "P-384")


def test_a_certificate_for_another_name_is_refused(ortvet, launch, authority):
    hub = launch(Hub, certificate=authority.issue("DNS:hub.example"))
    done = push(ortvet, hub.url, *HEALTHY, "--ca-file", authority.file)
    assert (done.returncode, "certificate" in done.stderr) == (3, True), done.stderr
    agent = launch(Agent, hub.url, *HEALTHY, "--ca-file", authority.file)
    eventually(lambda: "certificate" in agent.log())
    assert hub.names() == []


def test_plain_http_to_a_tls_hub_harms_neither(ortvet, launch, authority):
    hub = launch(Hub, certificate=authority.issue())
    assert push(ortvet, hub.url.replace("https", "http"), *HEALTHY).returncode == 3
    assert hub.names() == []


def test_a_hub_does_not_start_with_half_of_its_tls(ortvet, authority):
    ours, other = authority.issue(), authority.issue("DNS:hub.example")
    for flags, named in (
        (["--tls-cert", ours.file], "--tls-key"),
        (["--tls-key", ours.key], "--tls-cert"),
        (["--tls-cert", "absent.pem", "--tls-key", ours.key], "absent.pem"),
        (["--tls-cert", ours.file, "--tls-key", other.key], "key"),
    ):
        assert named in ortvet.refusal("hub", "--listen", "127.0.0.1:0", *flags)


def test_a_proxy_is_honoured_and_so_is_no_proxy(ortvet, launch, authority, relay_to):
    hub = launch(Hub, certificate=authority.issue(f"IP:{BEYOND_LOOPBACK}"))
    proxy, arguments = relay_to(hub), [beyond_loopback(hub), *HEALTHY, "--ca-file", authority.file]
    pushed(ortvet, *arguments, env={"https_proxy": proxy.url, "no_proxy": BEYOND_LOOPBACK})
    assert proxy.passages == []
    pushed(ortvet, *arguments, state="proxied", env={"https_proxy": proxy.url})
    assert {passage.kind for passage in proxy.passages} == {"tunnel"}
    assert len(hub.names("status=ok")) == 2


def test_a_hub_can_sit_behind_a_proxy_under_a_path(ortvet, hub, relay_to):
    assert hub.sequences(pushed(ortvet, relay_to(hub).url + "/ortvet/", *HEALTHY)) == [1]


def test_plain_http_beyond_loopback_has_to_be_allowed(ortvet, hub, relay_to):
    relay = relay_to(hub)
    for command in (["push"], ["serve", "--listen", "127.0.0.1:0"]):
        env = {"ORTVET_JOIN_TOKEN": hub.tokens["join"]}
        assert "--allow-http" in ortvet.refusal(*command, "--hub", beyond_loopback(relay), *HEALTHY, env=env)
    assert relay.passages == []
    pushed(ortvet, beyond_loopback(relay), *HEALTHY, "--allow-http")


def test_plain_http_to_loopback_does_not_leave_through_a_proxy(ortvet, hub, relay_to):
    proxy = relay_to(hub)
    pushed(ortvet, hub.url, *HEALTHY, env={"http_proxy": beyond_loopback(proxy)})
    assert proxy.passages == []


def test_a_redirect_is_not_followed(ortvet, hub, relay_to):
    relay, elsewhere = relay_to(hub), relay_to(hub)
    relay.own_answers["enroll"] = (307, {"Location": elsewhere.url + "/api/v1/enroll"}, "")
    assert push(ortvet, relay.url, *HEALTHY).returncode in (2, 3)
    assert elsewhere.passages == []


@pytest.mark.parametrize("url", ["", "http://", "file:///dev/null"])
def test_what_is_no_hubs_url_is_a_wrong_call(ortvet, url):
    done = push(ortvet, url, *HEALTHY)
    assert (done.returncode, "hub" in done.stderr) == (2, True), done.stderr
