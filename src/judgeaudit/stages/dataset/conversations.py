"""A whole chat in one `messages` column, split into the question and the answer."""

from itertools import takewhile
from typing import Any

from judgeaudit.stages.dataset.chats import as_json, transcript, written_out
from judgeaudit.tables.nested import nested
from judgeaudit.tables.user_table import Table

Chat = list[dict[str, Any]]
_SPEAKER, _SAID = ("role", "from", "speaker", "type"), ("content", "value", "text", "parts")
_ROLES = {"human": "user"} | dict.fromkeys(("gpt", "ai", "bot", "model"), "assistant")


def role_of(speaker: Any) -> str:
    role = str(speaker).casefold()
    return _ROLES.get(role, role)


def conversation_in(cell: str) -> Chat:
    """In OpenAI's form, from that or from ShareGPT's, Gemini's or LangChain's. Else empty."""
    chat = []
    for message in nested(cell) or []:
        keys = message if isinstance(message, dict) else {}
        speaker, said = (next((k for k in known if k in keys), "") for known in (_SPEAKER, _SAID))
        if not speaker:
            return []
        rest = {key: value for key, value in message.items() if key not in (speaker, said)}
        chat.append({"role": role_of(message[speaker]), "content": message.get(said), **rest})
    return chat if any(m["role"] in ("user", "assistant") for m in chat) else []


def split_chats(table: Table) -> Table:
    """The answer starts at the last assistant message, or where an item's chats part ways."""
    if "messages" not in table or "first_answer" in table:
        return table
    if "answer" in table:
        renamed = {} if "question" in table else {"messages": "question"}
        return Table(table.cells.rename(columns=renamed), table.shown)
    chats = list(map(conversation_in, table.text("messages")))
    ids = table.names("item").tolist()
    shared: dict[str, Chat] = {}
    for row, item, chat in zip(table.cells.index, ids, chats, strict=True):
        replies = [place for place, message in enumerate(chat) if message["role"] == "assistant"]
        if not replies:
            problem = "has no assistant message" if chat else "is no list of messages with roles"
            raise table.error(row, f"messages {problem}, so there is no answer to judge.")
        before = chat[: replies[-1]]
        alike = takewhile(lambda two: two[0] == two[1], zip(shared.get(item, before), before))  # noqa: B905
        shared[item] = [message for message, _ in alike]
    questions, answers = [], []
    for item, chat, given in zip(ids, chats, table.text("question"), strict=True):
        opening = [] if "question" in table else shared[item]
        asked = opening or [message for message in chat if message["role"] == "user"][:1]
        plain = len(asked) == 1 and asked[0]["role"] == "user"
        questions.append(given or (written_out(asked[0])["content"] if plain else as_json(asked)))
        rest = list(map(written_out, chat[len(opening) :]))
        answers.append(transcript(rest) if rest[1:] else rest[0]["content"])
    cells = table.cells.drop(columns="messages").assign(question=questions, answer=answers)
    return Table(cells, table.shown)
