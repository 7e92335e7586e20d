"""Fetch what feeds point to: within limits, and never from a private address that nobody allowed."""

import ipaddress
import socket
import ssl
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from http.client import responses
from typing import Any

import httpcore
import httpx

from schemas.errors import UnreadableError
from stream.ingest.feeds.source import FeedError
from workers.media.times import read_time

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

MAX_REDIRECTS = 10
CONNECT_S = 3
"""For each of a server's numbers but the last, so that a dead one leaves time for the next."""
LONGEST_WAIT_S = 86_400
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class RefusedError(FeedError):
    """Asking again would not help."""


class StatusError(FeedError):
    def __init__(self, status: int, wait_s: float) -> None:
        super().__init__(f"the server answered {status} {responses.get(status, '')}".strip(), wait_s)
        self.status = status


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    """After redirects."""
    status: int
    headers: httpx.Headers
    body: bytes


class Web:
    """A client for one thread. Every failure is a FeedError."""

    def __init__(self, allowed: Sequence[Network], own_address: str = "") -> None:
        """The operator chose `own_address`, so its host may be private. Only that server gets its login."""
        self._own = _url(own_address)
        self._dialler = _Dialler(allowed, self._own.raw_host.decode())
        self._client = httpx.Client(
            transport=_Transport(self._dialler), headers={"User-Agent": "mediawatch"}, timeout=10
        )

    def close(self) -> None:
        self._client.close()

    def get(
        self, url: httpx.URL | str, limit: int, seconds: float = 60, headers: Mapping[str, str] = {}
    ) -> Reply:
        with self._open(url, seconds, headers) as response:
            body = bytearray()
            for block in response.iter_bytes():
                body += block
                if len(body) > limit:
                    raise RefusedError(f"it is larger than the limit of {limit // 2**20} MiB")
            return Reply(response.url, response.status_code, response.headers, bytes(body))

    def peek(self, url: str) -> bytes:
        """The first bytes of the body, which may have no end."""
        with self._open(url, 10, {}) as response:
            return next(response.iter_bytes(32), b"")

    @contextmanager
    def _open(
        self, url: httpx.URL | str, seconds: float, headers: Mapping[str, str]
    ) -> Iterator[httpx.Response]:
        self._dialler.deadline = time.monotonic() + seconds
        try:
            with closing(self._follow(self._client.build_request("GET", url, headers=headers))) as response:
                if response.is_error:
                    raise StatusError(response.status_code, wait_asked(response.headers))
                if "," in response.headers.get("content-encoding", ""):
                    raise RefusedError("it is compressed more than once")
                yield response
        # The library's own words may quote the address.
        except (httpx.InvalidURL, UnicodeError):
            raise RefusedError("its address is not valid") from None
        except httpx.TimeoutException:
            raise FeedError("the server did not answer in time") from None
        except httpx.HTTPError:
            raise FeedError("the server's answer broke off") from None

    def _follow(self, request: httpx.Request) -> httpx.Response:
        """httpx would read each redirect's body, however long."""
        for _ in range(MAX_REDIRECTS + 1):
            if request.url.scheme not in ("http", "https"):
                raise RefusedError("its address is not http or https")
            response = self._client.send(request, stream=True, auth=self._login_for(request.url))
            if not response.next_request:
                return response
            response.close()
            request = response.next_request
        raise RefusedError(f"it redirects more than {MAX_REDIRECTS} times")

    def _login_for(self, url: httpx.URL) -> tuple[str, str] | None:
        own = self._own
        is_own = (url.scheme, url.netloc) == (own.scheme, own.netloc)
        return (own.username, own.password) if is_own and own.userinfo else None


class Strikes:
    """A download that fails is tried again after the feed's back-off, but cannot hold the feed for ever."""

    def __init__(self) -> None:
        self._failures: Counter[object] = Counter()

    def out(self, download: object, error: FeedError) -> bool:
        """Count a failure, and tell whether to give up."""
        self._failures[download] += 1
        return isinstance(error, RefusedError) or self._failures[download] >= 3

    def clear(self) -> None:
        self._failures.clear()


def wait_asked(headers: httpx.Headers) -> float:
    """Seconds to hold off, by `Retry-After` or a rate limit that is used up, on the server's own clock."""
    is_used_up = headers.get("x-ratelimit-remaining") == "0"
    until = headers.get("retry-after") or (headers.get("x-ratelimit-reset", "") if is_used_up else "")
    with suppress(UnreadableError):
        if until.isdecimal() and len(until) < 9:
            return min(int(until), LONGEST_WAIT_S)
        now = read_time(headers["date"], None, None) if "date" in headers else datetime.now(UTC)
        return min(max(0, (read_time(until, None, None) - now).total_seconds()), LONGEST_WAIT_S)
    return 0


def is_allowed(number: str, allowed: Sequence[Network]) -> bool:
    address = ipaddress.ip_address(number)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return (address.is_global and not is_special) or any(address in network for network in allowed)


def _url(address: str) -> httpx.URL:
    try:
        return httpx.URL(address)
    except httpx.InvalidURL:
        raise RefusedError("its address is not valid") from None


class _Dialler(httpcore.SyncBackend):
    """Every connection is made here, to the very number that was checked, so no redirect or DNS evades it."""

    def __init__(self, allowed: Sequence[Network], own_host: str) -> None:
        self._allowed, self._own_host = allowed, own_host
        self.deadline = 0.0

    def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.NetworkStream:
        try:
            numbers = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, OverflowError):
            raise FeedError("the server's name is not found") from None
        if host != self._own_host and not all(is_allowed(number, self._allowed) for number in numbers):
            raise RefusedError("it leads to a private address, which `private_networks` does not list")
        for number in numbers:
            patience_s = self._within(timeout if number == numbers[-1] else CONNECT_S)
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _Line(super().connect_tcp(number, port, patience_s), self._within)
        raise FeedError("the server cannot be reached")

    def _within(self, timeout: float | None) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise httpcore.ReadTimeout
        return min(left, timeout or left)


class _Line(httpcore.NetworkStream):
    """A connection that ends at the deadline, even if the server keeps it alive a byte at a time."""

    def __init__(self, stream: httpcore.NetworkStream, within: Callable[[float | None], float]) -> None:
        self._stream, self._within = stream, within

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._within(timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._within(timeout))

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        try:
            self._stream = self._stream.start_tls(ssl_context, server_hostname, self._within(timeout))
        except httpcore.ConnectError:
            raise FeedError("TLS failed; check the server's certificate, or set SSL_CERT_FILE") from None
        return self

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()


class _Transport(httpx.HTTPTransport):
    def __init__(self, dialler: _Dialler) -> None:
        # httpx has no parameter for this.
        self._pool = httpcore.ConnectionPool(ssl_context=_tls(), network_backend=dialler, keepalive_expiry=30)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
