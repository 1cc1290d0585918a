"""The policy alone: nothing here opens a connection."""

import ipaddress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from browseruse.core.errors import SetupError
from browseruse.guards.hosts import HostPolicy, SeenUrls, complete_url, origin_of

seeded = settings(derandomize=True, deadline=None, database=None)
labels = st.text("abcxyz019", min_size=1, max_size=6).map("h{}".format)
names = st.lists(labels, min_size=1, max_size=3).map(lambda parts: ".".join([*parts, "test"]))
PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "169.254.1.0/24", "100.64.0.0/16")
private_addresses = st.sampled_from(PRIVATE).flatmap(lambda network: st.ip_addresses(network=network))


def opens(policy, url):
    return policy.refusal(url) is None


@seeded
@given(names, labels, st.sampled_from(["http", "https", "wss"]), st.sampled_from(["", ":8443", "."]))
def test_a_name_matches_itself_and_a_wildcard_what_is_below(name, label, scheme, tail):
    exact, wild = HostPolicy([name]), HostPolicy([f"*.{name.upper()}"])
    own, below = f"{scheme}://{name.upper()}{tail}/a?b#c", f"{scheme}://{label}.{name}{tail}"
    assert [opens(exact, own), opens(wild, own), opens(exact, below), opens(wild, below)] == [True, True, False, True]


@seeded
@given(names, labels)
def test_no_look_alike_matches(name, label):
    evil = f"{label}.example"
    for host in (
        *(f"{label}{name}", f"{name}.{evil}", f"{name}@{evil}", f"{name}:80@{evil}", f"{name}%2e{evil}"),
        *(f"{evil}{mark}{name}" for mark in ("/", "?", "#", "\\", "\\@", "#@", "?@", "/.", "%2f.", "%23.", "%00.")),
    ):
        assert not opens(HostPolicy([name, f"*.{name}"]), f"https://{host}/"), host


@seeded
@given(st.text(max_size=30))
def test_any_text_gets_a_verdict(text):
    assert not opens(HostPolicy(["only.test"]), f"http://{text}")
    assert (text in SeenUrls()) is False


@seeded
@given(private_addresses)
def test_a_private_address_is_known_in_every_spelling(address):
    number, mapped = int(address), ipaddress.ip_address(f"::ffff:{address}")
    octal = ".".join(f"0{byte:o}" for byte in address.packed)
    for host in (address, f"{address}.", number, hex(number), octal, f"[{mapped}]"):
        assert "private" in HostPolicy().refusal(f"http://{host}/")
    behind_a_name = HostPolicy(["*"], resolver=lambda _: ["93.184.216.34", str(address)])
    assert "private" in behind_a_name.refusal("http://a.test/")
    assert opens(HostPolicy([str(address)]), f"http://{address}/")


@pytest.mark.parametrize(
    ("allow", "url", "verdict"),
    [
        *[
            ([], f"http://{host}/", False)
            for host in ("localhost", "a.localhost", "[::1]", "[fe80::1]", "[fd00::1]", 0)
        ],
        ([], "https://a.test/", True),
        (["localhost:8000"], "http://localhost:8000/", True),
        (["localhost:8000"], "http://localhost:8001/", False),
        (["https://a.test/"], "http://a.test/", True),
        (["10.0.*"], "http://10.0.3.4/", True),
        (["10.0.*"], "http://10.0.evil.test/", False),
        (["::1"], "http://[::1]:8000/", True),
        (["bücher.test"], "http://xn--bcher-kva.test/", True),
        (["*"], "ftp://a.test/", False),
    ],
)
def test_verdicts(allow, url, verdict):
    assert opens(HostPolicy(allow), url) is verdict


def test_the_start_url_is_open_on_https_too_but_on_no_other_port():
    policy = HostPolicy(["cdn.test"])
    policy.start_at("http://a.test/")
    assert [opens(policy, url) for url in ("http://a.test/b", "https://a.test", "http://a.test:81")] == [1, 1, 0]


@pytest.mark.parametrize("text", ["", "a.test/path", "a b", "a.test:port", "..."])
def test_a_bad_pattern_is_named(text):
    with pytest.raises(SetupError, match="is no host to allow"):
        HostPolicy([text])


def test_addresses_as_people_write_them():
    assert origin_of(complete_url("Example.com:443/a")) == "https://example.com"
    assert complete_url("localhost:8000") == "http://localhost:8000"
    (seen := SeenUrls()).add_from("Compare example.com/a, and (https://b.test/x%20y?q=1).")
    assert "https://example.com/a/" in seen and "https://b.test/x y?q=1#top" in seen
    assert "https://b.test/x%20y?q=2" not in seen
