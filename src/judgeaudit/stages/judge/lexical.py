"""Judges that apply a rule to the text."""

import re
from collections.abc import Iterator

from judgeaudit.core.errors import InputError, count, listed
from judgeaudit.core.statuses import Status
from judgeaudit.prompting.unsaid import is_raw_output
from judgeaudit.prompting.variables import answer_and_references
from judgeaudit.stats import squad
from judgeaudit.study.judges import Judge, LexicalJudge, LiveJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.records import Corpus, Judgement, Variables

_NUMBER = re.compile(r"(?:(?<!\w)-)?(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Thai, Lao, Myanmar, Khmer, Chinese and Japanese; and Korean, which joins endings to its words.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u9fff\uac00-\ud7a3]")


def check_references(study: Study, corpus: Corpus) -> None:
    for name, judge in study.config.judges_of(LexicalJudge).items():
        if judge.metric != "longer" and not any(i["reference"] for i in corpus.items.values()):
            needs = f"{judge.metric} needs a reference column in the answers file"
            raise InputError(f"{study.path.name}: judges.{name}: {needs}.")


def misreadings(name: str, judge: Judge, corpus: Corpus) -> Iterator[str]:
    """Warnings where rules that were made for plain English phrases do not suit these answers."""
    metric = judge.metric if isinstance(judge, LexicalJudge) else None
    if metric not in (None, "longer") or (isinstance(judge, LiveJudge) and judge.bypass):
        yield from _confused_numbers(name, corpus)
    if metric in ("contains", "token_f1"):
        yield from _missed_words(name, corpus)
    if metric:
        yield from _raw_answers(name, corpus)


def _raw_answers(name: str, corpus: Corpus) -> Iterator[str]:
    raw = [key for key, row in corpus.answers.items() if is_raw_output(row["answer"])]
    if raw:
        yield (
            f"Warning: {name} takes a model's prompt, reasoning or special tokens, such as </s>, "
            f"for part of the answer in {count(len(raw), 'answer')} of "
            f"{listed(sorted({system for _, system in raw}), 4)}, first in item {raw[0][0]!r}. "
            "Keep only what the model answered."
        )


def _missed_words(name: str, corpus: Corpus) -> Iterator[str]:
    missed = []
    for (item, _), row in corpus.answers.items():
        answer, references = row["answer"], corpus.items[item]["reference"]
        if not _UNSPACED.search(answer):
            continue
        inside = [r for r in references if r.strip() and r.strip().lower() in answer.lower()]
        if inside and not squad.contains(answer, references):
            missed.append(f"{inside[0][:40]!r} in item {item!r}")
    if missed:
        yield (
            f"Warning: {name} misses the reference in {count(len(missed), 'answer')}, such as "
            f"{missed[0]}, because it splits words only at spaces. For this language, put spaces "
            "between the words, or use a Python judge."
        )


def _confused_numbers(name: str, corpus: Corpus) -> Iterator[str]:
    """SQuAD's exact match drops punctuation, so -5 matches 5, and 3.5 matches 35."""
    confused = []
    for (item, _), row in corpus.answers.items():
        answer = row["answer"]
        matched = [r for r in corpus.items[item]["reference"] if squad.exact_match(answer, [r])]
        if matched and _numbers(answer) not in map(_numbers, matched):
            confused.append(f"{answer[:40]!r} for {matched[0][:40]!r} in item {item!r}")
    if confused:
        yield (
            f"Warning: {name} takes {count(len(confused), 'answer')} with another number than the "
            f"reference's for an exact match, such as {confused[0]}. Exact match ignores "
            "punctuation, so compare numbers with a Python judge, or a model without bypass."
        )


def _numbers(text: str) -> list[float]:
    return list(map(float, _NUMBER.findall(_THOUSANDS.sub("", text))))


def lexical_reply(judge: LexicalJudge, variables: Variables) -> Judgement:
    if judge.metric == "longer":
        first, second = (len(str(variables[side]).strip()) for side in ("first", "second"))
        return _ok((first > second) - (first < second), f"{first} characters against {second}")
    answer, references = answer_and_references(variables)
    if not references:
        return Judgement(Status.ERROR, "The item has no reference to compare with.")
    if judge.metric == "token_f1":
        score = squad.token_f1(answer, references)
        return _ok(score >= judge.threshold, f"token F1 {score:.4f}")._replace(score=score)
    matches = getattr(squad, judge.metric)(answer, references)
    return _ok(matches, f"{judge.metric}: {'yes' if matches else 'no'}")


def _ok(value: float, reply: str) -> Judgement:
    return Judgement(Status.OK, reply, float(value))
