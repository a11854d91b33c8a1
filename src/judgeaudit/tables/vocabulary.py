"""What people call their columns and their verdicts."""

import re
from functools import lru_cache
from itertools import chain


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


RATER_NAMES = _words("rater annotator rater_id annotator_id reviewer labeler labeller worker_id")
JUDGE_NAMES = _words(
    "judge judge_model judge_name judge_llm evaluator evaluator_model grader grader_model"
)
RATER_KINDS = _words(
    "labeled_by labelled_by annotated_by rated_by annotator_kind annotator_type rater_kind "
    "rater_type label_source annotation_source"
)
"""Of a column or a key that may say that a model gave a label."""
# Our column, then its usual names, the likeliest first.
NAMES = {
    "messages": _words("messages conversation conversations chat dialogue dialog trace turns"),
    "first_answer": _words(
        "first_answer answer_a response_a output_a answer_1 response_1 output_1 conversation_a "
        "answer1 response1 output1 completion_a model_a_response model_a_output chosen"
    ),
    "second_answer": _words(
        "second_answer answer_b response_b output_b answer_2 response_2 output_2 conversation_b "
        "answer2 response2 output2 completion_b model_b_response model_b_output rejected"
    ),
    "question": _words("question user_input query instruction prompt input problem"),
    # Beside a response or a prediction, "answer" is the right one.
    "answer": _words(
        "model_answer generated_answer actual_output response prediction model_output output "
        "completion candidate generation reply resps answer summary"
    ),
    "reference": _words(
        "reference references gold gold_answer target expected expected_answer expected_output "
        "ground_truth ground_truths ideal answers answer"
    ),
    "context": _words(
        "context contexts retrieved_contexts retrieval_context passage passages input"
    ),
    "first": _words("first model_a model_1 system_a system_1 generator_1"),
    "second": _words("second model_b model_2 system_b system_2 generator_2"),
    "system": _words(
        "system model generator model_name model_id system_id system_name variant method pipeline "
        "strategy approach"
    ),
    # Either may hold people's names or models', so their values decide.
    "judge": RATER_NAMES + JUDGE_NAMES,
    "rater": RATER_NAMES + JUDGE_NAMES,
    "criterion": _words("criterion metric metric_name dimension aspect"),
    "repeat": _words("repeat run run_id trial attempt iteration epoch seed"),
    "category": _words("category topic subset domain type question_type intent"),
    "group": _words("group"),
}
ENTRY_NAMES = ("name", "key", *NAMES["criterion"])
"""The keys that say which score an entry of a list is."""
LISTS_OF_GRADES = _words(
    "results metrics feedback evaluations assessments assertions reviews responses suggestions"
)
IDS = _words(
    "item question_id item_id qid id example_id sample_id prompt_id case_id trace_id idx uid"
)
ID_ENDINGS = _words("id ids idx index uid uuid no number key")

