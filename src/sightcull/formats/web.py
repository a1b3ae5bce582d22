"""The files around a document on the web. Nothing here can reach a local file."""

from sightcull.errors import FormatError
from sightcull.formats.access import Access
from sightcull.formats.web_addresses import as_reference, joined


class Site:
    """Resources that are relative to a URL."""

    def __init__(self, url: str, access: Access) -> None:
        self.url = url
        self.access = access
        self._contents: dict[str, bytes] = {}
        self.bytes_fetched = 0

    def fetch(self, uri: str) -> bytes:
        url = self.identity(uri)
        if url not in self._contents:
            self._contents[url], _ = open_url(url, self.access)
            self.bytes_fetched += len(self._contents[url])
        return self._contents[url]

    def identity(self, uri: str) -> str:
        return joined(self.url, as_reference(uri))

    def neighbours(self) -> list[str]:
        raise FormatError("a folder on the web cannot be listed")

    def fresh(self) -> "Site":
        return Site(self.url, self.access)

    def open(self, uri: str) -> tuple[bytes, "Site"]:
        return open_url(self.identity(uri), self.access)


def open_url(url: str, access: Access) -> tuple[bytes, Site]:
    """The content, and the files around the place that redirects have led to."""
    from sightcull.formats.web_download import download  # here, because local files should not wait for ssl

    content, final_url = download(url, access)
    return content, Site(final_url, access)
