"""Items' ids, where each of a tool's runs numbers its questions by itself."""

from collections import Counter
from collections.abc import Mapping

from judgeaudit.core.hashing import hash_value
from judgeaudit.stages.dataset.chats import chat_of
from judgeaudit.tables.formats import as_text

Place = tuple[str, str]
"""A file, and an id in it."""


def item_ids(questions: Mapping[Place, object], notes: list[str]) -> dict[Place, str]:
    """The files' own, unless they give one id to different questions, as after a shuffle."""
    own = {place: place[1] for place in questions}
    if len({*own.values()}) == len(own):  # No two files share an id.
        return own
    # A chat's messages can have ids of their own, which differ from run to run.
    texts = {place: as_text(question) for place, question in questions.items()}
    hashes = {
        place: hash_value(chat_of(text) or text.split())[:10] for place, text in texts.items()
    }
    first: dict[str, Place] = {}
    clash = next((p for p in hashes if hashes[first.setdefault(p[1], p)] != hashes[p]), None)
    if clash is None:
        return own
    notes.append(
        f"{first[clash[1]][0]} and {clash[0]} give the id {clash[1]} to different questions, so "
        "items are matched by their questions, and have new ids."
    )
    ids, uses = {}, Counter[tuple[str, str]]()
    for place, hashed in hashes.items():
        uses[place[0], hashed] += 1
        ids[place] = hashed + f"-{uses[place[0], hashed]}" * (uses[place[0], hashed] > 1)
    return ids
