"""HTML as a tree of elements, so that no text can turn into markup."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def tag(kind: str, /, *children: Element | str | None, **attributes: object) -> Element:
    """`None` is left out. In an attribute's name, `_` stands for `-`, and a trailing one is dropped."""
    element = Element(kind, {name.rstrip("_").replace("_", "-"): str(value) for name, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child and len(element):
            element[-1].tail = (element[-1].tail or "") + child
        elif child:
            element.text = (element.text or "") + child
    return element


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Element:
    """It scrolls in its own box when long or wide. The first cell of a row names it."""
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    body = [tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells)) for name, *cells in rows]
    return tag("div", tag("table", head, tag("tbody", *body)), class_="scroll", tabindex=0)


def card(title: str, content: Element | None, caption: str, wide: bool = False) -> Element:
    note = tag("p", caption, class_="caption") if caption else None
    return tag("section", tag("h2", title), content, note, class_="card wide" if wide else "card")


def document(
    kind: str, title: str, verdict: str, remarks: Sequence[str], cards: Iterable[Element], warnings: Sequence[str] = ()
) -> str:
    """A whole page that needs no other file. It is ASCII, so any encoding can write it."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("title", f"{title}: {kind.lower()}"),
        tag("link", rel="icon", href="data:,"),
        tag("style", files("memetic.report").joinpath("page.css").read_text("ascii")),
    )
    header = tag(
        "header",
        tag("p", f"{kind} · ", tag("b", title), class_="source"),
        *(tag("p", warning, class_="warning") for warning in warnings),
        tag("h1", verdict),
        *(tag("p", remark) for remark in remarks),
    )
    page = tag("html", head, tag("body", header, tag("main", *cards)), lang="en")
    return f"<!doctype html>\n{tostring(page, 'us-ascii', 'html').decode()}\n"
