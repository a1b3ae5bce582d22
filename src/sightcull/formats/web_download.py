"""One file from the web: whole and within its limits, or an error that tells whether to try again."""

import io
import ssl
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse, IncompleteRead, responses
from urllib.error import URLError
from urllib.parse import quote, urlsplit

from sightcull.assets.cancelling import stop_if_cancelled
from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.access import Access, PassingError
from sightcull.formats.limits import check_limit
from sightcull.formats.web_addresses import address_of, joined, without_password
from sightcull.formats.web_connection import SLOWEST_RATE, request
from sightcull.formats.wording import quoted, shortened

_MOST_REDIRECTS = 10
_CHUNK_BYTES = 2**18
_REDIRECTS, _ABSENT, _BUSY = (301, 302, 303, 307, 308), (404, 410), (408, 425, 429)
_GZIP = 16 + zlib.MAX_WBITS
_PRINTABLE = bytes(range(0x21, 0x7F))


def download(url: str, access: Access) -> tuple[bytes, str]:
    """The content, and the URL that redirects have led to."""
    name = without_password(url)
    for _ in range(_MOST_REDIRECTS + 1):
        stop_if_cancelled()
        address = address_of(url)
        if access.silences.is_silent(address.server, access.timeout):
            raise PassingError("the server has stopped answering")
        with _translated(url, access):
            reply = request(address, access)
        with reply:
            if reply.status not in _REDIRECTS or not (location := reply.headers["Location"]):
                _check_status(reply.status)
                content = _body(reply, url, name, access)
                access.silences.note_answer(address.server)
                return content, url
        url = _redirected(url, location)
    raise FormatError(f"the server redirects it more than {_MOST_REDIRECTS} times")


def _redirected(url: str, location: str) -> str:
    location = quote(location.strip(), _PRINTABLE, "latin-1")  # which is how headers are decoded
    try:
        target = joined(url, location)
        old, new = address_of(url), address_of(target)
    except FormatError:
        raise FormatError(
            f"the server redirects it to {quoted(without_password(location))}, which is no http(s) URL"
        ) from None
    if new.server == old.server and not new.authorization:  # a password goes to no other server
        return urlsplit(target)._replace(netloc=urlsplit(url).netloc).geturl()
    return target


def _check_status(status: int) -> None:
    answer = f"the server answers {status} {responses.get(status, '')}".rstrip()
    if status in _ABSENT:
        raise MissingFileError(f"no such file ({answer})")
    if status in _BUSY or status >= 500:
        raise PassingError(answer)
    if status not in (200, 203):
        raise FormatError(answer)


def _body(reply: HTTPResponse, url: str, name: str, access: Access) -> bytes:
    total, received, content = reply.length, 0, io.BytesIO()
    _check_size(total or 0, access, "has")
    encoding = reply.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise FormatError(f"the server sends it as {quoted(encoding)}, and only gzip is read")
    unpacker = _Gunzip() if "gzip" in encoding else None
    access.report(name, 0, total)
    while True:
        stop_if_cancelled()
        with _translated(url, access):
            chunk = reply.read1(_CHUNK_BYTES)
        if not chunk:
            break
        received += len(chunk)
        for piece in [chunk] if unpacker is None else unpacker.pieces(chunk):
            content.write(piece)
            _check_size(content.tell(), access, "comes to at least")
        _check_size(received, access, "comes to at least")
        access.report(name, received, total)
    if total is not None and received < total:
        raise PassingError(f"the reply is cut short, with {received:,} of its {total:,} bytes")
    if unpacker is not None and not unpacker.is_whole:
        raise PassingError("the reply is cut short")
    if total is None:
        access.report(name, received, received)
    return content.getvalue()


def _check_size(size: int, access: Access, verb: str) -> None:
    finding = f"it {verb} {size:,} bytes"
    check_limit(access.limits, "download_size", size, finding)
    check_limit(access.limits, "file_size", size, finding)


class _Gunzip:
    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP)

    @property
    def is_whole(self) -> bool:
        return self._member.eof

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        """Small ones, since a chunk can unpack to a thousand times its size."""
        while chunk:
            stop_if_cancelled()
            if self._member.eof:
                self._member = zlib.decompressobj(_GZIP)
            try:
                piece = self._member.decompress(chunk, _CHUNK_BYTES)
            except zlib.error:
                raise FormatError("the reply's gzip compression is damaged") from None
            yield piece
            chunk = self._member.unused_data if self._member.eof else self._member.unconsumed_tail


@contextmanager
def _translated(url: str, access: Access) -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, TimeoutError):
            access.silences.note_time_out(address_of(url).server, url)
            raise PassingError(
                f"it timed out: for {access.timeout:g} s the server sent nothing, "
                f"or under {SLOWEST_RATE:,} bytes a second"
            ) from None
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise FormatError(f"the server's certificate is not trusted: {cause.verify_message}") from None
        if isinstance(cause, IncompleteRead):
            raise PassingError("the reply is cut short") from None
        if isinstance(cause, OSError):
            raise PassingError(f"the connection failed: {shortened(cause.strerror or str(cause))}") from None
        if isinstance(cause, HTTPException):
            raise PassingError(f"the reply is not valid HTTP: {shortened(str(cause).strip())}") from None
        # Its text may hold a proxy's password.
        raise FormatError("it cannot be requested; check the URL and the proxy's settings") from None
