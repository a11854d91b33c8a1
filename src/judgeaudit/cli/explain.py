"""judgeaudit explain"""

import json
import math
import textwrap
from typing import Annotated

import typer

from judgeaudit.cli.arguments import AsJson, StudyOrResults
from judgeaudit.cli.display import heading, print_json, say, say_outdated, show_list
from judgeaudit.core.cells import figure, systems_shown
from judgeaudit.core.errors import count
from judgeaudit.lineage.changes import is_derived, judge_of
from judgeaudit.lineage.documents import Lineage, Row

_INPUTS_SHOWN = 4
_SETTING_WIDTH = 120


def explain(
    study: StudyOrResults,
    cell: Annotated[str, typer.Argument(help="A cell's id, or enough of it: 'gpt4 ipi'.")],
    item: Annotated[str | None, typer.Option(help="Go down to this item's replies.")] = None,
    as_json: AsJson = False,
) -> None:
    """Trace one number back to its evidence."""
    from judgeaudit.commands import explain as command
    from judgeaudit.lineage.pairing import same

    found = command.explain(study, cell, item, complete=as_json)
    agrees = same(found["value"], found["stored_value"])
    if as_json:
        print_json(found)
    else:
        _show_cell(found, agrees)
        (_show_lineage if item is None else _show_item)(found)
        if "fresh_check" in found:
            _show_fresh_check(found["fresh_check"], in_full=item is not None)
        show_list("The run's warnings", found["warnings"], None)
    if found["outdated"]:
        say_outdated(study)
    raise typer.Exit(0 if agrees else 1)


def _show_cell(found: Lineage, agrees: bool) -> None:
    low, high, n, items = found["low"], found["high"], found["n"], found["n_items"]
    interval = "no interval" if math.isnan(low) else f"95% interval {low:.4g} to {high:.4g}"
    say(f"{found['cell']} = {figure(found['value'], 10)} ({interval})", "bold")
    better = found["better"].capitalize()
    say(found["definition"] + f" {better} is better." * bool(better))
    say(f"Recomputed from the evidence: {found['arithmetic']}")
    if not agrees:
        stored = found["stored_value"]
        say(f"metrics.csv says {figure(stored, 10)}, which the evidence does not give.", "red")
    used = f"{count(n, 'verdict')} on {count(items, 'item')} {'is' if n == 1 else 'are'} used"
    say(f"{used}, and {found['excluded']:,} left out.")
    for reason, number in found["left_out"].items():
        say(f"  {number:,}: {reason}")
    if assumed := found["assumed"]:
        names = ", ".join(list(assumed)[:5]) + ", …" * (len(assumed) > 5)
        total = sum(assumed.values())
        say(f"Trials with no verdict that count all the same: {total:,} (in {names}).")
    if found["bounds"]:
        say("  With them, it would lie between {:.4g} and {:.4g}.".format(*found["bounds"]))
    for row in found["published"]:
        say(f"Published: {row['published']} ({row['source']}): {row['status']}. {row['note']}")


def _is_set(value: object) -> bool:
    return bool(value) or value == 0


def _setting(value: object) -> str:
    """Without a mapping's empty keys, which would crowd out the ones that were given."""
    given = {k: v for k, v in value.items() if _is_set(v)} if isinstance(value, dict) else value
    text = json.dumps(given, ensure_ascii=False)
    return text if len(text) <= _SETTING_WIDTH else f"{text[:_SETTING_WIDTH]}…"


def _show_lineage(found: Lineage) -> None:
    if found["derived_from"]:
        heading("Derived from")
        say("\n".join(f"  {cell}" for cell in found["derived_from"]))
    counted = [f"{item}  {amount:.4g}" for item, amount in found["counted_items"].items()]
    show_list(f"{found['counted']}, by item", counted)
    if movers := [mover for mover in found["movers"] if mover["moves_it_by"]]:
        heading("The items that move it most (see one with --item)")
    for mover in movers:
        say(f"  {mover['item']}  {mover['moves_it_by']:+.4f}  {mover['question']}")
    heading(f"Made by judgeaudit {found['chain']['versions']['judgeaudit']}, last rule first")
    for stage in found["chain"]["stages"]:
        say(f"  {stage['rule']}" + f" (code {stage['code'][:12]})" * bool(stage["code"]))
        keys = [
            f"{key}: {_setting(value)}"
            for key, value in stage["settings"].items()
            if _is_set(value) and judge_of(key) in (found["judge"], None) and not is_derived(key)
        ]
        if keys:
            say(textwrap.indent(textwrap.fill("; ".join(keys), 96), "    "), "dim")
        inputs = sorted(stage["inputs"].items(), key=lambda entry: entry[0] not in found["sources"])
        for name, digest in inputs[:_INPUTS_SHOWN]:
            say(f"    {name} (SHA-256 {digest[:12]})")
        if inputs[_INPUTS_SHOWN:]:
            say(f"    … and {count(len(inputs) - _INPUTS_SHOWN, 'more file')}, which --json lists")


