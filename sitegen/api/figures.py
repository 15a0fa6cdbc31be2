"""Saving a release's figures as SVG and PDF. A browser draws them, so they look as they do on the pages."""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from sitegen.api.build import build
from sitegen.common.errors import InputError, SitegenError
from sitegen.common.package import require_extra
from sitegen.figures.theme import Figure
from sitegen.site.entry import ENTRY_FILE, Entry
from sitegen.site.outputs import file_names

_FIGURE = re.compile(
    r'<figure class="plot" data-name="([^"]+)">.*?<script type="application/json">(.*?)</script>', re.S
)
_COLOUR = re.compile(r"(--[\w-]+): *(#\w+);")
_WIDTH, _WIDTH_WITH_LEGEND = 720, 980


def save_figures(
    release: str | PathLike[str],
    folder: str | PathLike[str] = "figures",
    *,
    pages: Sequence[str] | None = (),
    formats: Sequence[str] = ("svg", "pdf"),
) -> list[Path]:
    """Save the figures of a release's front pages, of the `pages` named or, with None, of all. Gives the files.

    A snapshot is first built aside. This needs the extra `figures`, and Chrome or Chromium.
    """
    require_extra("figures", "Saving figures")
    if not formats or not set(formats) <= {"svg", "pdf"}:
        raise SitegenError("Figures can be saved as svg or pdf.")
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        built = Path(release) if Path(release, ENTRY_FILE).is_file() else build(release, site=scratch)[-1]
        return asyncio.run(_write(_figures_in(built, pages), Path(folder), formats))


def _figures_in(release: Path, pages: Sequence[str] | None) -> dict[str, Figure]:
    """The figures of these pages by name, in the colours of the light theme."""
    if pages is None:
        pages = sorted(path.relative_to(release).as_posix() for path in release.rglob("*.html"))
    elif not pages:
        entry = msgspec.json.decode((release / ENTRY_FILE).read_bytes(), type=Entry)
        pages = list(dict.fromkeys(["index.html", *(lead.page for lead in entry.leads)]))
    light = dict(reversed(_COLOUR.findall((release / "assets/site.css").read_text("utf-8"))))  # it comes first
    figures = {}
    for page in pages:
        if not (release / page).is_file():
            raise InputError.at(page, None, "the release has no such page.", "Give its path, such as weeks.html.")
        for name, text in _FIGURE.findall((release / page).read_text("utf-8")):
            figure = json.loads(re.sub(r'"var\((--[\w-]+)\)"', lambda match: f'"{light.get(match[1], "#888")}"', text))
            if any(len(trace.get("x", ())) for trace in figure["data"]):  # a script fills some in, for a chosen pair
                own = f"{name}-{Path(page).stem}" if Path(page).parent.name == "methods" else name
                figures[own] = figure
    if not figures:
        raise SitegenError("These pages have no figure. Name other pages, or pass --all.")
    return figures


async def _write(figures: Mapping[str, Figure], folder: Path, formats: Sequence[str]) -> list[Path]:
    import kaleido
    from kaleido.errors import ChromeNotFoundError

    folder.mkdir(parents=True, exist_ok=True)
    jobs = {folder / f"{file}.{form}": figures[name] for name, file in file_names(figures).items() for form in formats}
    try:
        async with kaleido.Kaleido(mathjax=False) as browser:  # MathJax would be fetched from another host
            for path, figure in jobs.items():
                width = _WIDTH if figure["layout"].get("showlegend") is False else _WIDTH_WITH_LEGEND
                figure["layout"]["margin"]["b"] = 50  # a saved figure does not grow to fit its axis title
                size = {"format": path.suffix[1:], "width": width, "height": figure["layout"]["height"]}
                path.write_bytes(await browser.calc_fig(figure, opts=size))
    except ChromeNotFoundError:
        raise SitegenError("Saving figures needs Chrome or Chromium. Install one, or set BROWSER_PATH.") from None
    return list(jobs)
