"""Prompts are sandboxed Jinja templates. What they are filled with is never itself rendered."""

import re
from collections.abc import MutableMapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.paths import PROMPTS
from judgeaudit.prompting.column_uses import typed_uses
from judgeaudit.prompting.variables import column_texts
from judgeaudit.study.load import Study
from judgeaudit.tables.cell_types import parsed
from judgeaudit.tables.formats import EncodingError, open_text
from judgeaudit.tables.records import Corpus, Messages, Variables

_BUNDLED = jinja2.FileSystemLoader(PROMPTS)
# Not LaTeX's \boxed{answer}.
_SINGLE = re.compile(r"(?<![\w{])\{ ?(\w+) ?\}(?!\})")
_ANY = re.compile(r"(?<![\w{])\{\{? ?(\w+) ?\}\}?")


class _Environment(ImmutableSandboxedEnvironment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # The default is a ChainMap, and copying that took a third of each rendering.
        return {**self.globals, **(d or {})}


@lru_cache(256)
def _compiled(source: str, included: tuple[tuple[str, str], ...]) -> jinja2.Template:
    environment = _Environment(
        loader=jinja2.ChoiceLoader([jinja2.DictLoader(dict(included)), _BUNDLED]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["parsed"] = parsed
    return environment.from_string(source)


def _read(path: Path, shown: str) -> str:
    try:
        with open_text(path, shown) as stream:
            return stream.read()
    except EncodingError as error:  # Only a table has a key for its encoding.
        raise InputError(f"The prompt {shown} is not UTF-8 text. Save it as UTF-8.") from error


class Prompt:
    def __init__(
        self, name: str, source: str, system_prompt: str | None = None, /, **included: str
    ) -> None:
        self.name, self._system = name, system_prompt or ""
        self._sources = source, *included.values()
        self._opening = [{"role": "system", "content": system_prompt}] if system_prompt else []
        try:
            self._template = _compiled(source, tuple(included.items()))
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"The prompt {name}, line {error.lineno}: {error.message}") from error

    @classmethod
    def load(cls, study: Study, name: str, system_prompt: str | None = None) -> "Prompt":
        included = {n: _read(study.file(p), p) for n, p in study.included_files(name).items()}
        return cls(name, _read(study.prompt_file(name), name), system_prompt, **included)

    def render(self, variables: Variables) -> str:
        try:
            return self._template.render(variables).strip()
        except jinja2.TemplateNotFound as error:
            raise InputError(
                f"The prompt {self.name} includes {error.name!r}, which is not beside it. Write "
                "its name in quotation marks, relative to the prompt."
            ) from error
        except Exception as error:
            unknown = re.fullmatch(r"'(\w+)' is undefined", str(error))
            hint = suggest(unknown[1], variables) if unknown else ""
            problem = f"The prompt {self.name} cannot be filled in: {error}."
            raise InputError(f"{problem} {hint}") from error

    def messages(self, variables: Variables) -> Messages:
        return [*self._opening, {"role": "user", "content": self.render(variables)}]

    def shows(self, variables: Variables, name: str) -> bool:
        """Whether its text depends on that variable."""
        own = self.render(variables)
        try:
            return self.render(variables | {name: "\0"}) != own
        except InputError:  # It does something with the value that needs the real one.
            return True

    def check_columns(self, corpus: Corpus) -> None:
        """Refuse a loop over the characters of a list, or a "false" that would count as true."""
        for name, use in typed_uses(*self._sources):
            for item, cell in column_texts(name, corpus):
                if use.misreads(cell):
                    raise InputError(
                        f"The prompt {self.name} takes {name} for {use.taken_for}, but a column is "
                        f"text, such as {cell[:60]!r} for item {item!r}. Write ({name} | parsed) "
                        "there."
                    )

    def check(self, variables: Variables, *needed: str) -> None:
        """Refuse a placeholder that nothing fills in, and a prompt that leaves out `needed`."""
        unfilled = [(m, "system_prompt is plain text, so ") for m in _ANY.finditer(self._system)]
        unfilled += [(m, "") for source in self._sources for m in _SINGLE.finditer(source)]
        for found, why in unfilled:
            if (name := found[1]) in variables and not self.shows(variables, name):
                raise InputError(
                    f"The prompt {self.name}: {why}{found[0]} would be sent as it stands. Write "
                    f"{{{{ {name} }}}}, in double braces, in the prompt's file."
                )
        for name in (name for name in needed if not self.shows(variables, name)):
            raise InputError(
                f"The prompt {self.name} does not show the model {name!r}, so different trials "
                f"would become the same request. Put {{{{ {name} }}}}, in double braces, in it."
            )
