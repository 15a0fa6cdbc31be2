"""Markdown and formulas as HTML. Results are cached, since even importing their libraries shows in a small build."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.metadata import version

import nh3
from markupsafe import Markup, escape

from sitegen.common.cache import remembered
from sitegen.common.cells import is_url

_FORMULA = re.compile(r"\$\$(.+?)\$\$|\$([^\s$](?:[^$\n]*[^\s$])?)\$(?!\d)", re.DOTALL)
_SLOT = re.compile(r"\ue000(\d+)\ue001")
_DEFINED = re.compile(r"(?<!\*)\*([\w-]+)\* (?:is|are|means?)\b")
_WORD = re.compile("[a-z]+")
_SUBSCRIPT = re.compile(r"_(\w+)")
_QUALIFIER = re.compile(r"%(obs|prd)$")
_ALLOWED = {"p", "br", "a", "em", "strong", "code", "pre", "ul", "ol", "li", "blockquote"}
_ALLOWED |= {"table", "thead", "tbody", "tr", "th", "td"}
_version = cache(version)


@cache
def formula(latex: str, display: str = "block") -> Markup:
    """MathML, which browsers typeset with no script or font from us."""

    def convert() -> str:
        from latex2mathml import converter

        return converter.convert(latex, display=display)

    return Markup(remembered(convert, "formula", latex, display, _version("latex2mathml")))


@cache
def content_html(text: str) -> Markup:
    """A content page. These are the site owner's own, so their HTML is kept."""
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        formulas.append(formula(match[1]) if match[1] else formula(match[2], "inline"))
        return f"\ue000{len(formulas) - 1}\ue001"

    html = _converted(_FORMULA.sub(set_aside, text), trusted=True)
    return Markup(_SLOT.sub(lambda match: formulas[int(match[1])], html))


@lru_cache(1000)
def description_html(text: str) -> Markup:
    """Markdown from a snapshot, which may be anyone's: HTML in it stays text, and it can load nothing."""
    try:
        html = _converted(text, trusted=False)
    except RecursionError:  # lists or quotes nested hundreds deep
        return Markup("<p>{}</p>").format(text)
    html = re.sub(r"<(/?)h[1-6]>", lambda tag: "</strong></p>" if tag[1] else "<p><strong>", html)
    return Markup(nh3.clean(html, tags=_ALLOWED, attributes={"a": {"href"}}, attribute_filter=_web_addresses_only))


def opening_paragraph(description: str) -> str:
    return re.split(r"\n\s*\n", description.strip(), maxsplit=1)[0]


def explaining(description: str, labels: Iterable[str]) -> str:
    """The later paragraphs that define a word of these labels, by setting it in italics as in `*Big* is ...`."""
    used = {word for label in labels for word in re.findall(r"[\w-]+", label.casefold())}
    paragraphs = re.split(r"\n\s*\n", description.strip())[1:]
    return "\n\n".join(text for text in paragraphs if used.intersection(_DEFINED.findall(text.casefold())))


def linked(text: str, pages: Mapping[str, str], root: str, *, prose: bool = False) -> Markup:
    """A sentence in which each label leads to its page, but for the shortest and, in `prose`, words such as `far`."""
    labels = [label for label in pages if len(label) > 2 and label in text and not (prose and _WORD.fullmatch(label))]
    labels.sort(key=len, reverse=True)
    if not labels:
        return escape(text)
    parts = re.split(rf"(?<!\S)({'|'.join(map(re.escape, labels))})(?![\w-])", text)
    link = Markup('<a class="named" href="{}{}">{}</a>')
    return Markup("").join(link.format(root, pages[part], part) if at % 2 else part for at, part in enumerate(parts))


def _web_addresses_only(tag: str, attribute: str, value: str) -> str | None:
    return value if attribute != "href" or is_url(value) or value.startswith("mailto:") else None


def _converted(text: str, *, trusted: bool) -> str:
    def convert() -> str:
        from markdown import Markdown

        converter = Markdown(extensions=["tables", "fenced_code", *(["toc", "attr_list"] if trusted else [])])
        if not trusted:
            converter.preprocessors.deregister("html_block")
            converter.inlinePatterns.deregister("html")
        return converter.convert(text)

    return remembered(convert, "markdown", text, trusted, _version("markdown"))


@cache
def label_html(label: str) -> Markup:
    """A heading such as `Q_H %obs`, with its subscript set and its qualifier on a line of its own."""
    return Markup(_QUALIFIER.sub(r"<small>\g<0></small>", _SUBSCRIPT.sub(r"<sub>\1</sub>", str(escape(label)))))
