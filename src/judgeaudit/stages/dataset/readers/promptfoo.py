"""promptfoo's results, as JSON or JSON Lines.

Each assertion is a judge, and a provider with a prompt is a system. A row's own `success` and
`score` mix all its assertions, and a person's override replaces them, so they are never read.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat

from judgeaudit.core.credentials import without_credentials
from judgeaudit.core.errors import count, listed
from judgeaudit.core.hashing import hash_value
from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source, origin
from judgeaudit.stages.dataset.readers.graders import split_by_grader
from judgeaudit.stages.dataset.readers.item_ids import Place, item_ids
from judgeaudit.tables.formats import as_text, json_objects
from judgeaudit.tables.paths import search

KNOWN_BY = (
    "results.results[0].prompt || results[0].promptIdx != `null` || promptIdx != `null`"
    " || evalId && results.stats"
)
_MODEL_GRADED = re.compile(
    r"rubric|model-graded|g-eval|factuality|relevance|context-|select-best|moderation|classifier"
    r"|^pi$|^promptfoo:"
)
# promptfoo saves a grader's failure as a failed assertion. Older versions say so only in words.
_UNREADABLE = re.compile(
    r"Could not (extract|parse)|[\w-]+ produced malformed|Error parsing|Failed to parse"
    r"|Invalid (response|output|category|select-best|similarity)|Model grader produced"
    r"|Factuality checker output did not|LLM-proposed evaluation|G-Eval result has invalid"
    r"|Grader (response contained neither|returned no|output does not quote)|LLM does not propose"
)
_CHECKS = "plain checks"
_NO_SETTINGS = ("apiKey", "apiKeyEnvar", "headers", "basePath")
_NO_REASON = "Grading passed"
_FAILED = re.compile(
    r"No output$|API (call |response )?error|Error (running|calling)|Custom function threw"
    r"|(Python|Ruby) code execution failed|(Moderation API|Webhook) error|Request timed out"
    r"|Rate limit|No embedding( found|$)|Embedding not found|Unknown error fetching"
    r"|Could not perform remote grading|Unsupported metric|Provider \S+ only supports"
)


def read(sources: list[Source], verdict: str = "pass") -> Dataset:
    """`verdict` is the field of an assertion's result that is read: pass or score."""
    if verdict not in ("pass", "score"):
        raise ValueError(f"verdict is {verdict!r}, and can be pass or score")
    dataset, items, failed = Dataset(scale=(0, 1) if verdict == "score" else None), {}, 0
    results = [found for source in sources for found in _results(source, dataset.notes)]
    if not results:
        raise ValueError("it finds no results")
    several_prompts = len({_prompt_of(result) for result, _ in results}) > 1
    weightless: dict[str, None] = {}
    # A result's own variables can hold more than its test's, such as a session's id.
    tests = {_place(r, where): _question(r | {"vars": None}) for r, where in results}
    ids = item_ids(tests, dataset.notes)
    for result, where in results:
        item, question = ids[_place(result, where)], _question(result)
        items[item] = {"item": item, "question": question, "group": _test_of(result)}
        system = _provider_of(result) + f" ({_prompt_of(result)})" * several_prompts
        about = {"item": item, "system": system + f" in {where['source']}" * bool(sources[1:])}
        about |= where
        response, grading = result.get("response") or {}, result.get("gradingResult")
        dataset.answers.append(about | {"answer": response.get("output")})
        components = _components(grading, _asserted(result)) if grading else []
        # A person, or select-best, can grade a result that has no output.
        if not grading or (response.get("error") and not response.get("output")):
            people = [c for c in components if c["assertion"]["type"] == "human"]
            components, failed = _not_run(result) + people, failed + bool(result.get("error"))
        # A result hides keys in its copy of an assertion, and one that failed has only the test's.
        stated = {name: component["assertion"] for name, component in _named(_not_run(result))}
        for name, component in _named(components):
            if component["assertion"]["type"] == "human":
                dataset.labels.append(about | {"verdict": component["pass"]})
                continue
            graded = about | _grader_of(component["assertion"] | stated.get(name, {}), result)
            if verdict == "pass" and component["assertion"].get("weight") == 0:
                weightless[name] = None
                component = component | {"pass": None}
            dataset.verdicts.setdefault(name, []).append(graded | _outcome(component, verdict))
    dataset.items = list(items.values())
    dataset.notes += _passes_by_default(dataset.verdicts)
    split_by_grader(dataset)
    dataset.checks = {
        name for name, rows in dataset.verdicts.items() if all(r["grader"] == _CHECKS for r in rows)
    }
    if failed:
        dataset.notes.append(
            f"promptfoo got no output for {count(failed, 'result')}. Their answers are empty, and "
            "their recorded verdicts are missing, not fails."
        )
    if weightless:
        dataset.notes.append(
            "promptfoo saves a pass for an assertion of weight 0 whatever it found, so the "
            f"verdicts of {listed(weightless)} are unparsed. To read the scores, set task: rating "
            "and scale: [0, 1], and give the dataset options: {verdict: score}."
        )
    return dataset


def _passes_by_default(verdicts: dict[str, list[Row]]) -> Iterator[str]:
    for name, rows in verdicts.items():
        if bare := sum("verdict" in row and row["reply"] == _NO_REASON for row in rows):
            yield (
                f"Warning: the grader of {name} gave no reason for {count(bare, 'verdict')}. Some "
                "versions of promptfoo save such a pass where a reply has no pass field, whatever "
                "else it says, so check that the grader's prompt asks for that field."
            )


