"""Runs the report's notebook with papermill, and saves the figures that it draws."""

import json
from pathlib import Path
from typing import Any

import matplotlib
import nbformat
import pandas as pd
import papermill
from matplotlib.figure import Figure
from papermill.engines import Engine, papermill_engines

from judgeaudit.core.paths import NOTEBOOK_TEMPLATE
from judgeaudit.report.plotting import Plot, house_style, rendered
from judgeaudit.results.contents import NOTEBOOK


class _InProcess(Engine):
    """A kernel would take longer to start, and to import pandas again, than the cells take."""

    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> None:
        def display(value: Any) -> None:
            cell.outputs.append(nbformat.v4.new_output("display_data", options["show"](value)))

        names = {"display": display}
        for number, cell in enumerate((c for c in nb_man.nb.cells if c.cell_type == "code"), 1):
            cell.execution_count = number
            exec(cell.source, names)


papermill_engines.register("judgeaudit", _InProcess)


def run_notebook(results: Path, folder: Path) -> None:
    """Writes report.ipynb, figures/, and figures.json, which says what each figure is."""
    (folder / "figures").mkdir(parents=True)
    drawn = []

    def show(value: Any) -> dict[str, str]:
        if not isinstance(value, Plot | Figure):
            return {"text/html": value._repr_html_(), "text/plain": "<a table>"}
        svg = rendered(value.figure if isinstance(value, Plot) else value, "svg")
        if isinstance(value, Plot):
            (folder / "figures" / f"{value.name}.svg").write_bytes(svg)
            (folder / "figures" / f"{value.name}.pdf").write_bytes(rendered(value.figure, "pdf"))
            drawn.append({"name": value.name, "section": value.section, "caption": value.caption})
        return {"image/svg+xml": svg.decode(), "text/plain": "<a figure>"}

    matplotlib.use("agg")
    # Outside Jupyter, the terminal's width would decide how many columns pandas shows.
    with house_style(), pd.option_context("display.max_columns", None):
        notebook = papermill.execute_notebook(
            NOTEBOOK_TEMPLATE,
            None,
            parameters={"folder": str(results)},
            engine_name="judgeaudit",
            progress_bar=False,
            show=show,
        )
    # Without the draft's path, it reads the folder that it is in. Clock times would differ by run.
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in c.metadata.tags]
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags}
    del notebook.metadata["papermill"]
    nbformat.write(notebook, folder / NOTEBOOK)
    (folder / "figures.json").write_text(json.dumps(drawn))
