"""Previewing a site, on loopback only."""

from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path

from sitegen.common.errors import SitegenError


def serve(site: str | PathLike[str] = "site", *, port: int = 8000, ready: Callable[[str], object] = print) -> None:
    """Serve a site on loopback until interrupted. `ready` gets its address; port 0 takes any free one."""
    with preview_server(Path(site), port) as server:
        ready(f"http://127.0.0.1:{server.server_port}/")
        server.serve_forever()


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # a draft can be rebuilt between two visits
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def preview_server(site: Path, port: int) -> ThreadingHTTPServer:
    if not (site / "index.html").is_file():
        raise SitegenError(f"{site} holds no site.\nRun `sitegen build SNAPSHOT` first, or name the site's folder.")
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(site)))
    except (OSError, OverflowError) as error:
        raise SitegenError(f"Port {port} cannot be used ({error}).\nChoose another with --port.") from None
