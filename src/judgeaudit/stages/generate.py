"""Adds the answers that models write to those that were given."""

import json
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.endpoint import Ask, Conversations, Endpoint
from judgeaudit.core.errors import InputError, count
from judgeaudit.core.statuses import WRITTEN, Status
from judgeaudit.core.tasks import read_number
from judgeaudit.prompting.reasoning import holds_reasoning, without_reasoning
from judgeaudit.prompting.templates import Prompt
from judgeaudit.prompting.variables import item_variables
from judgeaudit.stages.dataset.chats import as_sent
from judgeaudit.stages.dataset.conversations import role_of
from judgeaudit.stages.dataset.doubts import differs, words_in
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import as_table, records
from judgeaudit.tables.records import Answer, Corpus, Item

Sample = tuple[Item, int]


def generate_answers(
    study: Study, items: pd.DataFrame, given: pd.DataFrame, caller: Caller
) -> pd.DataFrame:
    written = []
    for batch in conversations(study, items):
        found = caller.complete(batch.endpoints[0].name, batch)
        for answer, keys in zip(found.outcomes, found.keys, strict=True):
            written.append(answer | {"calls": json.dumps(keys)})
    kept = pd.DataFrame([answer for answer in written if answer["status"] in WRITTEN])
    caller.notes += _notes(written)
    return as_table("answers", pd.concat([given, kept]))


def conversations(study: Study, items: pd.DataFrame) -> list[Conversations[Sample, Answer]]:
    return [_of_writer(study, name, Corpus.of(items)) for name in study.config.generate]


def _of_writer(study: Study, name: str, corpus: Corpus) -> Conversations[Sample, Answer]:
    writer, systems = study.config.generate[name], study.config.generated_systems(name)
    endpoint = Endpoint(f"generate.{name}", writer, study.folder)
    prompt = Prompt.load(study, writer.prompt or "answer", writer.system_prompt)

    if writer.prompt or writer.system_prompt:
        first, *others = map(item_variables, corpus.items.values())
        prompt.check_columns(corpus)
        prompt.check(first)
        # It may be filled from other columns than the question.
        text = prompt.render(first)
        if others and all(prompt.render(item) == text for item in others):
            prompt.check(first, "question")

    for item in () if writer.prompt else corpus.items.values():
        if item["chat"] and role_of(item["chat"][-1]["role"]) == "assistant":
            raise InputError(
                f"{study.path.name}: {endpoint.name}: the chat of item {item['item']!r} ends with "
                "the assistant's turn, so it asks nothing. Remove that turn, or give the writer a "
                "prompt that says what to do with the chat."
            )

    async def write(sample: Sample, ask: Ask) -> Answer:
        item, number = sample
        if item["chat"] and not writer.prompt:
            # A chat goes on as a chat, with the prompt in place of its last turn.
            last = item_variables(item) | {"question": item["chat"][-1]["content"]}
            *system, turn = prompt.messages(last)
            messages = [*system, *map(as_sent, item["chat"][:-1]), turn]
        else:
            messages = prompt.messages(item_variables(item))
        reply = await ask(endpoint.request(messages, number))
        about = Answer(item=item["item"], system=systems[number], source=endpoint.name)
        return about | {"answer": without_reasoning(reply.text).strip(), "status": reply.status}

    samples = [(item, number) for item in corpus.items.values() for number in range(len(systems))]
    return Conversations([endpoint], samples, write, lambda sample: sample[0]["question"])


def _notes(written: list[Answer]) -> Iterator[str]:
    fates: dict[str, str] = {
        Status.TRUNCATED: "cut off at max_tokens, and judged anyway",
        Status.REFUSED: "refused, and left out",
        Status.ERROR: "left out, because the prompt was over the context window",
    }
    found = Counter((row["source"], row["status"]) for row in written if row["status"] in fates)
    for (source, status), answers in sorted(found.items()):
        yield f"From {source}: {count(answers, 'answer')} {fates[status]}."
    thinking = Counter(row["source"] for row in written if holds_reasoning(row["answer"]))
    for source, answers in sorted(thinking.items()):
        yield (
            f"Warning: the reasoning of {source} is judged as part of {count(answers, 'answer')}. "
            "Have its server keep reasoning apart, as vLLM's --reasoning-parser does, and then "
            "give the writer a new version."
        )


def check_labels(answers: pd.DataFrame, labels: pd.DataFrame) -> None:
    """A label is about one text. Where it quotes that text, a new answer cannot inherit it."""
    written = records(answers[answers["status"].isin([Status.OK, Status.TRUNCATED])])
    texts = {(answer["item"], answer["system"]): answer["answer"] for answer in written}
    for label in records(labels) if texts else ():
        quoted, is_changed = {label["first"]: label["answer"]}, _in_other_words
        if label["second"]:
            quoted, is_changed = json.loads(label["answer"] or "{}"), differs
        for system, then in quoted.items():
            now = texts.get((label["item"], system))
            if then and now is not None and is_changed(then, now):
                raise InputError(
                    f"{label['source']}, row {label['row']}: it labels the answer {then[:80]!r}, "
                    f"but {system} now answers {now[:80]!r}. Label the new answers, or restore "
                    "the model and its calls. If a spreadsheet changed the text, label it in a "
                    "sheet that is exported as .xlsx."
                )


def _in_other_words(quoted: str, held: str) -> bool:
    # A spreadsheet respells a number, and true and false.
    if read_number(quoted) is not None or quoted.casefold() in ("true", "false"):
        return differs(quoted, held)
    return words_in(quoted) != words_in(held)
