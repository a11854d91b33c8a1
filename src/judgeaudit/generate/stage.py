"""Adds the answers that models write to those that were given."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgeaudit.calls.endpoint import MISSING, Ask, Endpoint, Job
from judgeaudit.calls.prompts import Prompt, item_variables
from judgeaudit.calls.runner import complete
from judgeaudit.errors import InputError, count
from judgeaudit.files.escape import from_spreadsheet_text
from judgeaudit.judge.conversation import check_prompts
from judgeaudit.judge.material import load_material
from judgeaudit.parse.reader import without_reasoning
from judgeaudit.study.load import Study
from judgeaudit.study.models import LocalWriter, OpenAIWriter
from judgeaudit.tables import read_table, records, write_table
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    written = [row for rows in complete(study, work, "generate", jobs(study, work)) for row in rows]
    work.notes += _notes(written)
    # An answer that was cut short is still an answer. A refusal to write one is not.
    kept = [row for row in written if row["status"] in ("ok", "truncated", MISSING)]
    _check_labels(kept, work)
    write_table(work, "answers", pd.concat([read_table(work, "given"), pd.DataFrame(kept)]))


def jobs(study: Study, work: Workspace) -> list[Job]:
    if not study.config.generate:
        return []
    items = list(load_material(work, answers=None).items.values())
    check_prompts(study, items[0])
    return [_job(study, name, writer, items) for name, writer in study.config.generate.items()]


def _job(
    study: Study, name: str, writer: OpenAIWriter | LocalWriter, items: list[dict[str, Any]]
) -> Job:
    endpoint = Endpoint(f"generate.{name}", writer, study.folder)
    prompt = Prompt.load(study, writer.prompt or "answer", writer.system_prompt)

    async def talk(subject: dict[str, Any], ask: Ask) -> dict[str, Any]:
        if subject["chat"] and not writer.prompt:
            # A chat goes on as a chat, with the prompt in place of its last turn.
            last = item_variables(subject) | {"question": subject["chat"][-1]["content"]}
            *system, turn = prompt.messages(last)
            messages = [*system, *subject["chat"][:-1], turn]
        else:
            messages = prompt.messages(item_variables(subject))
        reply = await ask(endpoint.chat(messages, subject["sample"]))
        about = {key: subject[key] for key in ("item", "system")}
        answer = without_reasoning(reply.text).strip()
        return about | {"answer": answer, "status": reply.status, "source": endpoint.name}

    systems = study.config.generated_systems(name)
    subjects = [item | {"system": s, "sample": k} for item in items for k, s in enumerate(systems)]
    return Job(name, [endpoint], subjects, talk)


def _notes(written: list[dict[str, Any]]) -> Iterator[str]:
    fates = {
        "truncated": "cut off at max_tokens, and judged anyway",
        "refused": "refused, and left out",
        "error": "left out, because the prompt was over the context window",
    }
    found = Counter((row["source"], row["status"]) for row in written if row["status"] in fates)
    for (source, status), answers in sorted(found.items()):
        yield f"From {source}: {count(answers, 'answer')} {fates[status]}."


def _check_labels(written: list[dict[str, Any]], work: Workspace) -> None:
    """A label is about one text. Where it quotes that text, a new answer cannot inherit it."""
    answers = {(r["item"], r["system"]): r["answer"] for r in written if r["status"] != MISSING}
    for label in records(read_table(work, "labels")) if answers else ():
        now = answers.get((label["item"], label["first"]), label["answer"])
        if label["answer"] and from_spreadsheet_text(label["answer"]).split() != now.split():
            raise InputError(
                f"{label['source']}, row {label['row']}: it labels the answer "
                f"{label['answer'][:80]!r}, but {label['first']} now answers {now[:80]!r}. "
                "Label the new answers, or restore the model and its calls."
            )
