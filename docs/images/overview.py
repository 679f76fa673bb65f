"""Draws overview.png, the README's picture: the explorer, asked why a goal was generalised.

It needs the `dev` extra and Chromium.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import lpe
from lpe.strategies import PRESETS, vary

here = Path(__file__).parent
strategy = vary(PRESETS["classic"], without=["switch"])
result = lpe.specialize(here / "overview.pl", "run([inc, square], Xs, Ys)", strategy)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 800}, device_scale_factor=1.5)
    page.set_content(result.global_tree.html())
    page.locator("pre").evaluate_all("all => all.forEach(pre => pre.style.maxHeight = 'none')")
    page.locator("[data-kind=whistle]").first.click()
    page.mouse.move(0, 0)
    page.locator(".lpe-explorer").screenshot(path=here / "overview.png")
