"""How soon the report can be used at Sage's size, in Chromium. The judges are simulated."""

import shutil
import statistics
import tempfile
from pathlib import Path

from common import timed
from playwright.sync_api import sync_playwright
from reruns import QUESTIONS, RUN, prepare_sage

CELL = "cell=judge-07/ipi/overall"
# Each is the first thing that its page is asked for, so none of its evidence has been loaded.
VIEWS = {
    "the overview": ("", 1),
    "a cell": (CELL, 0.5),
    "an item": (f"item=q00300&{CELL}", None),
    "a search of every text and reply of a cell": (f"{CELL}&search=q00300", None),
}
DRAWN = """async view => {
    const start = view ? performance.now() : 0;
    if (view) await new Promise(done => { onhashchange = done; location.hash = view; });
    const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    do await frame(); while (document.querySelector("main").ariaBusy !== "false");
    return (performance.now() - start) / 1000;
}"""


def seconds(browser, address, view):
    with browser.new_page() as page:
        page.goto(address)
        opened = page.evaluate(DRAWN, "")
        return page.evaluate(DRAWN, view) if view else opened


def measure(results):
    megabytes = sum(path.stat().st_size for path in (results / "evidence").iterdir()) / 1e6
    print(f"the evidence: {megabytes:.0f} MB")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (view, aim) in VIEWS.items():
            address = (results / "report.html").as_uri()
            took = statistics.median(seconds(browser, address, view) for _ in range(5))
            print(f"{name}: {took:.2f} s" + (f", {took / aim:.2f} of the aim" if aim else ""))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        prepare_sage(folder := Path(temporary), QUESTIONS)
        timed(RUN, folder)
        measure(folder / "results" / "study")
