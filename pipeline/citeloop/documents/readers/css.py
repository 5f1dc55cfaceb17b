"""What a page's style sheets do to its text: hide it, strike it out or raise it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import cssselect
import tinycss2
from lxml import etree

from citeloop.storage.office import Element

_PROPERTIES = {
    **{name: name for name in ("display", "visibility", "vertical-align", "top", "mso-hide")},
    **dict.fromkeys(("text-decoration", "text-decoration-line"), "text-decoration"),
}
_TELLING = ("none", "hidden", "line-through", "super", "mso-hide")
_HIDING = {"display": "none", "visibility": "hidden", "mso-hide": "all"}
_MOVED_UP = re.compile(r"-0?\.[3-6]\d*em")

Linked = Callable[[str], str]
"""The style sheet at an address, or "" if the file does not hold it."""
_Rule = tuple[tuple[int, int, int], str, dict[str, str]]


class PageStyles:
    def __init__(self, root: Element, linked: Linked) -> None:
        self._values: defaultdict[Element, dict[str, str]] = defaultdict(dict)
        rules = [rule for sheet in _sheets(root, linked) for rule in _rules(sheet)]
        for _, path, values in sorted(rules, key=lambda rule: rule[0]):
            for element in _matches(root, path):
                self._values[element] |= values
        for element in root.iterfind(".//*[@style]"):
            style = element.get("style", "")
            if element in self._values or any(word in style.lower() for word in _TELLING):
                self._values[element] |= _declared(style)

    def hides(self, element: Element) -> bool:
        values = self._values.get(element, {})
        return bool(values.items() & _HIDING.items())

    def keeps_place(self, element: Element) -> bool:
        """Whether it is hidden in the way that leaves a gap."""
        return self._values.get(element, {}).get("visibility") == "hidden"

    def strikes(self, element: Element) -> bool:
        return "line-through" in self._values.get(element, {}).get("text-decoration", "")

    def raises(self, element: Element) -> bool:
        values = self._values.get(element, {})
        return values.get("vertical-align") == "super" or bool(
            _MOVED_UP.match(values.get("top", ""))
        )


def _sheets(root: Element, linked: Linked) -> Iterator[str]:
    for element in root.iter("style", "link"):
        if element.get("media") == "print":
            continue
        if element.tag == "style":
            yield element.text or ""
        elif element.get("rel", "").lower() == "stylesheet":
            yield linked(element.get("href", ""))


@lru_cache(maxsize=8)  # The chapters of a book share their sheets.
def _rules(sheet: str) -> list[_Rule]:
    """The specificity, the XPath and the values of each rule."""
    rules = []
    for selectors, values in _declarations(sheet):
        try:
            for selector in cssselect.parse(selectors):
                if not selector.pseudo_element:
                    path = cssselect.HTMLTranslator().selector_to_xpath(selector)
                    rules.append((selector.specificity(), path, values))
        except cssselect.SelectorError:  # A browser too skips a rule that it does not know.
            continue
    return rules


def _declarations(
    sheet: Any, *, is_conditional: bool = False
) -> Iterator[tuple[str, dict[str, str]]]:
    """A rule for only some screens counts where it shows text, and not where it takes text away."""
    for rule in tinycss2.parse_stylesheet(sheet, True, True):
        if rule.type == "qualified-rule":
            values = _declared(rule.content)
            if is_conditional:
                values = {k: v for k, v in values.items() if _HIDING.get(k, v) != v}
            if values:
                yield tinycss2.serialize(rule.prelude), values
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "supports"):
            yield from _declarations(rule.content or "", is_conditional=True)


def _matches(root: Element, path: str) -> Any:
    try:
        return root.xpath(path)
    except etree.XPathError:  # Such as a prefix that only Word knows.
        return []


def _declared(block: Any) -> dict[str, str]:
    return {
        _PROPERTIES[each.lower_name]: tinycss2.serialize(each.value).strip().lower()
        for each in tinycss2.parse_blocks_contents(block, True, True)
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    }
