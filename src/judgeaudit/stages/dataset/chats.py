"""Chats and agents' traces in a cell, as text that a judge can be shown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from judgeaudit.tables.nested import nested, opened
from judgeaudit.tables.records import Messages
from judgeaudit.tables.user_table import Table

_TEXT_PARTS = (None, "text", "input_text", "output_text")
_OF_THE_TRACE = re.compile(
    r"tool|function|call|result|output|observation|action|argument|refusal|error|reasoning|thinking"
    r"|^parts$|^name$",
    re.IGNORECASE,
)
"""A message's other keys that say what happened, and are not its bookkeeping."""
_MEDIA = (
    r"(?:input_|output_)?(?:images?|audio|video)(?:_url)?|(?:input_)?file|inline_?data|file_?data"
)
_SHOWN = ("question", "answer", "context", "reference")
_TOOL_ROLES = ("tool", "function", "ipython", "observation")


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _messages(cell: str) -> list[dict[str, Any]]:
    """Any other list is shown as it stands, which loses nothing."""
    messages = nested(cell) or []
    whole = all(isinstance(m, dict) and {"role", "content"} <= m.keys() for m in messages)
    return messages if whole else []


def chat_of(cell: str) -> Messages:
    """The messages in a cell; none if it is plain text."""
    return list(map(written_out, _messages(cell)))


def written_out(message: dict[str, Any]) -> dict[str, str]:
    more = {str(k): v for k, v in message.items() if v and _OF_THE_TRACE.search(str(k))}
    lines = [
        f"[{key}: {v if isinstance(v, str) else as_json(v)}]" for key, v in sorted(more.items())
    ]
    content = "\n".join(filter(None, [_content(message["content"]), *lines]))
    return {"role": str(message["role"]), "content": content}


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_content, content))
    if isinstance(content, dict):
        is_text = "text" in content and content.get("type") in _TEXT_PARTS
        return str(content["text"]) if is_text else as_json(content)
    return "" if content is None else str(content)


def transcript(chat: Messages) -> str:
    return "\n\n".join(f"{message['role']}: {message['content']}" for message in chat)


def as_sent(message: dict[str, str]) -> dict[str, str]:
    """A server refuses a tool's turn that is only text."""
    return message | {"role": "user"} if message["role"] in _TOOL_ROLES else message


def question_and_answer(cell: str, question: str) -> tuple[str, str]:
    """Of an answer that may be a whole conversation, whose user turns are then the question."""
    messages = _messages(cell)
    if not messages:
        return question, cell
    chat, by_tool = list(map(written_out, messages)), list(map(_is_tool_result, messages))
    asked = [
        m for m, tool in zip(chat, by_tool, strict=True) if m["role"] != "assistant" and not tool
    ]
    replies = [message["content"] for message in chat if message["role"] == "assistant"]
    question = question or (
        asked[0]["content"] if len(asked) == 1 else as_json(asked) if asked else ""
    )
    shown = transcript(chat_of(question)) or question
    opening = next((message for message in asked if message["role"] == "user"), None)
    unseen = [m for m in asked if m is not opening and m["content"].strip() not in shown]
    if any(by_tool) or unseen or not replies:
        return question, transcript(chat)
    numbered = [f"Turn {number}: {reply}" for number, reply in enumerate(replies, 1)]
    return question, "\n\n".join(numbered if len(replies) > 1 else replies)


def _is_tool_result(message: dict[str, Any]) -> bool:
    parts = message["content"] if isinstance(message["content"], list) else []
    as_a_part = any(isinstance(part, dict) and part.get("type") == "tool_result" for part in parts)
    return as_a_part or message["role"] in _TOOL_ROLES


def refuse_media(table: Table) -> None:
    """A model is sent only text, and would judge without the rest."""
    shown = _SHOWN if "question" in table and "answer" in table else (*_SHOWN, "messages")
    for column in map(str, table.cells):
        if column.partition(":")[0].removeprefix("first_").removeprefix("second_") in shown:
            cells = table.cells[column]
            for row, cell in cells[cells.str.contains(f"(?i){_MEDIA}|document")].items():
                for kind in _media(opened(cell)):
                    raise table.error(
                        row,
                        f"{column} holds {kind!r}, and a model can be shown only text. Put a "
                        "description in its place, or remove the row.",
                    )


def _media(value: Any, in_a_message: bool = False) -> Iterator[str]:
    """Among a message's keys and its parts. A tool's arguments are only data."""
    if isinstance(value, list):
        yield from (kind for entry in value for kind in _media(entry, in_a_message))
    elif isinstance(value, dict):
        kind, source = str(value.get("type")), value.get("source")
        is_binary = isinstance(source, dict) and source.get("type") != "text"
        # Outside a message, a "file" or a "document" is usually a retrieved passage.
        is_part = in_a_message or is_binary or (kind != "file" and kind in value) or "_" in kind
        is_pdf = kind == "document" and (is_binary or (in_a_message and kind in value))
        if is_pdf or (is_part and re.fullmatch(_MEDIA, kind)):
            yield kind
        if in_a_message or "role" in value:
            yield from (k for k, v in value.items() if v and re.fullmatch(_MEDIA, str(k), re.I))
        for key in ("content", "parts", "messages"):
            yield from _media(value.get(key), in_a_message or "role" in value)
