"""What the Snakefile's rules ask about the studies, and how Snakemake runs one of their jobs."""

import contextlib
import json
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow
from snakemake.exceptions import WorkflowError
from snakemake.io import ancient, directory
from snakemake.ioflags import update

from judgeaudit.calls.stopping import INTERRUPTED
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.events import Event
from judgeaudit.fingerprints.dependencies import plugin_names
from judgeaudit.fingerprints.steps import RULES, Step
from judgeaudit.study.judges import LiveJudge
from judgeaudit.study.load import default_studies
from judgeaudit.study.models import Called, LocalModel
from judgeaudit.study.suites import load_studies
from judgeaudit.tables.escape import slug
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import ASKS, Run
from judgeaudit.workflow.launch import OFFLINE_VARIABLE, STUDIES_VARIABLE, ending_with_launcher
from judgeaudit.workflow.suites import gather
from judgeaudit.workflow.workspace import Workspace, stem

Wildcards = Any
_ANY_STUDY = Workspace("{study}")
_CLUSTER_THREADS = 8


def _any_step(rule: str) -> Step:
    return Step(rule, "{judge}" if RULES[rule].each else "")


def outputs(rule: str) -> list[str]:
    """Snakemake deletes them before the job, but for the results, which stay until replaced."""
    paths = _ANY_STUDY.outputs(_any_step(rule))
    named = {path: str(path) if path.suffix else directory(str(path)) for path in paths}
    return [update(name) if p.parent == _ANY_STUDY.results else name for p, name in named.items()]


def log_of(rule: str) -> str:
    name = stem(*_any_step(rule)) if rule in RULES else f"{rule}-{{shard}}"
    return f"{_ANY_STUDY.folder}/logs/{name}.log"


def asked_for(rule: str) -> str:
    """What says that one shard of a rule's calls is in the store."""
    return f"{_ANY_STUDY.folder}/asked/{rule}-{{shard}}"


