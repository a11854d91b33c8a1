"""Why a judge's replies went unparsed or may be misread, and what would read them."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from judgeaudit.core.errors import ending
from judgeaudit.prompting.conclusion import Doubt
from judgeaudit.prompting.json_fields import objects
from judgeaudit.prompting.reading import Reader
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.prompting.spelling import folded, plain
from judgeaudit.prompting.turns import has_prompt
from judgeaudit.study.judges import Parser
from judgeaudit.study.yaml_text import as_setting

_TRIED_ON = 50
_USUAL_MARKERS = r"\[\[(.*?)\]\]|<ans>(.*?)</ans>"
_WORD = re.compile(r"(?!.*<.*>).{0,29}")
"""A tag is none, and A>B is one."""
_MOST_WORDS = 5
_ECHO_REPLIES, _ECHO_CHARACTERS = 10, 100
_LAST_WORD = re.compile(r"^(?:.*[.!?] )?([^\W\d][\w ]{0,30}?) ?[:=] *[^\s:]+[ .]*$", re.MULTILINE)


def advice(judge: str, replies: Mapping[str, Sequence[str]], reader: Reader, of: str) -> str:
    """`replies` are by the reason why they are unparsed, which is empty for the rest."""
    sizes = Counter({doubt: len(texts) for doubt, texts in replies.items() if doubt})
    reasons = "; ".join(f"{doubt} ({n:,})" for doubt, n in sizes.most_common(3))
    commonest = sizes.most_common(1)[0][0]
    texts, sound = replies[commonest][:_TRIED_ON], replies.get("", [])[:_TRIED_ON]
    example = texts[0] if commonest in (Doubt.EMPTY, Doubt.TURNS) else reader.spoken(texts[0])
    total = sum(map(len, replies.values()))
    return (
        f"{judge}: {sizes.total():,} of {total:,} {of} are unparsed. The reply {reasons}. "
        f"For example: {ending(example)!r}. "
        + _remedy(commonest, texts, sound, reader, f"judges.{judge}.parser")
    )


def echoes(judge: str, replies: Collection[str]) -> Iterator[str]:
    """A warning where the replies seem to start with a prompt that is read."""
    first = next(iter(replies), "")
    alike = all(reply[:_ECHO_CHARACTERS] == first[:_ECHO_CHARACTERS] for reply in replies)
    if alike and len(set(replies)) >= _ECHO_REPLIES and not has_prompt(first):
        yield (
            f"Warning: every reply of {judge} begins with the same text, {first[:60]!r} and "
            "more. If that is its prompt, an example in it can be read as the verdict. Keep only "
            "what the model wrote, as return_full_text=False does in transformers."
        )


def _remedy(
    doubt: str, texts: Sequence[str], sound: Sequence[str], reader: Reader, key: str
) -> str:
    if doubt == Doubt.EMPTY:
        return "No parser can read that. Raise max_tokens, if the judge sets it."
    own = reader.parser.model_dump(exclude_defaults=True)
    if doubt == Doubt.OTHER_SCALE:
        return "Name the study's scale in the prompt, or set scale to the one that the judge uses."
    taking_last = as_setting(own | {"take": "last"})
    if doubt == Doubt.TURNS:
        return (
            f"If the earlier ones are examples, set {key}: {taking_last}. "
            "If the model made up the later ones, take the first."
        )
    if doubt == Doubt.SEVERAL:
        return f"If the last always holds, set {key}: {taking_last} (or first)."
    words_kept = {"values": own["values"]} if "values" in own else {}
    found = [keys | words_kept for text in texts[:5] for keys in _candidates(text)]
    if sound and reader.parser.json_field is None:
        # It must go on reading the replies that are read now.
        usual = own.get("regex") or _USUAL_MARKERS
        found = [own | {"regex": f"{usual}|{k['regex']}"} for k in found if "regex" in k] + found
    candidates = list(dict.fromkeys(map(json.dumps, found)))[:20]
    readers = {c: Reader(reader.task, Parser(**json.loads(c))) for c in candidates}
    read = {c: sum(other(t).value is not None for t in texts) for c, other in readers.items()}
    lost = {c: any(readers[c](t).value != reader(t).value for t in sound) for c in read if read[c]}
    if lost:
        best = min(lost, key=lambda c: (lost[c], -read[c]))
        but = f" It reads {read[best]} of {len(texts)} such replies." * (read[best] < len(texts))
        but += " That does not read the judge's other replies." * lost[best]
        but += _if_true_fails(readers[best], texts)
        setting = f"{key}: {as_setting(json.loads(best))}"
        return f"It can be read with {setting}, which costs no calls.{but}"
    # Where only the word is unknown, the user must say what it means.
    for keys, other in [(own, reader), *((json.loads(c), r) for c, r in readers.items())]:
        words = _unknown_words(other, texts)
        # A verdict recurs. What differs in every reply is more likely the answer, quoted.
        if words and (other is reader or len(texts) < 3 or words.total() > 1.5 * len(words)):
            first, *rest = words.most_common(_MOST_WORDS)
            offered = [first[0], *(word for word, times in rest if times > 1)]
            values = keys.get("values", {}) | dict.fromkeys(offered, "VERDICT")
            setting = f"{key}: {as_setting(keys | {'values': values})}"
            what = "those are verdicts" if offered[1:] else "that is a verdict"
            return f"If {what}, set {setting}, with {reader.task.choices}."
    return f"If it gives a verdict, set {key}, with a regex or a json_field that finds it."


def _if_true_fails(reader: Reader, texts: Sequence[str]) -> str:
    """The field may be named hallucinated, and the setting would be pasted all the same."""
    read = (mention for value, _, _, mention in map(reader, texts) if value is not None)
    words = {folded(mention.word) for mention in read if mention}
    unnamed = words - {*map(folded, reader.parser.values)}
    if not reader.task.is_pass_fail or unnamed.isdisjoint(("true", "false")):
        return ""
    turned = as_setting({"true": "incorrect", "false": "correct"})
    return f" It takes true for correct. If true marks a fault, give it values: {turned}."


def _unknown_words(reader: Reader, texts: Sequence[str]) -> Counter[str]:
    mentions = (mention for _, _, why, mention in map(reader, texts) if why == Doubt.NO_VERDICT)
    return Counter(
        mention.word for mention in mentions if mention and _WORD.fullmatch(mention.word)
    )


def _candidates(reply: str) -> Iterator[dict[str, str]]:
    reply = without_reasoning(reply)
    for _, _, found, _ in objects(reply):
        fields = found.items() if isinstance(found, dict) else ()
        yield from ({"json_field": k} for k, value in fields if len(str(value)) < 30)
    text = plain(reply).strip()[-1000:]
    for label in reversed(_LAST_WORD.findall(text)):
        # The second leaves "Rating: [[4]]" to the usual markers.
        yield from ({"regex": rf"{label} ?[:=] *({word})"} for word in (r"\S+", r"[^\s[<]+"))
    for tag in re.findall(r"</(\w+)>", text):
        yield {"regex": rf"<{tag}>([^<]*)</{tag}>"}
    yield {"regex": r"^ *(\S+) *$"}
