"""Runs the report's notebook, and turns what it shows into a page without its code."""

import json
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import nbformat
import papermill
from markupsafe import Markup

from judgeaudit.paths import BUNDLED
from judgeaudit.report.present import render_page


def write_report(folder: Path, title: str) -> None:
    notebook = _execute(folder)
    blocks = []
    for place, cell in enumerate(notebook.cells):
        # Clock times and random ids would make two runs differ.
        cell.id, cell.metadata = f"cell-{place}", {"tags": cell.metadata.get("tags", [])}
        outputs = [output for output in cell.get("outputs", []) if "data" in output]
        if cell.cell_type == "code":
            cell.outputs = outputs
        blocks += [Markup(output.data.get("text/html", "")) for output in outputs]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = {"kernelspec": kernel}
    nbformat.write(notebook, folder / "report.ipynb")
    page = render_page(title, blocks)
    (folder / "report.html").write_text(page, encoding="utf-8")


def _execute(folder: Path) -> nbformat.NotebookNode:
    with tempfile.TemporaryDirectory() as scratch:
        # A user's own "python3" kernel may be another environment, without this package.
        kernel = Path(scratch, "kernels", "judgeaudit", "kernel.json")
        kernel.parent.mkdir(parents=True)
        command = [sys.executable, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        command.append("--log-level=ERROR")
        kernel.write_text(json.dumps({"argv": command, "language": "python", "display_name": ""}))
        with mock.patch.dict(os.environ, JUPYTER_PATH=scratch, IPYTHONDIR=scratch):
            return papermill.execute_notebook(
                BUNDLED / "notebooks" / "report.ipynb",
                None,
                parameters={"folder": "."},
                kernel_name="judgeaudit",
                cwd=folder,
                progress_bar=False,
                start_timeout=300,
            )
