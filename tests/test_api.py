"""The Python API, as a notebook uses it."""

import shutil

import nbformat
import papermill
from helpers import column, live, of_traces, traces

import judgeaudit


def execute(notebook, folder):
    return papermill.execute_notebook(notebook, None, cwd=folder, progress_bar=False)


def test_run_and_a_stage_make_calls_inside_the_kernels_event_loop(project, server):
    cell = """
import asyncio, judgeaudit
from judgeaudit.calls.caller import Caller
from judgeaudit.commands.audit import through_stages
from judgeaudit.study.load import load_study
asyncio.get_running_loop()
print(judgeaudit.run("study.yaml").metrics.set_index("cell")["value"]["j/win_rate/a/overall"])
study = load_study("study.yaml")
study.config.judges["j"].version = "another"
print(len(through_stages(study, Caller(study)).tables.verdicts))
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    nbformat.write(notebook, live(project, server).folder / "mine.ipynb")
    done = execute(project.folder / "mine.ipynb", project.folder)
    assert "".join(output.text for output in done.cells[0].outputs).split() == ["1.0", "24"]
    assert len(server.requests) == 48


def test_the_reports_notebook_runs_from_a_moved_folder_and_draws_the_same(again, tmp_path):
    folder = again.work.results.rename(tmp_path / "moved")
    stored = nbformat.read(folder / "report.ipynb", 4)
    assert str(tmp_path.parent) not in nbformat.writes(stored)

    def figures(notebook):
        shown = (output.get("data", {}) for c in notebook.cells for output in c.get("outputs", []))
        return [data["image/svg+xml"] for data in shown if "image/svg+xml" in data]

    saved = {path.read_text() for path in (folder / "figures").glob("*.svg")}
    assert len(saved) > 2 and set(figures(execute(folder / "report.ipynb", folder))) == saved
    assert set(figures(stored)) > saved


def test_a_run_that_is_loaded_stays_that_run_after_a_rerun(project, tmp_path):
    of_traces(project, traces(60), s=column("points", scale=[0, 10], pass_at=5)).run_jobs()
    before = judgeaudit.load(project.work.results)
    copy = judgeaudit.load(shutil.copytree(project.work.results, tmp_path / "copy"))
    of_traces(project, traces(40), s=column("points", scale=[0, 10], pass_at=8)).run_jobs()
    after = judgeaudit.load(project.work.results)
    for name in ("metrics", "verdicts", "labels"):
        assert getattr(before, name).equals(getattr(copy, name))
        assert not getattr(before, name).equals(getattr(after, name))
    assert before.manifest == copy.manifest != after.manifest
    shutil.rmtree(project.work.results)
    assert before.comparison.empty
    assert before.figures()["errors"]._repr_svg_() == copy.figures()["errors"]._repr_svg_()


def test_run_logs_what_the_command_would_warn_of(project, monkeypatch, caplog):
    project.write("a.csv", "item,question,answer,reference\n1,Q,-5,5\n")
    judges = "judges: {em: {kind: lexical, metric: exact_match}}"
    project.write("study.yaml", f"title: Run #3\ntask: correctness\nanswers: a.csv\n{judges}\n")
    project.run_jobs()
    monkeypatch.chdir(project.folder)
    judgeaudit.run("study.yaml")
    of_file, of_results = (record for record in caplog.records if record.name == "judgeaudit")
    assert of_file.levelname == "WARNING" and "is a comment" in of_file.getMessage()
    assert "Warning: em takes 1 answer with another number" in of_results.getMessage()
