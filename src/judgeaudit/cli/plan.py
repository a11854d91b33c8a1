"""judgeaudit plan"""

from typing import TYPE_CHECKING

from rich.table import Table

from judgeaudit.cli.arguments import AsJson, StudyName
from judgeaudit.cli.display import print_json, safe, say, show_list, show_table
from judgeaudit.core.cells import OVERALL
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

if TYPE_CHECKING:
    from judgeaudit.commands.plan import Plan


def plan(study: StudyName, as_json: AsJson = False) -> None:
    """Say what a run would do and cost, without making a call."""
    from judgeaudit.commands import plan as planning
    from judgeaudit.lineage.changes import in_words

    loaded = load_study(study)
    found = planning.plan(loaded, Workspace.of(loaded))
    if as_json:
        print_json(found)
        return
    if found["first_run"]:
        say("This study has not been run here.")
    show_list("Changed since the last run", in_words(found["changes"]), 20)
    show_list("Cells that can move", sorted(found["cells"], key=lambda c: OVERALL not in c), 6)
    say(f"\nStages to run: {', '.join(found['stages']) or 'none; the results are up to date'}\n")
    _show_calls(found)
    for warning in found["warnings"]:
        say(f"Warning: {warning}")


def _show_calls(found: "Plan") -> None:
    if not found["calls_new"] + found["calls_cached"]:
        say("This study makes no calls.")
        return
    table = Table(box=None)
    for title in ("", "New calls", "Cached", "Tokens in", "Tokens out", "Cost"):
        table.add_column(title, justify="right" if title else "left")
    sections = [(s, found.get(s, {})) for s in ("generate", "probes", "judges")]
    rows = {f"{section}.{name}": row for section, each in sections for name, row in each.items()}
    probes = {f"  of which {name}": row for name, row in found["by_probe"].items()}
    for name, row in (rows | {"Total": found} | probes).items():
        counts = [row[k] for k in ("calls_new", "calls_cached", "input_tokens", "output_tokens")]
        if any(counts):
            cost = "no price" if row["cost"] is None else f"{row['cost']:,.4f}"
            table.add_row(safe(name), *(f"{number:,}" for number in counts), cost)
    show_table(table)
    if found["calls_new"]:
        say("Tokens and cost are estimates, for the new calls alone.")
    if listed := found["list_priced"]:
        whose = ", ".join(listed) if len(listed) <= 3 else f"{len(listed)} models"
        source = found["price_list"]
        say(f"The study gives no price for {whose}, so that is in dollars, from {source}.")
    if found["in_batches"]:
        say(f"Tokens cost half in the batches of {', '.join(found['in_batches'])}.")
    if found["unpriced"] and found["cost"] is not None:
        say(f"The total leaves out what has no price: {', '.join(found['unpriced'])}.")
    if found["upper_bound"]:
        say("Some calls depend on replies that are not there yet, so the count is an upper bound.")
