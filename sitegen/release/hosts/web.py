"""A site read over HTTP. Nothing that the server says of a size is believed: the bytes are counted."""

import threading
import time
import weakref
from collections.abc import Iterator
from urllib.parse import quote

from sitegen.common import limits
from sitegen.common.errors import SitegenError, quoted
from sitegen.common.process import Failed
from sitegen.common.web import WebClient
from sitegen.release.hosts.base import ReadableSite
from sitegen.site.entry import site_address

PATIENCE = 30  # seconds of silence
SLOWEST = 2_000  # bytes a second, once that patience is spent
MOST_BYTES = 20_000_000_000  # in one run, by default
_MOST_REDIRECTS = 10
_ABSENT = (403, 404, 410)  # a bucket that may not be listed answers 403 for a file that it lacks
_AS_STORED = {"Cache-Control": "no-cache", "Accept-Encoding": "identity"}


class WebSite(ReadableSite):
    def __init__(self, url: str, most_bytes: int = MOST_BYTES) -> None:
        self.label = site_address(url)
        self.most_bytes, self._received, self._counting = most_bytes, 0, threading.Lock()
        self._web = WebClient(size=limits.FILE_SIZE)
        weakref.finalize(self, self._web.close)

    def stream(self, path: str) -> Iterator[bytes]:
        url = self.label + quote(path)
        try:
            for _ in range(_MOST_REDIRECTS):
                with self._web.open(url, PATIENCE, None, _AS_STORED) as response:
                    if response.is_success:
                        yield from self._counted(url, response.iter_raw())
                        return
                if not response.next_request:
                    break
                # A host must not be able to send us to another, least of all to one inside our own network.
                before, after = response.url, response.next_request.url
                url = str(after)
                if (after.scheme, after.netloc) not in ((before.scheme, before.netloc), ("https", before.raw_host)):
                    remedy = "If you trust that host, give the site's address there."
                    raise SitegenError(f"{self.label} redirects to another host: {quoted(url, 200)}.\n{remedy}")
        except Failed as failure:
            raise SitegenError(f"{url}: {failure.message}\nCheck the address, and try again.") from None
        if response.status_code in _ABSENT:
            raise FileNotFoundError(2, "the host has no such file", url)
        raise SitegenError(f"{url}: the host answered with status {response.status_code}.\nTry again later.")

    def _counted(self, url: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
        start, size = time.monotonic(), 0
        for chunk in chunks:
            size += len(chunk)
            with self._counting:
                self._received += len(chunk)
            if size > limits.FILE_SIZE:
                raise SitegenError(f"{url} is larger than the limit of {limits.FILE_SIZE:,} bytes for one file.")
            if self._received > self.most_bytes:
                remedy = "If the site is that large, raise --max-gigabytes."
                raise SitegenError(f"{self.label} has sent more than the limit of {self.most_bytes:,} bytes.\n{remedy}")
            if time.monotonic() - start > PATIENCE + size / SLOWEST:
                raise SitegenError(f"{url} arrives at under {SLOWEST:,} bytes a second.\nTry again later.")
            yield chunk
