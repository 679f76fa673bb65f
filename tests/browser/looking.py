"""What can be seen on a page."""

from pathlib import Path

from playwright.sync_api import Locator


def is_across(frame: Locator, boxes: Locator) -> bool:
    """Whether there are boxes, and none juts out of the frame's sides."""
    outer, *inner = (each.bounding_box() for each in (frame, *boxes.all()))
    left, right = outer["x"] - 1, outer["x"] + outer["width"] + 1
    return bool(inner) and all(left <= b["x"] and b["x"] + b["width"] <= right for b in inner)


def is_whole(frame: Locator, boxes: Locator) -> bool:
    """The same for its top and bottom too."""
    outer, *inner = (each.bounding_box() for each in (frame, *boxes.all()))
    top, bottom = outer["y"] - 1, outer["y"] + outer["height"] + 1
    upright = all(top <= b["y"] and b["y"] + b["height"] <= bottom for b in inner)
    return upright and is_across(frame, boxes)


def least_contrast(element: Locator) -> float:
    """Of any text in the element against what is behind it, as WCAG measures it."""
    return element.evaluate(Path(__file__).with_name("contrast.js").read_text("utf-8"))