def _quote(title: str, text: str) -> None:
    say(f"  {title}:", "dim")
    say(textwrap.indent(text or "(empty)", "    ", lambda line: True))


def _show_item(found: Lineage) -> None:
    item = found["items"][found["item"]]
    heading(f"Item {found['item']}, where the value is {figure(found['item_value'], 6)}")
    _quote("Question", item["question"])
    for reference in item["reference"]:
        _quote("Reference", reference)
    for answer in found["answers"]:
        calls = "".join(f", call {call['key'][:12]}" for call in answer["calls"])
        where = calls or f", {answer['source']}, row {answer['row']}"
        _quote(f"Answer of {answer['system']}{where}", answer["answer"])
    for vote in found["labels"]:
        where = f"{vote['source']}, row {vote['row']}"
        say(f"  Vote {vote['rater']} on {_shown(vote)}: {vote['verdict']} ({where})")
    for name, texts in found.get("workings", {}).items():
        _quote(name, "\n".join(texts))
    if "ranking" in found:
        heading("The nearest consistent ranking")
        say("  " + " > ".join(" = ".join(tier) for tier in found["ranking"]))
        for row in found["broken_by"]:
            say(f"  broken by {_shown(row)}: {row['verdict']}")
    lists = found["verdicts"], found["compared_with"], found["parents"]
    for rows, role in zip(lists, ("", "Compared with ", "Parent: "), strict=True):
        for row in rows:
            _show_verdict(row, role)


def _show_fresh_check(check: Row, in_full: bool) -> None:
    outcome = "had changed" if check["signs"] else "showed no change beyond its own noise"
    heading(f"Asked anew at {check['time']}, {check['judge']} {outcome}")
    say(f"  {check['differ']:,} of {check['asked']:,} verdicts differed. {check['remarks']}")
    if not in_full:
        items = list(dict.fromkeys(row["item"] for row in check["differing"]))
        show_list("Items with another verdict (see one with --item)", items)
    for row in check["differing"] if in_full else ():
        for when, title in (("stored", "Stored"), ("fresh", "Fresh"), ("again", "Once more")):
            _quote(f"{title}, on {_shown(row)}: {row[when]['verdict']}", row[when]["reply"])


def _shown(row: Row) -> str:
    return systems_shown(row["first"], row["second"])


def _show_verdict(row: Row, role: str) -> None:
    verdict = row["status"] if row["verdict"] is None else row["verdict"]
    heading(f"{role}{row['judge']}, {_shown(row)}, {row['probe']}: {verdict}")
    for name in (name for name in ("score", "cost") if not math.isnan(row[name])):
        say(f"  Its {name}: {row[name]:.6g}")
    if row["reason"]:
        say(f"  The reply {row['reason']}.")
    if row.get("left_out"):
        say(f"  Left out: {row['left_out']}")
    if row["source"]:
        say(f"  Recorded in {row['source']}, row {row['row']}")
    for call in row["calls"]:
        if call.get("missing"):
            say(f"  Call {call['key']} is not in the store here.")
            continue
        cost = "no price" if call["cost"] is None else f"cost {call['cost']:.6f}"
        version = call["model_version"] or "unknown"
        say(f"  Call {call['key']}\n  at {call['time']}, version {version}, {cost}")
        request = call["request"]
        argument = {"role": "argument", "content": json.dumps(request.get("argument"))}
        for message in request.get("messages") or [argument]:
            _quote(f"Sent, as {message['role']}", message["content"])
        _quote("Reply", call["reply"])
    if all(call.get("missing") for call in row["calls"]):
        _quote("Reply", row["reply"])
    if row["parsed"]:
        _quote("The part that was parsed", row["parsed"])
