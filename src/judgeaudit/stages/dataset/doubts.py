"""Signs that a file of labels or verdicts is not what its maker takes it for."""

import re
from collections.abc import Iterator, Mapping

import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import count
from judgeaudit.core.tasks import plain_word
from judgeaudit.stages.dataset.model import ABSENT, Row
from judgeaudit.tables.escape import from_spreadsheet_text
from judgeaudit.tables.layouts import TRIAL_KEY, records
from judgeaudit.tables.records import Corpus, read_edit
from judgeaudit.tables.user_table import Table, in_other_case

QUOTES = {"answer": "first", "first_answer": "first", "second_answer": "second"}
_CHAT = re.compile(r"\s*\[\s*\{")
_LONGEST_CELL = 15_000
"""Well within what a spreadsheet keeps of a cell."""


def _quoting(table: Table) -> list[str]:
    # A column named answer may hold the rater's or the judge's own.
    own = table.text("verdict"), table.text("reply")
    return [c for c in QUOTES if c in table and not any(map(table.text(c).equals, own))]


def other_answers(table: Table, shown: pd.DataFrame, given: pd.DataFrame) -> Iterator[str]:
    """`shown` has the item and the systems of each of the table's rows."""
    differing = set[int]()
    unedited = table.names("probe").str.casefold().isin(["", BASELINE])
    for column in _quoting(table):
        about = pd.DataFrame({"item": shown["item"], "system": shown[QUOTES[column]]})
        held = about.merge(given[["item", "system", "answer"]], "left")["answer"].fillna("")
        both = zip(table.text(column).where(unedited, "").tolist(), held.tolist(), strict=True)
        differing.update(place for place, texts in enumerate(both) if texts[1] and differs(*texts))
    if differing:
        file, row = table.place(table.cells.index[min(differing)])
        yield (
            f"Warning: {table.shown} quotes another answer than the study has in "
            f"{count(len(differing), 'row')}, first in row {row}"
            f"{f' of {file}' * (file != table.shown)}. If the answers have changed, or a column "
            "was sorted by itself, those verdicts are about other texts."
        )


def later_quotes(table: Table, rows: pd.DataFrame, generated: list[str]) -> pd.DataFrame:
    """What a judge's `rows` quote of texts that a writer or a probe has yet to make."""
    probed = rows["probe"] != BASELINE
    later = {"question": probed}
    later |= {column: probed | rows[QUOTES[column]].isin(generated) for column in _quoting(table)}
    quotes = pd.concat(rows.assign(column=c, text=table.text(c))[own] for c, own in later.items())
    return quotes[quotes["text"] != ""]


def other_texts(
    quotes: Mapping[str, pd.DataFrame],
    items: pd.DataFrame,
    answers: pd.DataFrame,
    planned: pd.DataFrame,
) -> Iterator[str]:
    """Verdicts join today's trials by name, and so take their texts, and the side they favour."""
    if not (quotes := {judge: rows for judge, rows in quotes.items() if len(rows)}):
        return
    corpus, made_here = Corpus.of(items, answers), [BASELINE, *planned["probe"].unique()]
    of_questions = planned.loc[planned["edit"].str.contains('"question":'), "probe"].unique()
    for judge, rows in quotes.items():
        rows = rows[(rows["column"] != "question") | rows["probe"].isin(of_questions)]
        rows = rows[rows["probe"].isin(made_here)].merge(planned, "left", TRIAL_KEY)
        stale = {
            (quote["source"], quote["row"])
            for quote in records(rows.fillna({"edit": ""}))
            if _is_stale(quote, corpus)
        }
        if stale:
            file, row = min(stale)
            yield (
                f"Warning: {count(len(stale), 'verdict')} of {judge}, first in {file}, row {row}, "
                "saw other texts than the study's probes or writers now make, so their cells may "
                "be wrong. Restore the seed, probes and writers, or export and judge them again."
            )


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


def differs(quoted: str, held: str) -> bool:
    # A chat is quoted whole, and only its last turn is the answer.
    if held in (quoted, ABSENT) or not quoted.strip() or _CHAT.match(quoted):
        return False
    return _as_kept(quoted) != _as_kept(held)


def _as_kept(text: str) -> str:
    """Without what a spreadsheet changes."""
    return plain_word(" ".join(from_spreadsheet_text(text)[:_LONGEST_CELL].split()))


def unclear_raters(votes: pd.DataFrame, shown: str) -> Iterator[str]:
    named = votes.loc[votes["rater"] != "", "rater"]
    if 0 < len(named) < len(votes):
        yield (
            f"Warning: {len(votes) - len(named):,} of the {len(votes):,} votes in {shown} name no "
            "rater. They count towards the labels, but not where raters are told apart."
        )
    if found := in_other_case(named):
        _, rater, earlier = found
        yield f"Warning: in {shown}, {earlier!r} and {rater!r} count as two raters."
