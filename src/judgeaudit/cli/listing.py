"""judgeaudit list"""

from collections.abc import Callable, Iterator
from typing import Annotated

import typer
from rich.table import Table

from judgeaudit.cli.display import out, say
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.tasks import TASKS
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import bundled_prompts, bundled_studies, load_study
from judgeaudit.study.probes import built_in_probes
from judgeaudit.study.suites import suite_of


def _studies() -> Iterator[tuple[str, ...]]:
    for name in bundled_studies():
        if suite := suite_of(name):
            yield name, "suite", suite.config.title
        else:
            config = load_study(name).config
            yield name, config.task.name, config.title


def _metrics() -> Iterator[tuple[str, ...]]:
    from judgeaudit.metrics.definitions import built_in_metrics

    tasks = [
        {"task": t.name, "pooled_scores": t.is_pass_fail}
        | {"scale": [1, 5] if t.is_numeric else None, "classes": ["a", "b"] * t.is_nominal}
        for t in TASKS.values()
    ]
    judges = {"any": {"kind": "recorded", "path": "any", "price": {"call": 1}}}
    cascade = {"cascade": {"kind": "cascade", "members": ["any"], "target_accuracy": 0.9}}
    samplings = ("by_verdict", "random")
    studies = [{"judges": judges, "label_sampling": s, **task} for task in tasks for s in samplings]
    studies.append(
        {"task": "correctness", "judges": judges | cascade, "labels": "any", "holdout": 0.4}
    )
    configs = [StudyConfig.model_validate({"answers": "", **study}) for study in studies]
    for name, metric in {k: v for c in configs for k, v in built_in_metrics(c).items()}.items():
        yield name, metric.better, metric.definition + " On request." * metric.on_request


LISTS: dict[str, Callable[[], Iterator[tuple[str, ...]]]] = {
    "studies": _studies,
    "probes": lambda: iter(built_in_probes().items()),
    "metrics": _metrics,
    "prompts": lambda: ((name,) for name in bundled_prompts()),
}


def list_things(
    what: Annotated[str, typer.Argument(help=f"One of {', '.join(LISTS)}. By default all.")] = "",
) -> None:
    """List the bundled studies, probes, metrics and prompts."""
    if what and what not in LISTS:
        raise InputError(f"There is no list of {what!r}. {suggest(what, LISTS)}")
    for name in [what] if what else LISTS:
        say(name.capitalize(), "bold")
        table = Table(box=None, show_header=False)
        table.add_column(no_wrap=True)
        for row in LISTS[name]():
            table.add_row(*row)
        out.print(table)
        say()
