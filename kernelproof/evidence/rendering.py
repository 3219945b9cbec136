"""The templates in pages/. Whatever goes into one stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("pages")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["number"] = "{:,}".format
_PAGES.filters["largest_first"] = lambda lists: sorted(lists.items(), key=lambda each: (-len(each[1]), each[0]))


def render(page: str, **values: Any) -> str:
    return _PAGES.get_template(page).render(**values)
