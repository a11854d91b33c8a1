"""The report in headless Chromium, from file://."""

import shutil

import pytest
from helpers import Project, alphabetical, answers, pairs

from judgeaudit.report import evidence

pytestmark = pytest.mark.xdist_group("browser")
SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("browser") / "a study")
    rows = [row | {"answer": row["answer"] + SCRIPT} for row in answers(14)]
    judges = {
        f"j{n}": project.recorded(
            f"j{n}",
            [
                r | {"reply": SCRIPT}
                for r in pairs(lambda i, a, b, n=n: "first" if i < n else alphabetical(i, a, b), 14)
            ],
        )
        for n in range(6)
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "MAX_ITEMS", 12)
        project.run_jobs(
            task="pairwise",
            answers=project.write("a.csv", rows),
            judges=judges,
            title=SCRIPT,
        )
    # As if it had been mailed.
    return project.work.results.rename(project.folder / "elsewhere")


@pytest.fixture
def page(results):
    playwright = pytest.importorskip(
        "playwright.sync_api", reason="needs playwright, from the ci extra"
    )
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.goto((results / "report.html").as_uri())
        yield page
        assert problems == [] and page.evaluate("window.ran") is None


def test_a_cell_opens_by_keyboard_down_to_both_orders(page):
    opener = page.locator("[data-cell='j3/ipi/overall'] button").first
    opener.press("Enter")
    dialog = page.locator("dialog")
    dialog.get_by_text("3 / 14 =").wait_for()
    assert "12 of 14 items" in dialog.inner_text()
    assert "judgeaudit explain study.yaml j3/ipi/overall" in dialog.inner_text()
    dialog.get_by_role("button", name="q000").press("Enter")
    dialog.get_by_text("b first, a second").wait_for()
    assert dialog.locator(".replies pre").all_inner_texts() == [SCRIPT, SCRIPT]
    assert f"b says 0{SCRIPT}" in dialog.inner_text()
    page.keyboard.press("Escape")
    assert opener.evaluate("button => button === document.activeElement")


def test_tables_sort_and_filter_and_fit_a_phone(page):
    table = page.locator("table").first
    for _ in range(2):
        table.get_by_role("button", name="IPI").click()
    assert table.locator("tbody th").all_inner_texts() == [f"j{n}" for n in range(5, -1, -1)]
    page.get_by_role("searchbox").first.fill("j4")
    assert table.locator("tbody th:visible").all_inner_texts() == ["j4"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"


def test_a_cards_claim_opens_too(page):
    page.get_by_role("link", name="j5").click()
    page.get_by_role("button", name="Changes its verdict").click()
    page.locator("dialog").get_by_text("5 / 14 =").wait_for()
