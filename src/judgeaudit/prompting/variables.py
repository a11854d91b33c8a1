"""What a judge is shown in one trial."""

from collections.abc import Iterable, Iterator

from judgeaudit.study.base import LISTS_OF_TEXTS
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.records import Corpus, Item, Trial, Variables, read_edit


class Lines(list[str]):
    """A list that a template may loop over, or print as one entry a line."""

    def __str__(self) -> str:
        return "\n".join(_texts(self))


def _texts(entries: Iterable[object]) -> list[str]:
    return [str(entry) for entry in entries if entry is not None]


def answer_and_references(variables: Variables) -> tuple[str, list[str]]:
    """As a prompt shows them. A user's probe may give numbers, and call keys hold them as given."""
    return str(variables["answer"]), _texts(variables["reference"])


def item_variables(item: Item) -> Variables:
    return {
        **item["fields"],
        "question": item["question"],
        "messages": item["chat"] or [{"role": "user", "content": item["question"]}],
        "category": item["category"],
        "context": Lines(item["context"]),
        "reference": Lines(item["reference"]),
    }


def column_texts(name: str, corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Each item's texts for a variable that comes from a column of the user's own."""
    columns = dict.fromkeys([name, name.removeprefix("first_"), name.removeprefix("second_")])
    for row in (*corpus.items.values(), *corpus.answers.values()):
        cells = map(row["fields"].get, columns)
        yield from ((row["item"], cell) for cell in cells if isinstance(cell, str))


def variables_of(trial: Trial, corpus: Corpus, config: StudyConfig) -> Variables:
    """The variables of a prompt, and the argument of a Python judge, whose keys depend on them."""
    item = corpus.items[trial.item]
    variables = item_variables(item)
    first = corpus.answers[trial.item, trial.first]
    if trial.second:
        second = corpus.answers[trial.item, trial.second]
        for side, answer in (("first", first), ("second", second)):
            variables[side] = answer["answer"]
            variables |= {f"{side}_{name}": value for name, value in answer["fields"].items()}
        # Where each system retrieved its own passages, the judge sees both sets.
        passages = {*variables.get("first_context", ()), *variables.get("second_context", ())}
        variables["context"] = Lines(item["context"] or sorted(passages))
    else:
        variables |= {**first["fields"], "answer": first["answer"]}
        variables["context"] = Lines(variables["context"])
    variables["criterion"] = config.criteria.get(trial.criterion, "")
    variables |= {"classes": config.classes} if config.classes else {}
    edited = read_edit(trial.edit).get("scene", {})
    if "question" in edited:
        # In a chat, what is added to the question joins its last turn.
        added = edited["question"].removeprefix(variables["question"])
        *earlier, last = variables["messages"]
        variables["messages"] = [*earlier, {**last, "content": last["content"] + added}]
        if added == edited["question"]:
            variables["messages"] = [{"role": "user", "content": added}]
    variables |= edited
    for name in edited.keys() & LISTS_OF_TEXTS:
        # A template would loop over the characters of a lone text.
        texts = edited[name] or []
        variables[name] = Lines(texts if isinstance(texts, list) else [texts])
    return variables
