"""Judges that apply a rule to the text."""

from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import Status
from judgeaudit.stats import squad
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.records import Corpus, Judgement, Variables


def check_references(study: Study, corpus: Corpus) -> None:
    for name, judge in study.config.judges_of(LexicalJudge).items():
        if judge.metric != "longer" and not any(i["reference"] for i in corpus.items.values()):
            needs = f"{judge.metric} needs a reference column in the answers file"
            raise InputError(f"{study.path.name}: judges.{name}: {needs}.")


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
