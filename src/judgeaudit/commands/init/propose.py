"""A study, proposed from a file's header and verdict words. What is ambiguous is left to ask."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judgeaudit.core.errors import InputError
from judgeaudit.core.tasks import CORRECTNESS, PAIRWISE, RATING, Task, read_number
from judgeaudit.stages.dataset.model import Source
from judgeaudit.stages.dataset.readers import READERS, read_with
from judgeaudit.study.base import TableOptions
from judgeaudit.tables.reading import read_file
from judgeaudit.tables.user_table import Table

# Our column, then its usual names, the likeliest first.
NAMES = {
    "item": "item question_id item_id qid id example_id sample_id prompt_id case_id idx uid",
    "question": "question prompt instruction input query user_input",
    "answer": "answer response output prediction completion model_answer model_output candidate",
    "system": "system model generator model_name model_id",
    "category": "category topic subset domain type",
    "context": "context contexts passage passages retrieved_contexts",
    "reference": (
        "reference references gold gold_answer target expected expected_answer ground_truth"
    ),
    "first": "first model_a model_1 system_a system_1 generator_1",
    "second": "second model_b model_2 system_b system_2 generator_2",
    "first_answer": (
        "first_answer answer_a response_a output_a answer_1 response_1 output_1 conversation_a"
    ),
    "second_answer": (
        "second_answer answer_b response_b output_b answer_2 response_2 output_2 conversation_b"
    ),
    "rater": "rater annotator judge rater_id annotator_id",
}
_OF_PEOPLE = ("human", "rater", "annotator", "expert", "reviewer")
_OF_EITHER = ("label", "winner", "vote")
_OF_JUDGES = ("verdict", "judge", "judgment", "grade", "score", "rating", "gpt", "llm", "claude")
_USUAL_WORDS = {
    "first": ("a", "model_a", "left", "answer a", "response a", "[[a]]"),
    "second": ("b", "model_b", "right", "answer b", "response b", "[[b]]"),
    "tie": ("draw", "equal", "tie (bothbad)", "both_bad", "[[c]]"),
    "correct": ("yes", "y", "pass", "passed", "true", "right", "1"),
    "incorrect": ("no", "n", "fail", "failed", "false", "wrong", "0"),
}
NO_VERDICT = ("n/a", "na", "-", "none", "null", "nan", "error")
_TOOLS = {"inspect": {"eval", "plan"}, "alpaca-eval": {"preference", "output_1", "annotator"}}
_TOOLS |= {"fastchat": {"g1_winner"}, "fastchat single": {"judgment", "score", "user_prompt"}}

Keys = dict[str, Any]
"""Of a study file, as they are to be written."""


@dataclass
class Proposal:
    keys: Keys
    questions: list[str] = field(default_factory=list)
    """What the user must settle or check."""


def propose(path: Path, written: str, options: TableOptions) -> Proposal:
    if path.suffix == ".eval" or _is_inspect_json(path):
        return _from_tool("inspect", path, written)
    table = read_file(path, written, options, " ".join(NAMES.values()).split())
    for tool, signs in _TOOLS.items():
        if signs <= set(table.cells):
            return _from_tool(tool.split()[0], path, written)
    return _from_table(table, {"path": written, **options.model_dump(exclude_defaults=True)})


def _is_inspect_json(path: Path) -> bool:
    with path.open("rb") as stream:
        opening = stream.read(400)
    return path.suffix == ".json" and opening.lstrip().startswith(b"{") and b'"eval"' in opening


def _task_of(words: set[str], pairwise: bool) -> Task:
    numbers = [number for word in words if (number := read_number(word)) is not None]
    if pairwise or not numbers or set(numbers) <= {0, 1}:
        return PAIRWISE if pairwise else CORRECTNESS
    top = next((end for end in (1, 5, 10, 100) if max(numbers) <= end), max(numbers))
    return RATING.on((min(0 if top in (1, 100) else 1, int(min(numbers))), top))


def _proposal(task: Task) -> Proposal:
    return Proposal({"task": task.name} | ({"scale": list(task.scale)} if task.scale else {}))


def _values(words: set[str], task: Task, where: str, proposal: Proposal) -> Keys:
    values, usual = {}, {w: ours for ours in task.verdicts for w in _USUAL_WORDS.get(ours, ())}
    for word in sorted(words):
        number = read_number(word)
        meaning = usual.get(word if number is None else f"{number:g}")
        if meaning or word in NO_VERDICT:
            values[word] = meaning
        elif word not in task.verdicts and not (task.is_numeric and number is not None):
            values[word] = "SAY WHICH"
            choices = ", ".join(task.verdicts) or "a rating"
            question = f"Under values, say what {word!r} means in {where}: {choices}, or nothing."
            proposal.questions.append(question)
    return {"values": values} if values else {}


def _from_tool(reader: str, path: Path, written: str) -> Proposal:
    dataset = read_with(READERS[reader], [Source(path, written)], {}, reader)
    words = {
        judge: {str(row["verdict"]).casefold() for row in rows if "verdict" in row}
        for judge, rows in dataset.verdicts.items()
    }
    pairwise = any("first" in row for rows in dataset.verdicts.values() for row in rows)
    task = _task_of(set().union(*words.values()), pairwise)
    task = RATING.on((1, 10)) if reader == "fastchat" and not pairwise else task
    proposal = _proposal(task)
    judges = {j: {"kind": "recorded", **_values(w, task, j, proposal)} for j, w in words.items()}
    proposal.keys |= {"dataset": {"reader": reader, "files": [written]}, "judges": judges}
    return proposal


def _mapping(table: Table) -> Keys:
    found: Keys = {}
    for ours, usual in NAMES.items():
        if theirs := next((name for name in usual.split() if name in table), None):
            found[ours] = theirs
    names = NAMES["reference"].split()
    numbered = [c for c in map(str, table.cells) if c.rstrip("_0123456789") in names]
    if len(numbered) > 1:
        found["reference"] = numbered
    if "item" in found and "turn" in table:
        found["item"] = [found["item"], "turn"]
    if "item" not in found and "question" in found:
        found["item"] = found["question"]
    needed = ["item", "second_answer"] if "first_answer" in found else ["question", "answer"]
    for ours in (name for name in needed if name not in found):
        raise InputError(
            f"{table.shown}: cannot tell which column is the {ours.replace('_', ' ')}, of "
            f"{', '.join(map(str, table.cells))}. Say which: --column '{ours}=ITS NAME'."
        )
    return found


def _may_be_verdicts(words: set[str]) -> bool:
    few = len(words) <= 8 or sum(read_number(word) is None for word in words) <= 2
    return few and 0 < max(map(len, words), default=0) <= 20


def _from_table(table: Table, file: Keys) -> Proposal:
    found = _mapping(table)
    given = file.pop("columns", {})
    found |= {ours: names[0] if len(names) == 1 else names for ours, names in given.items()}
    taken = {name for v in found.values() for name in ([v] if isinstance(v, str) else v)}
    free = (column for column in map(str, table.cells) if column not in taken)
    words = {c: w for c in free if _may_be_verdicts(w := set(table.names(c).str.casefold()) - {""})}
    judged = [c for c in words if any(sign in c for sign in _OF_JUDGES)]
    people = [c for c in words if any(s in c for s in _OF_PEOPLE + _OF_EITHER * (c not in judged))]
    judged = [column for column in judged if column not in people]
    if "rater" in found and not people and len(judged) == 1:
        people, judged = judged, []
    pairwise = "first_answer" in found
    task = _task_of(set().union(*(words[c] for c in people + judged)), pairwise)
    proposal = _proposal(task)

    def source(names: str, verdicts: list[str]) -> Keys:
        columns = {k: found[k] for k in names.split() if found.get(k, k) != k}
        if verdicts == ["verdict"] and "verdict" in given:
            columns["verdict"] = found["verdict"]
        elif verdicts and verdicts != ["verdict"]:
            columns["verdict"] = verdicts if verdicts[1:] else verdicts[0]
        used = set().union(*(words[column] for column in verdicts))
        values = _values(used, task, ", ".join(verdicts), proposal)
        return file | ({"columns": columns} if columns else {}) | values

    ids = "item system first second" + " first_answer" * (pairwise and "first" not in found)
    proposal.keys["answers"] = source(" ".join(name for name in NAMES if name != "rater"), [])
    if people:
        proposal.keys["labels"] = source(f"{ids} rater", people)
        proposal.questions.append(f"Check that these hold people's labels: {', '.join(people)}.")
    judges = {column: {"kind": "recorded", **source(ids, [column])} for column in judged}
    if pairwise:
        judges["longer-wins"] = {"kind": "lexical", "metric": "longer"}
    elif "reference" in found and task.is_pass_fail:
        judges["exact-match"] = {"kind": "lexical", "metric": "exact_match"}
    if not judges:
        judges["mini"] = {"kind": "openai", "model": "gpt-4o-mini", "temperature": 0}
        warning = "The file has no verdicts, so the judge is a live one, which costs money."
        proposal.questions.append(warning)
    if task.is_numeric:
        proposal.questions.append(f"Check that the scale is {proposal.keys['scale']}.")
    proposal.keys["judges"] = judges
    return proposal
