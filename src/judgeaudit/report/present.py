"""The report in parts, for the notebooks among the first release's results, which call these."""

from pathlib import Path
from typing import Any

from markupsafe import Markup

from judgeaudit.report.answer import answer_of
from judgeaudit.report.findings import findings
from judgeaudit.report.html import TEMPLATES
from judgeaudit.report.page import sections_of
from judgeaudit.report.published import reproduction, values_of
from judgeaudit.results.folder import Results


class Html(Markup):
    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<a section of the report>"


def _part(macro: str, *arguments: Any) -> Html:
    return Html(getattr(TEMPLATES.get_template("parts.html").module, macro)(*arguments))


class Report:
    def __init__(self, folder: str | Path) -> None:
        self.results = Results(folder)
        self._sections = sections_of(self.results)

    def opening(self) -> Html:
        results = self.results
        answer = _part(
            "opening", results, answer_of(results), list(reproduction(values_of(results)))
        )
        return answer + _part("statements", findings(results))

    def section(self, name: str, heading: str = "") -> Html:
        figures = [f for f in self.results.manifest["figures"] if f["section"] == name]
        return _part("in_notebook", self._sections.get(name), figures)

    def comparison(self) -> Html:
        return self.section("published")

    def gate(self) -> Html:
        return self.section("gate")

    def cards(self) -> Html:
        return _part("card_links", self.results.judges)

    def method(self) -> Html:
        return _part("method", self.results.manifest)
