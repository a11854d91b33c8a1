"""judgeaudit cache export, import, stats, forget and repair"""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from judgeaudit.calls.store import repair as repairing
from judgeaudit.calls.store import sharing
from judgeaudit.cli.arguments import AsJson, StudyName
from judgeaudit.cli.display import print_json, safe, say, show_table
from judgeaudit.commands.outputs import prepare_output
from judgeaudit.core.errors import InputError, count
from judgeaudit.core.paths import command_line
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

app = typer.Typer(no_args_is_help=True, help="Share, inspect, forget and repair stored calls.")
CACHE = Workspace("").cache


@app.command("export")
def export(
    study: StudyName,
    archive: Annotated[Path | None, typer.Argument(help="By default STUDY.jsonl.xz.")] = None,
) -> None:
    """Write a study's stored calls as sorted, compressed JSON Lines (.xz or .gz)."""
    from judgeaudit.commands.archive import export_calls

    loaded = load_study(study)
    archive = archive or Path(f"{loaded.name}.jsonl.xz")
    archive = prepare_output(archive, loaded, renewable=loaded.config.archives)
    written, missing = export_calls(loaded, Workspace.of(loaded), archive)
    say(f"Wrote {count(written, 'call')} to {archive}.")
    if missing:
        say(f"It lacks {count(missing, 'call')} that the study has not made yet.")


@app.command("import")
def import_(archives: list[Path]) -> None:
    """Add archives' calls to the store. A stored reply is never overwritten."""
    for archive in archives:
        if not archive.is_file():
            raise InputError(f"The archive {archive} does not exist.")
        found = sharing.import_archive(archive, CACHE)
        say(f"{archive}: {count(found.added, 'call')} added, {found.known:,} already stored.")
        if found.conflicts:
            say(
                f"{count(len(found.conflicts), 'conflict')}: the stored reply differs, so it stays "
                f"(first key: {found.conflicts[0]}). To use the archive's replies, name it under "
                "archives: in the study."
            )


@app.command("forget", context_settings={"allow_extra_args": True})
def forget(
    context: typer.Context,
    study: StudyName,
    status: Annotated[
        list[str], typer.Option(help="Any of refused, error, truncated, empty and other_model.")
    ],
    judge: Annotated[list[str] | None, typer.Option(help="Only this judge's calls.")] = None,
) -> None:
    """Let a study's stored failures be tried again. A good reply is never removed."""
    from judgeaudit.commands import forget as forgetting

    loaded = load_study(study)
    statuses = " ".join([*status, *context.args]).replace(",", " ").casefold().split()
    found = forgetting.forget(loaded, Workspace.of(loaded), statuses, judge or [])
    for (name, failure), calls in sorted(found.calls.items()):
        say(f"{name}: forgot {count(calls, 'call')} with the status {failure}.")
    if found.calls:
        undo = command_line("cache import", found.archive)
        again = "The next run makes them again. " * (not found.pinned)
        say(f"{again}To undo this: {undo}")
    if found.pinned:
        say(
            f"{count(found.pinned, 'failure')} will still be read from the study's archives. To "
            "make those calls again, add the archives to the store with cache import, remove "
            "archives: from the study, and repeat this command."
        )
    if not (found.calls or found.pinned):
        say(f"{loaded.name} has no stored call with the status {' or '.join(statuses)}.")


@app.command("repair")
def repair() -> None:
    """Save every readable call of a damaged store into a new file."""
    saved = repairing.repair(CACHE)
    for path, calls in saved.items():
        say(f"Saved {count(calls, 'call')} from {path}, which is untouched and is read no more.")
    say("`judgeaudit plan STUDY` counts any that were lost." if saved else "The store is sound.")


@app.command("stats")
def stats(as_json: AsJson = False) -> None:
    """Count the stored calls of each model, and show how long they took."""
    found = sharing.statistics(CACHE)
    if as_json:
        print_json(found)
        return
    counts = "Calls", "Refused, cut or too long", "Tokens in", "Tokens out"
    table = Table("Model", *counts, "Median seconds", "95th percentile", box=None)
    for model, row in found["models"].items():
        table.add_row(safe(model), *("–" if n is None else f"{n:,}" for n in row.values()))
    show_table(table)
    say(f"{count(found['calls'], 'call')} in {CACHE / 'calls'}, {found['bytes'] / 1e6:,.1f} MB.")
