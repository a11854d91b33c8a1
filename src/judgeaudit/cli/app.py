"""The judgeaudit command."""

import os
import sys
from importlib import metadata
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli import (
    cache,
    check,
    diff,
    errors,
    explain,
    exports,
    init,
    listing,
    plan,
    run,
    verify,
)
from judgeaudit.cli.display import err, say
from judgeaudit.core.errors import JudgeauditError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("init")(init.init)
app.command("run")(run.run)
app.command("plan")(plan.plan)
app.command("explain")(explain.explain)
app.command("errors")(errors.errors)
app.command("diff")(diff.diff)
app.command("verify")(verify.verify)
app.command("bundle")(verify.bundle)
app.command("check")(check.check)
app.add_typer(exports.trials, name="trials")
app.add_typer(exports.label, name="label")
app.add_typer(cache.app, name="cache")
app.command("list")(listing.list_things)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"judgeaudit {metadata.version('judgeaudit')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, help="Print the version.")


@app.callback()
def judgeaudit(version: Annotated[bool, _VERSION] = False) -> None:
    """Can this LLM judge be trusted, and where did this number come from?"""


def main() -> None:
    if sys.stdout is None:  # The command was started with its output closed.
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    # A terminal that lacks a character, such as an arrow, must not end the run.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    arguments, flags = sys.argv[1:], []
    if arguments[:1] == ["run"] and "--" in arguments:
        split = arguments.index("--")
        arguments, flags = arguments[:split], arguments[split + 1 :]
    try:
        app(arguments, prog_name="judgeaudit", obj=flags)
    except (JudgeauditError, OSError) as error:
        say(f"Error: {error}", "red", err)
        sys.exit(getattr(error, "exit_status", 1))
