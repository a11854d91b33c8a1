"""Judges that apply a rule to the text."""

import re
from collections.abc import Iterator

from judgeaudit.core.errors import InputError, count
from judgeaudit.core.statuses import Status
from judgeaudit.stats import squad
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.records import Corpus, Judgement, Variables

_NUMBER = re.compile(r"(?:(?<!\w)-)?(?:\d+(?:\.\d+)?|(?<![\w.])\.\d+)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


def check_references(study: Study, corpus: Corpus) -> None:
    for name, judge in study.config.judges_of(LexicalJudge).items():
        if judge.metric != "longer" and not any(i["reference"] for i in corpus.items.values()):
            needs = f"{judge.metric} needs a reference column in the answers file"
            raise InputError(f"{study.path.name}: judges.{name}: {needs}.")


def confused_numbers(name: str, corpus: Corpus) -> Iterator[str]:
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
        first, second = (len(variables[side].strip()) for side in ("first", "second"))
        return _ok((first > second) - (first < second), f"{first} characters against {second}")
    answer, references = variables["answer"], variables["reference"]
    if not references:
        return Judgement(Status.ERROR, "The item has no reference to compare with.")
    if judge.metric == "token_f1":
        score = squad.token_f1(answer, references)
        return _ok(score >= judge.threshold, f"token F1 {score:.4f}")._replace(score=score)
    matches = getattr(squad, judge.metric)(answer, references)
    return _ok(matches, f"{judge.metric}: {'yes' if matches else 'no'}")


def _ok(value: float, reply: str) -> Judgement:
    return Judgement(Status.OK, reply, float(value))
