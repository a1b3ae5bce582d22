"""One HTTP request, whose reply cannot stall, drip for ever or outlast its use.

A socket's own time-out starts again with every byte, so the reply is read through a stream that keeps count.
"""

import io
import ipaddress
import socket
import ssl
import time
import urllib.request
from functools import cache, partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from types import SimpleNamespace
from typing import Any, cast

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.formats.access import Access
from sightcull.formats.web_addresses import Address

SLOWEST_RATE = 1000  # bytes a second, on average over each time-out
_GLANCE = 0.1  # seconds between looks at whether the load is still wanted
_LONGEST_WAIT = 1e6  # seconds; sockets refuse far more
_HEADER_BYTES = 2**20


def request(address: Address, access: Access) -> HTTPResponse:
    """The reply to a GET, whatever its status. Redirects are not followed."""
    opener = urllib.request.OpenerDirector()  # without the usual handlers, which also open files
    opener.addheaders = [("User-Agent", "sightcull"), ("Accept", "*/*"), ("Accept-Encoding", "gzip")]
    if address.authorization:
        opener.addheaders.append(("Authorization", address.authorization))
    if not _is_this_computer(address.host):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(_Handler(access))
    opener.add_handler(urllib.request.UnknownHandler())
    timeout = min(access.timeout, _LONGEST_WAIT)
    return cast(HTTPResponse, opener.open(address.server + address.target, timeout=timeout))


def _is_this_computer(host: str) -> bool:
    """A proxy would take such a host for itself."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _tls() -> ssl.SSLContext:
    """One for all requests, since loading the certificates takes longer than most of them."""
    return ssl.create_default_context()


class _Handler(urllib.request.AbstractHTTPHandler):
    def __init__(self, access: Access) -> None:
        super().__init__()
        self._access = access

    def http_open(self, request: urllib.request.Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPConnection), request)

    def https_open(self, request: urllib.request.Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPSConnection, context=_tls()), request)

    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def _connection(self, kind: type[HTTPConnection], /, *args: Any, **options: Any) -> HTTPConnection:
        connection = kind(*args, **options)
        connection.response_class = cast(Any, self._response)
        return connection

    def _response(self, connected: socket.socket, *args: Any, **options: Any) -> HTTPResponse:
        stream = io.BufferedReader(_PacedStream(connected, self._access))
        return _FinalResponse(cast(Any, SimpleNamespace(makefile=lambda mode: stream)), *args, **options)


class _FinalResponse(HTTPResponse):
    def begin(self) -> None:
        """Python passes over "100 Continue", but not over such others as "103 Early Hints"."""
        super().begin()
        while HTTPStatus.PROCESSING <= self.status < HTTPStatus.OK:
            self.headers = cast(Any, None)
            super().begin()


class _PacedStream(io.RawIOBase):
    """Only the time that is spent waiting for the server counts against it."""

    def __init__(self, connected: socket.socket, access: Access) -> None:
        self._socket, self._timeout = connected, access.timeout
        self._hold = connected.makefile("rb", buffering=0)  # keeps the socket open
        self._waited, self._arrived = 0.0, 0  # since it last kept pace
        # Headers and the frames of chunks can go on for ever too.
        self._left = 8 * access.limits.download_size + _HEADER_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (count := self._receive(buffer)) is None:
            pass
        self._arrived, self._left = self._arrived + count, self._left - count
        if self._left < 0:
            raise HTTPException("it has no end")
        if self._arrived >= SLOWEST_RATE * self._timeout:
            self._waited, self._arrived = 0.0, 0
        return count

    def _receive(self, buffer: Any) -> int | None:
        stop_if_cancelled()
        if self._waited >= self._timeout:
            raise TimeoutError
        start, usual = time.monotonic(), self._socket.gettimeout()
        self._socket.settimeout(min(_GLANCE, self._timeout - self._waited))
        try:
            return self._socket.recv_into(buffer)
        except TimeoutError as error:
            if error.errno is not None:  # the system has given the connection up
                raise
            return None
        finally:
            self._socket.settimeout(usual)  # a proxy's tunnel goes on to a TLS handshake
            self._waited += time.monotonic() - start

    def close(self) -> None:
        self._hold.close()
        super().close()
