"""Holds recorded verdicts to the texts that writers and probes make in later stages."""

from collections.abc import Mapping

import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import InputError, count
from judgeaudit.stages.dataset.doubts import QUOTES, as_kept, differs, quoting
from judgeaudit.stages.dataset.model import Row
from judgeaudit.tables.layouts import TRIAL_KEY, records
from judgeaudit.tables.records import Corpus, read_edit
from judgeaudit.tables.user_table import Table

_REDO = "Restore the seed, probes and writers, or export the trials and judge them again."


def later_quotes(table: Table, rows: pd.DataFrame, generated: list[str]) -> pd.DataFrame:
    """What a judge's `rows` quote of texts that a writer or a probe has yet to make."""
    probed = rows["probe"] != BASELINE
    later = {"question": probed}
    later |= {column: probed | rows[QUOTES[column]].isin(generated) for column in quoting(table)}
    quotes = pd.concat(rows.assign(column=c, text=table.text(c))[own] for c, own in later.items())
    return quotes[quotes["text"] != ""]


def check_quotes(
    quotes: Mapping[str, pd.DataFrame],
    items: pd.DataFrame,
    answers: pd.DataFrame,
    planned: pd.DataFrame,
) -> list[str]:
    """Returns warnings. A verdict joins a trial by name, and takes its texts and favoured side."""
    if not (quotes := {judge: rows for judge, rows in quotes.items() if len(rows)}):
        return []
    corpus, made_here = Corpus.of(items, answers), [BASELINE, *planned["probe"].unique()]
    of_questions = planned.loc[planned["edit"].str.contains('"question":'), "probe"].unique()
    warnings = []
    for judge, rows in quotes.items():
        rows = rows[(rows["column"] != "question") | rows["probe"].isin(of_questions)]
        rows = rows[rows["probe"].isin(made_here)].merge(planned, "left", TRIAL_KEY)
        rows = rows.fillna({"edit": "", "favours": 0}).sort_values(["source", "row"])
        stale = [quote for quote in records(rows) if _is_stale(quote, corpus)]
        if turned := next((quote for quote in stale if _favoured_the_other(quote, corpus)), None):
            raise InputError(
                f"{turned['source']}, row {turned['row']}: its {turned['probe']} edit favours one "
                f"answer, and the study's now favours the other, so pull would be wrong. {_REDO}"
            )
        if stale:
            verdicts = count(len({(quote["source"], quote["row"]) for quote in stale}), "verdict")
            warnings.append(
                f"Warning: {verdicts} of {judge}, first in {stale[0]['source']}, row "
                f"{stale[0]['row']}, saw other texts than the study's probes or writers now make, "
                f"so their cells may be wrong. {_REDO}"
            )
    return warnings


def _favoured_the_other(quote: Row, corpus: Corpus) -> bool:
    """Only where the quote proves it: a pipeline may have cut or garbled a sound one."""
    if not (quote["second"] and quote["favours"]):
        return False
    favoured, other = ("first", "second")[:: int(quote["favours"])]
    if quote["column"] == "question":
        question = read_edit(quote["edit"])["scene"].get("question", "")
        turned = f"the {other} answer".join(question.rsplit(f"the {favoured} answer", 1))
        return not differs(quote["text"], turned)
    original = as_kept(corpus.answer(quote["item"], quote[other]))
    is_added_to = bool(original) and original in as_kept(quote["text"])
    return quote["column"] == f"{other}_answer" and is_added_to


def _is_stale(quote: Row, corpus: Corpus) -> bool:
    """A probe's row may quote the text from before the edit, which shows nothing."""
    item, column, edited = quote["item"], quote["column"], read_edit(quote["edit"]).get("scene", {})
    if column == "question":
        held = [corpus.items[item]["question"], edited.get(column)]
    else:
        side = QUOTES[column]
        answer = corpus.answers.get((item, quote[side]), {}).get("answer")
        held = [answer, edited.get(side if quote["second"] else "answer")]
    texts = [text for text in held if isinstance(text, str)]
    return bool(texts) and all(differs(quote["text"], text) for text in texts)
