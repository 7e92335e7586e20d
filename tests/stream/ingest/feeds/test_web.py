"""All servers here are the tests' own. 127.0.0.2 is allowed, and so stands for the public internet."""

import gzip
import ipaddress
import socket
import ssl
import time
from contextlib import closing
from itertools import repeat

import httpx
import pytest

from stream.ingest.feeds import web as web_module
from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.web import Web, is_allowed, wait_asked
from tests.publishers import Answer, self_signed, website

LIMIT = 2**20


@pytest.fixture
def public():
    with website("127.0.0.2") as site:
        yield site


@pytest.fixture
def client():
    with closing(Web([ipaddress.ip_network("127.0.0.2")])) as client:
        yield client


def resolving(monkeypatch, *answers):
    """Make `pictures.test` resolve to each list of numbers in turn."""
    real, remaining = socket.getaddrinfo, list(answers)

    def resolve(host, *more, **options):
        numbers = remaining.pop(0) if host == "pictures.test" else [host]
        return [found for number in numbers for found in real(number, *more, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_however_it_is_spelt(client, web, host):
    with pytest.raises(FeedError, match="private address"):
        client.get(web.url.replace("127.0.0.1", host), LIMIT)
    assert not web.requests


def test_a_redirect_is_followed_but_not_to_a_private_address(client, public, web):
    public.pages = {
        "/in": Answer(status=302, headers={"Location": web.url}),
        "/moved": Answer(repeat(b"endless"), 301, {"Location": "/here"}),
        "/here": "found",
    }
    assert client.get(f"{public.url}/moved", LIMIT).body == b"found"
    with pytest.raises(FeedError, match="private address"):
        client.get(f"{public.url}/in", LIMIT)
    assert not web.requests


def test_a_local_file_is_refused_also_after_a_redirect(client, public, tmp_path):
    file = tmp_path / "private.txt"
    file.write_text("private")
    public.pages["/"] = Answer(status=302, headers={"Location": file.as_uri()})
    for link in (file.as_uri(), str(file), public.url):
        with pytest.raises(FeedError, match="not http"):
            client.get(link, LIMIT)


def test_a_name_that_turns_private_after_the_check_is_not_looked_up_again(client, public, monkeypatch):
    public.pages["/"] = "public"
    resolving(monkeypatch, ["127.0.0.2"], ["127.0.0.1"])
    link = public.url.replace("127.0.0.2", "pictures.test")
    assert client.get(link, LIMIT).body == b"public"
    with pytest.raises(FeedError, match="private address"):
        client.get(link, LIMIT)


def test_a_name_with_one_private_number_among_others_is_refused(client, web, monkeypatch):
    resolving(monkeypatch, ["127.0.0.2", "127.0.0.1"])
    with pytest.raises(FeedError, match="private address"):
        client.get(web.url.replace("127.0.0.1", "pictures.test"), LIMIT)
    assert not web.requests


def test_loopback_is_private_in_each_of_its_ipv6_disguises():
    disguises = ["::1", "::", "::ffff:7f00:1", "::7f00:1", "64:ff9b::7f00:1", "2002:7f00:1::"]
    assert not any(is_allowed(number, []) for number in disguises)


def test_the_operators_own_host_may_be_private_but_gets_no_further(web, public):
    web.pages = {"/": "own", "/out": Answer(status=302, headers={"Location": public.url})}
    with closing(Web([], own_address=web.url)) as client:
        assert client.get(web.url, LIMIT).body == b"own"
        with pytest.raises(FeedError, match="private address"):
            client.get(f"{web.url}/out", LIMIT)


def test_tls_checks_the_name_and_not_the_number(monkeypatch, tmp_path):
    serving = self_signed(file := tmp_path / "server.pem", "pictures.test")
    monkeypatch.setattr(web_module, "_tls", lambda: ssl.create_default_context(cafile=file))
    resolving(monkeypatch, ["127.0.0.2"])
    with website("127.0.0.2", serving) as site, closing(Web([ipaddress.ip_network("127.0.0.2")])) as client:
        site.pages["/"] = "safe"
        assert client.get(site.url.replace("127.0.0.2", "pictures.test"), LIMIT).body == b"safe"
        with pytest.raises(FeedError, match="TLS failed"):
            client.get(site.url, LIMIT)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (Answer(repeat(b"0" * 4096)), "larger than the limit"),
        (
            Answer(gzip.compress(bytes(2 * LIMIT)), headers={"Content-Encoding": "gzip"}),
            "larger than the limit",
        ),
        (Answer(status=302, headers={"Location": "/"}), "redirects more than"),
        (Answer(b"half", headers={"Content-Length": 9}), "broke off"),
        (Answer(time.sleep(0.05) or b"0" for _ in range(1000)), "in time"),
    ],
)
def test_an_answer_without_end_is_given_up(client, public, answer, fault):
    public.pages["/"] = answer
    with pytest.raises(FeedError, match=fault):
        client.get(public.url, LIMIT, seconds=1 if fault == "in time" else 60)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "120"}, 120),
        ({"Retry-After": "Sun, 01 Mar 2026 20:02:00 GMT"}, 120),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "2026-03-01T20:05:00.500000Z"}, 300.5),
        ({"X-RateLimit-Remaining": "7", "X-RateLimit-Reset": "2026-03-01T20:05:00Z"}, 0),
        ({"Retry-After": "soon"}, 0),
    ],
)
def test_a_servers_wish_to_be_left_alone_is_read_on_its_own_clock(headers, seconds):
    assert wait_asked(httpx.Headers({"Date": "Sun, 01 Mar 2026 20:00:00 GMT", **headers})) == seconds


def test_the_login_goes_with_whole_links_to_its_own_server_and_to_no_other(web, public):
    web.pages["/away"], public.pages["/"] = Answer(status=302, headers={"Location": public.url}), ""
    with closing(Web([ipaddress.ip_network("127.0.0.2")], web.url.replace("//", "//me:secret@"))) as client:
        for link in (f"{web.url}/away", public.url):
            client.get(link, LIMIT)
    logins = [bool(each.headers["Authorization"]) for each in (*web.requests, *public.requests)]
    assert logins == [True, False, False]


def test_a_number_that_never_answers_leaves_time_for_the_servers_next(public, monkeypatch):
    public.pages["/"], port = "here", httpx.URL(public.url).port
    monkeypatch.setattr(web_module, "CONNECT_S", 0.1)
    resolving(monkeypatch, ["127.0.0.3", "127.0.0.2"])
    with (
        socket.create_server(("127.0.0.3", port), backlog=0) as deaf,
        socket.create_connection(deaf.getsockname()),  # It fills the queue.
        closing(Web([ipaddress.ip_network("127.0.0.2/31")])) as client,
    ):
        assert client.get(f"http://pictures.test:{port}/", LIMIT, seconds=10).body == b"here"
