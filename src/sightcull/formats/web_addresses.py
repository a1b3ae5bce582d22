"""URLs: which ones are fetched, and how they are written for a server and for people."""

import re
from base64 import b64encode
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit

from sightcull.errors import FormatError

_WEB = re.compile(r"https?://", re.IGNORECASE)
# A scheme, a Windows drive, or a Windows share.
_NOT_RELATIVE = re.compile(r"[\x00- ]*(?:[A-Za-z][A-Za-z0-9+.\t\r\n-]*:|\\\\)")
# The second choice is a password with a slash in it, which makes no valid URL but is as secret.
_CREDENTIALS = re.compile(r"\A((?:[A-Za-z][A-Za-z0-9+.-]*:)?//)(?:[^/:\[]*:(?!\d*/).*@|[^/?#]*@)", re.DOTALL)
_COLON_IN_NAME = re.compile(r"(?!(?:file|data|https?):)[A-Za-z][A-Za-z0-9+.-]+:(?![/\\])", re.IGNORECASE)
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+", re.ASCII)


class Address(NamedTuple):
    server: str  # the scheme, host and port
    host: str
    target: str  # the path and query, in ASCII
    authorization: str | None


def is_web(uri: str) -> bool:
    return bool(_WEB.match(uri))


def without_password(name: str) -> str:
    """A URL loses its user's name too, since that is often a token. A path stays as it is."""
    return _CREDENTIALS.sub(r"\1", name)


def as_reference(uri: str) -> str:
    """Exporters write names such as "rig:skin.png" and "Map #2.png", which hold no scheme or fragment."""
    if is_web(uri):
        return uri
    path, mark, query = uri.partition("?")
    if "." in path.rpartition("#")[2]:
        path = path.replace("#", "%23")
    return ("./" if _COLON_IN_NAME.match(uri) else "") + path + mark + query


def joined(base: str, uri: str) -> str:
    """The http(s) URL that `uri` means in a file at `base`."""
    if not is_web(uri) and _NOT_RELATIVE.match(uri):
        raise FormatError("what comes from the web can refer only to http(s) URLs, never to local files")
    path, mark, query = uri.partition("?")
    try:
        return urljoin(base, path.replace("\\", "/") + mark + query).partition("#")[0]
    except ValueError:
        raise FormatError("it is not a valid URL") from None


def file_name(url: str) -> str:
    return PurePosixPath(unquote(address_of(url).target.partition("?")[0])).name


def address_of(url: str) -> Address:
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        target = _escaped(parts.path or "/") + (f"?{_escaped(parts.query)}" if parts.query else "")
        secret = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
    except ValueError:  # its text may hold a part of the password
        raise FormatError("it is not a valid URL") from None
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
        raise FormatError("it is not a valid URL")
    server = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{'' if port is None else f':{port}'}"
    authorization = None if parts.username is None else f"Basic {b64encode(secret).decode()}"
    return Address(server, host, target, authorization)


def _escaped(text: str) -> str:
    """Files hold names both with and without escapes."""
    return quote(_STRAY_PERCENT.sub("%25", text), safe="%/?:@!$&'()*+,;=")