def _results(source: Source, notes: list[str]) -> Iterator[tuple[Row, Row]]:
    for line, entry in json_objects(source.path, source.name):
        held = entry.get("results")
        held = held["results"] if isinstance(held, dict) else held
        for row, result in [(line, entry)] if held is None else enumerate(held, 1):
            yield result, origin(source, row)
        if held:
            notes += _unfinished(entry, held, source)


def _unfinished(saved: Row, results: list[Row], source: Source) -> Iterator[str]:
    """A test that lists several values runs once for each, so more can be missing than this."""
    tests, repeats = search("config.tests", saved), search("runtimeOptions.repeat", saved) or 1
    planned = len(tests) * repeats if isinstance(tests, list) else 0
    held = len({result.get("testIdx", -row) for row, result in enumerate(results, 1)})
    if held < planned:
        yield (
            f"Warning: {source.name} holds results for {held:,} of the {count(planned, 'test')} "
            "that its config asks for, and no figure counts the rest, not even coverage. Unless "
            "a filter left them out, resume the eval in promptfoo, and save it again."
        )


def _variables(result: Row) -> Row:
    return result.get("vars") or (result.get("testCase") or {}).get("vars") or {}


def _test_of(result: Row) -> str:
    """The same for each of a test's repeats."""
    description = (result.get("testCase") or {}).get("description")
    return hash_value([as_text(_variables(result)), description])[:10]


def _place(result: Row, where: Row) -> Place:
    return where["source"], as_text(result["testIdx"]) if "testIdx" in result else _test_of(result)


def _provider_of(result: Row) -> str:
    provider = result["provider"]
    name = provider.get("label") or provider["id"] if isinstance(provider, dict) else provider
    return without_credentials(str(name))


def _grader_of(assertion: Row, result: Row) -> Row:
    if not _MODEL_GRADED.search(assertion["type"]):
        return {"grader": _CHECKS}
    options = (result.get("testCase") or {}).get("options") or {}
    given = assertion.get("provider") or options.get("provider")
    if isinstance(given, dict):  # It can name one for text and another for embeddings.
        given = given.get("text") or given
    given = given if isinstance(given, dict) else {"id": given}
    config = {k: v for k, v in (given.get("config") or {}).items() if k not in _NO_SETTINGS}
    name = as_text(given.get("label") or given.get("id") or "the default grader")
    return {"grader": without_credentials(name), "settings": hash_value(config)[:6]}


def _prompt_of(result: Row) -> str:
    """promptIdx counts each pair of a provider and a prompt, so it cannot tell prompts apart."""
    prompt = result["prompt"]
    label = " ".join(str(prompt.get("label") or prompt.get("display") or "").split())
    return label if len(label) <= 40 else f"{label[:30]}… {hash_value(label)[:6]}"


def _question(result: Row) -> str:
    """The test's variables, since each system words them with its own prompt."""
    texts = {name: as_text(v) for name, v in _variables(result).items() if v not in (None, "")}
    if len(texts) == 1:
        return next(iter(texts.values()))
    lines = "\n".join(f"{name}: {text}" for name, text in sorted(texts.items()))
    return lines or (result.get("testCase") or {}).get("description") or ABSENT


def _asserted(result: Row) -> list[Row]:
    """In the order of their results, where those that compare answers come last."""
    asserted = (result.get("testCase") or {}).get("assert") or []
    each = [one for entry in asserted for one in entry.get("assert") or [entry] if "type" in one]
    return sorted(each, key=lambda one: one["type"] in ("select-best", "max-score"))


def _components(grading: Row, asserted: list[Row]) -> list[Row]:
    """A set's members are listed beside it. The first versions have one result and no list."""
    results = [c for c in grading.get("componentResults") or () if c and not _is_set(c)]
    # Some versions do not say which assertion it was whose grader failed.
    places = zip(results, chain(asserted, repeat(None)), strict=False)
    every = [c | {"assertion": c.get("assertion") or stated} for c, stated in places] or [grading]
    typed = [c for c in every if (c.get("assertion") or {}).get("type") and not _is_set(c)]
    overridden = str(grading.get("reason")).startswith("Manual result")
    if overridden and not any(c["assertion"]["type"] == "human" for c in typed):
        own = [c for c in typed if c is not grading]
        return [*own, grading | {"assertion": {"type": "human"}}]
    return typed


def _is_set(component: Row) -> bool:
    kind = (component.get("assertion") or {}).get("type")
    return kind == "assert-set" or (not kind and "componentResults" in component)


def _not_run(result: Row) -> list[Row]:
    failure = {"reason": result.get("error"), "not_run": True}
    return [failure | {"assertion": one} for one in _asserted(result)]


def _named(components: list[Row]) -> Iterator[tuple[str, Row]]:
    """By its metric, or else its type. A test's second of a name is `name 2`."""
    seen = Counter[str]()
    for component in components:
        name = str(component["assertion"].get("metric") or component["assertion"]["type"])
        seen[name] += 1
        yield name + f" {seen[name]}" * (seen[name] > 1), component


def _outcome(component: Row, field: str) -> Row:
    reason = as_text(component.get("reason"))
    # Under not-, a grader's failure may even be saved as a pass.
    scored = bool(component.get("score")) and not component["assertion"]["type"].startswith("not-")
    if _UNREADABLE.match(reason) and not scored:
        return {"status": Status.UNPARSED, "reply": reason}
    flagged = component.get("not_run") or (component.get("metadata") or {}).get("graderError")
    if flagged or (_FAILED.match(reason) and not scored):
        return {"status": Status.ERROR, "reply": reason}
    # A score that was no number is saved as null, and as a fail.
    if component.get(field) is None or component.get("score", 0) is None:
        return {"status": Status.UNPARSED, "reply": reason}
    return {"verdict": component[field], "reply": reason}
