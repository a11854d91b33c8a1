"""A run replaces what an earlier run wrote, and loses nothing of the user's."""

import os
import shutil

import nbformat
import pytest
from helpers import retitled, small_study


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def edit_notebook(folder, source):
    notebook = nbformat.read(folder / "report.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    for cell in notebook.cells:
        cell.update({"outputs": []} if "outputs" in cell else {})
    nbformat.write(notebook, folder / "report.ipynb")
    return (folder / "report.ipynb").read_bytes()


def kept_notebooks(folder):
    return [path.read_bytes() for path in sorted(folder.glob("report-kept-*"))]


def test_results_that_are_a_link_are_written_where_it_leads(project, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "mine.txt").write_text("mine")
    project.work.results.parent.mkdir()
    project.work.results.symlink_to(shared)
    small_study(project)
    for title in ("First", "Second"):
        retitled(project, title)
        assert title in (shared / "leaderboard.md").read_text()
    assert project.work.results.is_symlink() and (shared / "mine.txt").read_text() == "mine"


def test_a_failure_to_publish_leaves_the_earlier_results_whole(published):
    before = contents(results := published.work.results)
    (in_the_way := results.with_name(".study.new")).touch()
    assert "publish stage" in retitled(published, "Second", status=1).stderr
    assert contents(results) == before
    in_the_way.unlink()
    retitled(published, "Second")
    assert "Second" in (results / "leaderboard.md").read_text()
    assert list(results.parent.iterdir()) == [results]


def test_a_results_folder_that_was_the_users_own_is_not_replaced(project):
    for name in ("figures/plot.png", "metrics.csv"):
        project.write(f"results/study/{name}", "mine")
    before = contents(project.work.results)
    refused = retitled(small_study(project), "First", status=2)
    assert "holds figures and metrics.csv, which no run put there" in refused.stderr
    assert contents(project.work.results) == before


@pytest.mark.parametrize("name", ["report/draft.tex", "runs/last/loss.txt", "labels.parquet"])
def test_a_work_folder_that_was_the_users_own_is_not_replaced(project, name):
    small_study(project).write(f"work/study/{name}", "mine")
    before = contents(project.work.folder)
    assert "which no run put there" in retitled(project, "First", status=2).stderr
    assert contents(project.work.folder) == before


def test_a_work_folder_is_used_beside_other_files_and_after_its_stamps_are_removed(project):
    small_study(project).write("work/study/notes.txt", "mine")
    retitled(project, "First")
    shutil.rmtree(project.work.folder / "stamps")
    retitled(project, "Second")
    assert (project.work.folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("place", ["work/study/report", "results/study/tables"])
@pytest.mark.parametrize("linked", [False, True])
def test_an_input_that_a_run_would_delete_is_refused(published, place, linked):
    kept = (published.folder / "labels.csv").rename(published.folder / place / "votes.csv")
    (published.folder / "link.csv").symlink_to(kept)
    published.set(labels="link.csv" if linked else f"{place}/votes.csv")
    assert f"a run replaces {place}." in retitled(published, "Second", status=2).stderr
    assert kept.is_file()


def test_the_users_files_survive_a_kill_between_the_renames(published):
    published.write("results/study/mine.txt", "mine")
    published.work.results.rename(published.work.results.with_name(".study.old"))
    retitled(published, "Second")
    assert (published.work.results / "mine.txt").read_text() == "mine"


def test_each_edited_notebook_is_kept_and_the_new_one_is_the_runs_own(published):
    results, edited = published.work.results, []
    for number in (1, 2):
        edited.append(edit_notebook(results, f"analysis({number})"))
        assert f"kept as report-kept-{number}.ipynb" in retitled(published, f"Take {number}").stderr
    assert kept_notebooks(results) == edited
    assert "analysis(" not in (results / "report.ipynb").read_text()


def test_a_notebook_that_was_only_run_is_not_kept(published):
    edit_notebook(published.work.results, "")  # Jupyter adds an empty cell after the last.
    published.run_jobs(title="Second")
    assert kept_notebooks(published.work.results) == []


@pytest.mark.parametrize("spoiled", [b'<<<<<<< HEAD\n{"cells"', b"[]", b"\xff\xff"])
def test_a_notebook_that_cannot_be_read_is_kept(published, spoiled):
    published.write("results/study/report.ipynb", spoiled)
    published.run_jobs(title="Second")
    assert kept_notebooks(published.work.results) == [spoiled]


def test_a_suite_keeps_what_the_user_did_in_its_copies_even_of_a_study_that_has_left(project):
    for name in "abc":
        shutil.copy(small_study(project).path, project.folder / f"{name}.yaml")
    project.cli("run", project.write("paper.yaml", "studies: [a.yaml, b.yaml, c.yaml]"))
    paper = project.folder / "results" / "paper"
    edited = {name: edit_notebook(paper / name, f"about({name})") for name in "ab"}
    project.write("results/paper/a/notes.txt", "mine")
    said = project.cli("run", project.write("paper.yaml", "studies: [a.yaml]")).stderr
    assert "paper: your b/report.ipynb is kept as b/report-kept-1.ipynb" in said
    assert all(kept_notebooks(paper / name) == [edited[name]] for name in "ab")
    assert (paper / "a" / "notes.txt").is_file() and (paper / "a" / "metrics.csv").is_file()
    assert len(list((paper / "b").iterdir())) == 1 and not (paper / "c").exists()


def test_a_log_that_is_open_in_the_results_folder_goes_on(published):
    with (published.work.results / "run.log").open("w", buffering=1) as log:
        log.write("before\n")
        published.run_jobs(title="Second")
        log.write("after\n")
    assert (published.work.results / "run.log").read_text() == "before\nafter\n"


def test_the_users_files_stay_where_there_are_no_hard_links(published, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    published.write("results/study/mine/notes.txt", "mine")
    (mine := published.work.results / "mine").chmod(0o555)
    monkeypatch.setattr(os, "link", refuse)
    published.run_jobs(title="Second")
    assert (mine / "notes.txt").read_text() == "mine" and mine.stat().st_mode & 0o777 == 0o555
    assert list(published.work.results.parent.iterdir()) == [published.work.results]


def test_results_that_lead_to_the_project_itself_are_refused(project):
    project.work.results.parent.mkdir()
    project.work.results.symlink_to(small_study(project).folder)
    assert "holds the current directory" in retitled(project, "First", status=2).stderr
    assert not (project.folder / "metrics.csv").exists()


def test_a_file_that_is_added_among_a_runs_own_stays_and_is_no_reason_to_run(published):
    folders = "figures", "tables/replies", "cards", "evidence/a/b"
    names = [published.write(f"results/study/{name}/mine.parquet", "mine") for name in folders]
    retitled(published, "Second")
    for name in names:
        assert (published.folder / name).read_text() == "mine"
        published.write(name, "mine, and longer")
    assert "nothing to do" in retitled(published, "Second").stderr


@pytest.mark.parametrize("name", ["leaderboard.tex", "metrics.csv", "cards/*.html"])
def test_an_edit_of_one_character_is_kept_aside_and_the_result_restored(published, name):
    before = contents(results := published.work.results)
    path = min(results.glob(name))
    path.write_bytes(edited := before[path][:-1] + b"!")
    kept = path.with_stem(f"{path.stem}-kept-1")
    assert f"kept as {kept.relative_to(results)}" in retitled(published, "First").stderr
    assert contents(results) == before | {kept: edited}


def test_what_a_run_no_longer_writes_goes_unless_it_was_edited(project):
    judges = small_study(project).keys["judges"]
    spare = dict.fromkeys(("gone", "edited"), next(iter(judges.values())))
    project.run_jobs(judges=judges | spare)
    (card := min((results := project.work.results).glob("cards/edited.*"))).write_text("mine")
    project.run_jobs(judges=judges)
    left = [path for path in contents(results) if path.stem.startswith(tuple(spare))]
    assert left == [card.with_stem("edited-kept-1")] and left[0].read_text() == "mine"


def test_a_file_of_the_users_whose_name_a_run_now_needs_is_kept_aside(published):
    judges = published.keys["judges"]
    for name in ("new.parquet", "new-kept-1.parquet"):
        published.write(f"results/study/tables/replies/{name}", name)
    published.run_jobs(judges=judges | {"new": next(iter(judges.values()))})
    replies = published.work.results / "tables" / "replies"
    assert (replies / "new.parquet").read_bytes().startswith(b"PAR1")
    assert (replies / "new-kept-1.parquet").read_text() == "new-kept-1.parquet"
    assert (replies / "new-kept-2.parquet").read_text() == "new.parquet"


def test_the_users_links_and_empty_folders_stay(published):
    figures = published.work.results / "figures"
    (figures / "drafts").mkdir()
    for name, target in (("project", published.folder), ("broken", "nowhere")):
        (figures / name).symlink_to(target)
    published.run_jobs(title="Second")
    assert (figures / "drafts").is_dir() and (figures / "broken").readlink().name == "nowhere"
    assert (figures / "project").readlink() == published.folder


@pytest.mark.parametrize("inventory", [None, "", "[]"])
def test_without_an_inventory_added_figures_stay_and_old_ones_go(again, inventory):
    figures = again.work.results / "figures"
    assert any(figures.iterdir())
    (listed := again.work.results / ".written").unlink()
    if inventory is not None:
        listed.write_text(inventory)
    (figures / "mine.pdf").write_text("mine")
    again.run_jobs(title="Second", seed=1)
    assert list(figures.iterdir()) == [figures / "mine.pdf"]
    assert not list(again.work.results.rglob("*-kept-*"))


@pytest.mark.parametrize("left", [b"", bytes(10)], ids=["empty", "zeros"])
def test_a_run_recovers_from_records_that_a_power_cut_has_blanked(published, left):
    results = published.work.results
    for path in (results / ".study", results / ".written", *published.work.folder.rglob("*.json")):
        path.write_bytes(left)
    retitled(published, "Second")
    assert "Second" in (results / "leaderboard.md").read_text()
    assert (results / ".study").read_text() == "study.yaml" and not kept_notebooks(results)
