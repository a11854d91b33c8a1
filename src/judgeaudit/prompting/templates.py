"""Prompts are sandboxed Jinja templates. What they are filled with is never itself rendered."""

import re
from collections.abc import MutableMapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.paths import PROMPTS
from judgeaudit.study.load import Study
from judgeaudit.tables.formats import open_text
from judgeaudit.tables.records import Messages, Variables


class _Environment(ImmutableSandboxedEnvironment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # The default is a ChainMap, and copying that took a third of each rendering.
        return {**self.globals, **(d or {})}


_ENVIRONMENT = _Environment(
    loader=jinja2.FileSystemLoader(PROMPTS),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


_compiled = lru_cache(256)(_ENVIRONMENT.from_string)


class Prompt:
    def __init__(self, name: str, source: str, system_prompt: str | None = None) -> None:
        self.name = name
        self._opening = [{"role": "system", "content": system_prompt}] if system_prompt else []
        try:
            self._template = _compiled(source)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"The prompt {name}, line {error.lineno}: {error.message}") from error

    @classmethod
    def load(cls, study: Study, name: str, system_prompt: str | None = None) -> "Prompt":
        with open_text(study.prompt_file(name), name) as stream:
            return cls(name, stream.read(), system_prompt)

    def render(self, variables: Variables) -> str:
        try:
            return self._template.render(variables).strip()
        except Exception as error:
            unknown = re.fullmatch(r"'(\w+)' is undefined", str(error))
            hint = suggest(unknown[1], variables) if unknown else ""
            problem = f"The prompt {self.name} cannot be filled in: {error}."
            raise InputError(f"{problem} {hint}") from error

    def messages(self, variables: Variables) -> Messages:
        return [*self._opening, {"role": "user", "content": self.render(variables)}]