class Studies:
    def __init__(self, workflow: Any) -> None:
        named = json.loads(os.environ.get(STUDIES_VARIABLE, "[]")) or workflow.config.get("studies")
        offline = bool(os.environ.get(OFFLINE_VARIABLE))
        try:
            studies, self._suites = load_studies(named or default_studies())
            self.runs = {name: Run(Graph(study), offline) for name, study in studies.items()}
        except JudgeauditError as error:
            print(error, file=sys.stderr)
            sys.exit(error.exit_status)
        self.names = "|".join(map(re.escape, self.runs))
        self._one_at_a_time = threading.Lock()
        self._shared_modules = len({s.folder for s in studies.values() if plugin_names(s)}) > 1
        self._workflow = workflow

    def targets(self) -> list[Path]:
        graphs = (run.graph for run in self.runs.values())
        return [path for g in graphs for step in g.steps for path in g.work.outputs(step)]

    def start_run(self) -> None:
        """From here on, Ctrl-C stops the spending."""
        for run in self.runs.values():
            run.start()

        def interrupt(*_: object) -> None:
            INTERRUPTED.set()
            raise KeyboardInterrupt

        with contextlib.suppress(ValueError):  # Only the main thread may.
            signal.signal(signal.SIGINT, interrupt)

    def end_run(self) -> None:
        for suite in self._suites:
            gather(suite)

    def _steps(self, rule: str, wildcards: Wildcards) -> tuple[Graph, list[Step]]:
        """A job's own step or, for a job that only asks, those whose calls it makes."""
        graph = self.runs[wildcards.study].graph
        if _only_asks(wildcards):
            return graph, [s for s in graph.steps if s.rule == rule and self._may_call(graph, s)]
        named = (step for step in graph.steps if step.rule == rule)
        return graph, [s for s in named if not s.judge or slug(s.judge) == wildcards.judge]

    def _may_call(self, graph: Graph, step: Step) -> bool:
        forced = any(rule.name == step.rule for rule in self._workflow.dag.forcerules)
        return bool(_models(graph, step)) and (forced or graph.is_stale(step))

    def inputs(self, rule: str) -> Callable[[Wildcards], list[str]]:
        def of_job(wildcards: Wildcards) -> list[str]:
            graph, steps = self._steps(rule, wildcards)
            work, paths, files = graph.work, list[Path | str](), list[Path]()
            for step in steps:
                paths += [p for name, by in graph.reads[step] for p in work.paths(name, by.judge)]
                paths += map(work.stamp, graph.upstream(step))
                files += graph.steps[step].files.values()
                # A job on a cluster is told to run, and need not hash what came before it.
                if self._workflow.is_main_process:
                    paths += self._schedule(graph, step, _only_asks(wildcards))
            # Stamps know a file's contents, so its date is ignored. A brace would be a wildcard.
            named = [ancient(str(file)) for file in dict.fromkeys(files) if "{" not in str(file)]
            return [*dict.fromkeys(map(str, paths)), *named]

        return of_job

    def _schedule(self, graph: Graph, step: Step, asking: bool) -> Sequence[Path | str]:
        """Have a step run if it is out of date. Returns what it waits for, and does not read."""
        if graph.is_stale(step):
            # Snakemake goes by dates and by what .snakemake/ remembers. That misses edits.
            self._workflow.dag.forcefiles.add(str(graph.work.stamp(step)))
        if not self._may_call(graph, step):
            return []
        if step.rule in ASKS and not asking:
            shards = range(graph.study.config.shards)
            return [asked_for(step.rule).format(study=graph.work.name, shard=n) for n in shards]
        # Nothing is paid for until every one of the user's files has been read.
        return [graph.work.stamp(other) for other in graph.steps if other.stage == "dataset"]

    def params(self, rule: str) -> dict[str, Callable[[Wildcards], object]]:
        def depends_on(wildcards: Wildcards) -> Any:
            graph, (step,) = self._steps(rule, wildcards)
            return graph.steps[step]

        return {"settings": lambda w: depends_on(w).settings, "code": lambda w: depends_on(w).code}

    def _called(self, rule: str, wildcards: Wildcards, kind: type = Called) -> list[Any]:
        graph, steps = self._steps(rule, wildcards)
        return [m for step in steps for m in _models(graph, step) if isinstance(m, kind)]

    def threads(self, rule: str) -> Callable[[Wildcards], int]:
        """A local model gets what OMP_NUM_THREADS says, or else the machine. --cores caps it."""
        stated = os.environ.get("OMP_NUM_THREADS", "")

        def of_job(wildcards: Wildcards) -> int:
            if not self._called(rule, wildcards, LocalModel):
                return 1
            if stated.isdecimal() and int(stated):
                return int(stated)
            on_cluster = self._workflow.non_local_exec or self._workflow.remote_exec
            return _CLUSTER_THREADS if on_cluster else os.cpu_count() or 1

        return of_job

    def keep_to(self, threads: int, rule: str, wildcards: Wildcards) -> None:
        """Left to itself, torch takes all of a machine's physical cores."""
        if threads < (os.cpu_count() or 1) and self._called(rule, wildcards, LocalModel):
            os.environ.setdefault("OMP_NUM_THREADS", str(threads))

    def resources(self, rule: str) -> dict[str, Callable[[Wildcards], int | None]]:
        """What a job that may make calls asks of a cluster: a day, and a GPU for a local model."""
        models = partial(self._called, rule)
        return {
            "runtime": lambda w: 24 * 60 if models(w) else 60,
            "mem_mb": lambda w: 32_000 if models(w, LocalModel) else 4_000,
            "gpu": lambda w: 1 if any(m.device != "cpu" for m in models(w, LocalModel)) else None,
        }

    def run(self, rule: str, wildcards: Wildcards, log: list[str]) -> None:
        graph, (step,) = self._steps(rule, wildcards)
        waits = step.stage == "fetch" or (rule not in ASKS and bool(_models(graph, step)))
        with self._job(graph, step.stage, waits, Path(log[0])):
            self.runs[wildcards.study].do(step)
        Event("finished", wildcards.study, rule).emit()

    def ask(self, rule: str, wildcards: Wildcards, log: list[str]) -> None:
        run = self.runs[wildcards.study]
        with self._job(run.graph, RULES[rule].stage, True, Path(log[0])):
            ASKS[rule](run, (int(wildcards.shard), run.graph.study.config.shards))

    @contextlib.contextmanager
    def _job(self, graph: Graph, stage: str, waits: bool, log: Path) -> Iterator[None]:
        """Jobs that wait on servers run side by side. The rest take turns.

        Threads would not speed those up, and Matplotlib's style and Python's modules are global.
        """
        study, free = graph.study.name, waits and not self._shared_modules
        try:
            with ending_with_launcher(), contextlib.nullcontext() if free else self._one_at_a_time:
                Event("started", study, stage).emit()
                yield
            # Arrow keeps freed memory for the thread that used it. The next job may get another.
            pyarrow.default_memory_pool().release_unused()
            return
        except JudgeauditError as error:
            message, status = str(error), error.exit_status
        except OSError as error:
            message, status = f"The {stage} stage could not use a file: {error}", 1
        except (Exception, SystemExit) as error:
            log.write_text(traceback.format_exc(), encoding="utf-8")
            message, status = f"The {stage} stage failed unexpectedly: {error!r}", 1
            message += f"\nThe traceback is in {log}."
        Event("failed", study, stage, message, exit_status=status).emit()
        raise WorkflowError(message)


def _only_asks(wildcards: Wildcards) -> bool:
    return hasattr(wildcards, "shard")


def _models(graph: Graph, step: Step) -> Sequence[Called]:
    """Those that a step may call."""
    config = graph.study.config
    if step.stage == "judge" and step.judge in config.called_judges:
        speakers = map(config.judges_of(LiveJudge).__getitem__, config.speakers_of(step.judge))
        return [*speakers, *(p.persuader for p in config.probes_of(step.judge) if p.persuader)]
    writers = [model for p in config.probes for model in (p.writer, p.verifier) if model]
    return {"generate": [*config.generate.values()], "perturb": writers}.get(step.stage, [])