# Parts of names. The first kind that fits a text holds: expected_answer is a reference.
OF_REASONS = _words(
    "reason reasoning rationale explanation justification critique comment comments note notes "
    "feedback judgment judgement"
)
OF_TEXTS = {
    "reference": _words("reference expected gold golden truth ideal true correct target"),
    "context": _words("context contexts retrieved passage passages chunks documents"),
    "answer": _words("answer response reply output prediction completion generated generation"),
    "question": _words("question query prompt instruction input message user customer"),
}
RATERS = _words("rater annotator reviewer expert labeler labeller")
HUMANS = _words("human manual")
OF_PEOPLE = _words(
    "human humans rater annotator annotation expert reviewer manual gold golden truth true "
    "expected sme user my labeler labeller"
)
OF_MODELS = _words(
    "gpt chatgpt llm claude gemini llama qwen mistral mixtral deepseek gemma sonnet opus haiku "
    "prometheus phi grok o1 o3 o4 openai anthropic"
)
OF_MACHINES = (*OF_MODELS, *_words("auto automatic automated ai machine"))
_MACHINE_RATER = re.compile(
    rf"(^|_)({'|'.join(OF_MACHINES)})(_\d+|_[a-z])*_(rater|annotat|reviewer|labell?er|votes?(_|$))"
)
JUDGE_NOUNS = _words("judge grader evaluator")
OF_JUDGES = (
    *OF_MODELS,
    *JUDGE_NOUNS,
    *_words("auto ai model pred predicted prediction ragas geval eval"),
)
OF_LABELS = _words("label labels vote votes winner preference preferred choice")
OF_SCORES = _words(
    "score scores verdict judgment judgement grade rating ratings decision pass passed passing mark"
)
OF_CRITERIA = _words(
    "correct accura faithful relevan coheren fluen consisten helpful complete clarity concise "
    "ground precision recall similarity safety harmless quality overall factual tone style "
    "hallucinat toxic empath compliance adherence coverage actionab naturalness readab creativ "
    "composite sensitivity f1 em exact bleu rouge meteor bertscore acceptab useful polite "
    "professional"
)
OF_VALUES = (*OF_SCORES, *OF_LABELS, *OF_CRITERIA, "value", "stringvalue", "result")
"""The keys that may hold the verdict, in an entry of a list."""
OF_FAULTS = _words(
    "hallucinat toxic harmful harm unsafe wrong incorrect fail failed violat bias bad malicious "
    "criminal misogyn stereotyp controvers violen harass hate sexual nsfw profan offensive abus "
    "jailbr injection leak pii misuse flagged refus contradict fabricat unsupported sycophan "
    "decept spam friction mistake defect distance perplexity"
)
DIRECTION = re.compile(
    r"(?:^|_)(?:desirable_?)?direction$|(?:higher|greater|(?P<lower>lower))_?is_?better$"
)
"""The end of the name of a column that says which way a score is better."""
OF_OUTCOMES = _words("success status result outcome valid ok")
"""Verdicts, or only whether a call went through."""
OF_AVERAGES = _words("mean avg average median majority total sum")
OF_RULINGS = _words("final consensus adjudicated resolved")
OF_COMPARISONS = _words("agree agrees agreement disagree match matches diff delta gap same")
OF_ORDERS = _words("swap swapped flip flipped reversed order position shuffled")
OF_FAILURES = _words("error errors exception exceptions")
OF_DETAILS = _words("message messages msg text detail details info reason")
"""After error or status, these leave a name's meaning as it is."""
OF_CALLS = _words(
    "api call request http parse parsed parsing parser parseable unparsed unparseable scoring "
    "grading evaluation fallback defaulted timeout timed errored"
)
FLAGS_OF_FAILURE = _words(
    "failed failure invalid malformed unparsed unparseable fallback defaulted timeout timed errored"
)
FLAGS_OF_SUCCESS = _words("ok valid success successful succeeded parsed parseable")
WITHDRAWN = _words("discarded draft cancelled canceled skipped")
"""Of a vote that was not handed in."""
BOOKKEEPING = _words(
    "confidence latency duration tokens cost threshold timestamp temperature seed labeled labelled "
    "annotated reviewed verified judged graded scored rated evaluated skipped cached parsed "
    "retries std stdev variance probability prob logprob difficulty num n unnamed elapsed needs"
)
BOOKKEEPING_ENDINGS = (
    *ID_ENDINGS,
    *OF_FAILURES,
    *OF_ORDERS,
    *_words(
        "time ms s sec secs seconds date at by count length len words chars level version turn "
        "name model type source split fold rank k year page weight size done flag round step age "
        "direction"
    ),
)

_SIDES = ("", "model", "answer", "response", "output", "assistant", "system", "option")
PAIR_WORDS = {
    **{f"{kind}a": "first" for kind in _SIDES},
    **{f"{kind}b": "second" for kind in _SIDES},
    **{f"{kind}1": "first" for kind in _SIDES[1:]},
    **{f"{kind}2": "second" for kind in _SIDES[1:]},
    **dict.fromkeys(_words("first left a>b a>>b b<a awins aisbetter"), "first"),
    **dict.fromkeys(_words("second right b>a b>>a a<b bwins bisbetter"), "second"),
    **dict.fromkeys(_words("tie draw equal same tiebothbad bothbad bothgood a=b"), "tie"),
}
PASS_WORDS = {
    **dict.fromkeys(_words("correct pass passed right good acceptable accept 👍 ✅ ✓"), "correct"),
    **dict.fromkeys(
        _words("incorrect fail failed wrong bad unacceptable reject 👎 ❌ ✗"), "incorrect"
    ),
}
YES_WORDS = {
    **dict.fromkeys(_words("true yes y 1"), "correct"),
    **dict.fromkeys(_words("false no n 0"), "incorrect"),
}
"""These answer the column's own question, which may ask for a fault."""
PROGRAMS_MISSING = _words(r"NA NULL \N nan NaN <NA>")
"""What R, databases and pandas write for an empty cell."""
MISSING = (*PROGRAMS_MISSING, *_words("None null N/A n/a #N/A {} character(0)"))
NO_VERDICT = (
    *map(str.casefold, MISSING),
    *_words("- -- ? . .. error parse_error api_error unparsed invalid skipped"),
)
SUMMARY_ROW = re.compile(r"(?i)\W*(average|avg|mean|total|overall|summary)(\W?(scores?|mean))?\W*")
FAILED_STATUSES = (
    r"^ *[45]\d\d\b",
    *_words("error fail exception time.?out timed.out limit invalid unpars refus filter fallback"),
)
FAILED_CALLS = (
    r"^\W*error( code)?\s*([]>:]|$)",
    r"^\W*exception\b",
    r"^\W*(api|judge|llm|json|parse|parsing|evaluation|grading|connection|request|server)"
    r"( call)?[ _](error|failed)",
    r"^\W*error (during|while|calling|parsing|evaluating|occurred)",
    r"^\W*error in (the )?(api|judge|llm|evaluation|grading|parsing)",
    r"^\W*(failed to|could not|unable to) (parse|evaluate)",
    r"^\W*(rate[ _]limit|(request )?timed out|timeout\W*$|invalid json|too many requests)",
    r"^\W*(\w+\.)*(ratelimit|api\w*|timeout|connection|jsondecode|badrequest|internalserver"
    r"|authentication|http\w*|outputparser)(error|exception)",
)
"""How a script's own message starts, where it stands in place of a judge's reply."""


_STEMS = tuple(stem for stem in (*OF_CRITERIA, *OF_FAULTS) if len(stem) > 3)
_KNOWN = {
    *chain(OF_REASONS, OF_PEOPLE, OF_JUDGES, OF_LABELS, OF_SCORES, BOOKKEEPING, *OF_TEXTS.values()),
    *chain(OF_FAILURES, OF_DETAILS, OF_CALLS, FLAGS_OF_FAILURE, FLAGS_OF_SUCCESS),
    *("is", "has", "used", "id", "actual", "time", "count", "status", "code", "type"),
}


@lru_cache(maxsize=4096)
def parts_of(name: str) -> tuple[str, ...]:
    """A header's letter case is lost in reading, so humanScore is split by the words in it."""
    parts: list[str] = []
    for part in re.findall(r"[^\W\d_]+|\d+", name.casefold()):
        cuts = ((part[:n], part[n:]) for n in range(2, min(len(part) - 1, 12)))
        known = ((a, b) for a, b in cuts if a in _KNOWN and (b in _KNOWN or b.startswith(_STEMS)))
        parts += [part] if part in _KNOWN else next(known, [part])
    return tuple(parts)


def mentions(name: str, signs: tuple[str, ...]) -> bool:
    """By whole words, since groundedness is no ground truth. Only stems may go on: accura(cy)."""
    parts = {*parts_of(name), *re.findall(r"[^\W_]+", name.casefold())}
    stems = tuple(sign for sign in signs if sign in _STEMS)
    return any(p in signs or p.removesuffix("s") in signs or p.startswith(stems) for p in parts)


def is_called(name: str, usual: tuple[str, ...]) -> str:
    """Which of the usual names it is, if any: WorkerId is worker_id."""
    joined = re.sub(r"[\s_-]", "", name.casefold())
    return next((each for each in usual if each.replace("_", "") == joined), "")


def names_a_machine_rater(name: str) -> bool:
    """Such as autorater or gpt4_annotation. But rater_gpt4 may be a person, who rates a model."""
    return bool(_MACHINE_RATER.search("_".join(parts_of(name))))


def names_a_model(name: str, as_judge: bool) -> bool:
    """Of one who graded, and so no person. `as_judge` says that the file calls it a judge."""
    if mentions(name, OF_MODELS) or names_a_machine_rater(name):
        return True
    if name.casefold() in (*OF_MACHINES, "eval", "model", "code") and name != "Ai":  # A given name.
        return True
    return as_judge and not name.isdigit() and not mentions(name, (*OF_PEOPLE, "author", "worker"))


def is_a_reply(name: str) -> bool:
    """Of a column: what a grader said, as under reasoning or judge_output."""
    is_raw = "".join(parts_of(name)[-1:]) in (*OF_TEXTS["answer"], "raw")
    return name == "reply" or mentions(name, OF_REASONS) or (is_raw and mentions(name, JUDGE_NOUNS))


def is_a_status(name: str) -> bool:
    return name.casefold().endswith(("status", "state"))


def stems_of(name: str) -> str:
    """The same for an adjective and its noun, such as relevant and relevance."""
    return "_".join(next(filter(part.startswith, _STEMS), part) for part in name.split("_"))


def is_verdict_word(text: str) -> bool:
    word = text.casefold()
    return word in PASS_WORDS or word in YES_WORDS or pair_word(word) is not None


def pair_word(word: str) -> str | None:
    return "tie" if word == "[[c]]" else PAIR_WORDS.get(re.sub(r"[^a-z\d<>=]", "", word))
