"""What each rule does: it reads its tables, calls its stage, and writes what that returns."""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.endpoint import Shard
from judgeaudit.calls.replay import CallTally
from judgeaudit.core.files import copy_visible
from judgeaudit.fingerprints.dependencies import DATASET
from judgeaudit.fingerprints.steps import RULES, STAGES, Step
from judgeaudit.metrics import stage as metrics
from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.report import stage as report
from judgeaudit.results.contents import CSV_TABLES, KEPT_TABLES, table_file
from judgeaudit.stages import compare, fetch, generate, parse
from judgeaudit.stages.combine import stage as combine
from judgeaudit.stages.dataset import stage as dataset
from judgeaudit.stages.dataset.quotes import check_quotes
from judgeaudit.stages.judge import stage as judge
from judgeaudit.stages.judge.lexical import check_references
from judgeaudit.stages.perturb import stage as perturb
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import StudyTables
from judgeaudit.tables.parquet import read_table, write_table
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.manifest import manifest_of
from judgeaudit.workflow.preflight import check_later_stages
from judgeaudit.workflow.publish import publish
from judgeaudit.workflow.workspace import Stamp, Workspace

Tables = Sequence[pd.DataFrame]
"""In the order in which `RULES` lists what the rule writes."""


@dataclass
class Run:
    """What the jobs of one study share, while they are in one process."""

    graph: Graph
    offline: bool = False
    tally: CallTally | None = None

    def read(self, name: str, of: str = "") -> pd.DataFrame:
        return read_table(self.graph.work.table(name, of), name)

    @cached_property
    def caller(self) -> Caller:
        study, work = self.graph.study, self.graph.work
        return Caller(
            study, work.cache, self.offline, self.tally, work.ledger, cache(self.rehearse)
        )

    def rehearse(self) -> None:
        """Before the first call is paid for. What writers have yet to write gets stand-ins too."""
        config = self.graph.study.config
        if config.generate or any(probe.writer for probe in config.probes):
            count_calls(self.graph.study, self.graph.work, check=True)
        else:
            self.check_later_stages()

    def check_later_stages(self) -> None:
        study, items, labels = self.graph.study, self.read("items"), self.read("labels")
        names = study.config.judges_of(RecordedJudge)
        recorded, quotes = ({n: self.read(t, n) for n in names} for t in ("recorded", "quotes"))
        check_later_stages(study, items, labels, self.trials, recorded, quotes)

    @cached_property
    def trials(self) -> judge.TrialSet:
        return judge.TrialSet(*map(self.read, ("items", "answers", "planned")))

    def do(self, step: Step) -> None:
        graph, work, job = self.graph, self.graph.work, Job(self, step)
        stamp = Stamp(
            fingerprint=graph.fingerprint(step), tables={}, notes=job.caller.notes, files={}
        )
        work.stamp(step).parent.mkdir(parents=True, exist_ok=True)
        work.stamp(step).unlink(missing_ok=True)
        if step.stage == "combine":
            vars(self).pop("trials", None)
        if step.stage == "report":
            graph.check_done_before(step)
        if graph.study.config.downloads and step.stage in ("dataset", "perturb", "compare"):
            # On a cluster, another process has fetched them.
            fetch.fetch_files(graph.study, work.cache)
        tables = JOBS[step.rule](job) or ()
        graph.check_unchanged(step)
        for name, table in zip(RULES[step.rule].writes.split(), tables, strict=False):
            stamp["tables"][name] = write_table(work.table(name, step.judge), name, table)
        stamp["files"] = work.marks(step)
        if step.judge and job.caller.gave_probabilities:
            stamp["parser"] = graph.parser_hash(step)
        work.stamp(step).write_text(json.dumps(stamp, indent=1), encoding="utf-8")

    def start(self) -> None:
        """A budget holds for one run, and so do the files as they now are."""
        shutil.rmtree(self.graph.work.ledger, ignore_errors=True)
        self.graph.pin_inputs()

    def until(self, last_stage: str) -> None:
        """Do every step up to the end of a stage, one after another, without Snakemake."""
        self.start()
        asks = dict(ASKS)
        for step in self.graph.steps:
            if STAGES.index(step.stage) <= STAGES.index(last_stage):
                if step.rule in asks:
                    asks.pop(step.rule)(self, (0, 1))
                self.do(step)


@contextlib.contextmanager
def scratch_run(study: Study, work: Workspace, offline: bool = True) -> Iterator[Run]:
    """A run in an empty folder, which shares another's downloads and calls."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Run(Graph(study, Workspace(work.name, Path(scratch), work.cache)), offline)


def count_calls(
    study: Study, work: Workspace, check: bool = False, notes: list[str] | None = None
) -> CallTally:
    """Those that a study needs, found by running its stages against the store alone.

    `notes` gets those on the study's files.
    """
    with scratch_run(study, work) as run:
        run.tally = CallTally()
        run.until("judge")
        if check:
            run.check_later_stages()
        if notes is not None:
            stamps = (run.graph.work.read_stamp(s) for s in run.graph.steps if s.stage == "dataset")
            notes += [note for stamp in stamps if stamp for note in stamp["notes"]]
        return run.tally


class Job:
    def __init__(self, run: Run, step: Step) -> None:
        self.run, self.graph, self.step = run, run.graph, step
        self.study, self.work = run.graph.study, run.graph.work
        self.caller = replace(run.caller, notes=[])

    def each(self, *names: str) -> dict[str, pd.DataFrame]:
        """Tables by judge. A job gets only what its rule declares, so the graph cannot lie."""
        declared = ((name, by.judge) for name, by in self.graph.reads[self.step] if name in names)
        return {of: self.run.read(name, of) for name, of in declared}

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.each(name)[""]

    @property
    def kept(self) -> StudyTables:
        return StudyTables(*(self[name] for name in KEPT_TABLES))

    @property
    def dataset(self) -> dataset.DatasetTables:
        return dataset.DatasetTables(*(self[name] for name in dataset.DatasetTables._fields))


def fetch_files(job: Job) -> None:
    fetch.fetch_files(job.study, job.work.cache)


def build_dataset(job: Job) -> Tables:
    downloads = fetch.fetch_files(job.study, job.work.cache)
    tables, job.caller.notes[:] = dataset.build_dataset(job.study, downloads)
    return tables


def read_labels(job: Job) -> Tables:
    return [dataset.read_labels(job.study, job.dataset, job.caller.notes)]


def read_recorded(job: Job) -> Tables:
    stamp = job.work.read_stamp(DATASET)
    earlier = stamp["notes"] if stamp else []
    return dataset.read_recorded(job.study, job.step.judge, job.dataset, job.caller.notes, earlier)


def ask_writers(run: Run, shard: Shard) -> None:
    study = run.graph.study
    if study.config.generate:
        run.caller.fill("generate", generate.conversations(study, run.read("items")), shard)


def generate_answers(job: Job) -> Tables:
    return [generate.generate_answers(job.study, job["items"], job["given"], job.caller)]


def list_trials(job: Job) -> Tables:
    return [perturb.list_trials(job.study, job["items"], job["answers"], job.caller)]


def ask_judges(run: Run, shard: Shard) -> None:
    """For the judges that are out of date, together: they share the budget and identical calls."""
    study, live = run.graph.study, run.graph.study.config.called_judges
    if names := [name for name in live if run.graph.is_stale(Step("collect_replies", name))]:
        generate.check_labels(run.read("answers"), run.read("labels"))
        check_references(study, run.trials.corpus)
        run.caller.fill("judge", (judge.conversations(study, n, run.trials) for n in names), shard)


def collect_replies(job: Job) -> Tables:
    return [judge.collect_replies(job.study, job.step.judge, job.run.trials, job.caller)]


def parse_replies(job: Job) -> Tables:
    ((name, replies),) = job.each("recorded", "replies").items()
    planned = job.each("planned").get("")
    parsed, job.caller.notes[:] = parse.parse_replies(job.study.config, name, replies, planned)
    return [parsed]


def combine_verdicts(job: Job) -> Tables:
    items, answers, labels, planned = (job[n] for n in ("items", "answers", "labels", "planned"))
    generate.check_labels(answers, labels)
    job.caller.notes += check_quotes(job.each("quotes"), items, answers, planned)
    return combine.combine_verdicts(job.study.config, items, labels, planned, job.each("parsed"))


def compute_metrics(job: Job) -> Tables:
    tables, job.caller.notes[:] = metrics.compute_metrics(job.study, job.kept)
    return tables


def compare_published(job: Job) -> Tables:
    unordered = [name for name, metric in metrics_of(job.study).items() if metric.compares_judges]
    table, job.caller.notes[:] = compare.compare_published(job.study, job["metrics"], unordered)
    return [table]


def write_leaderboard(job: Job) -> None:
    folder = job.work.draft("leaderboard")
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "tables" / "replies").mkdir(parents=True)
    for name, by in job.graph.reads[job.step]:
        if by.judge or name in KEPT_TABLES:
            kept = table_file(folder / "tables", "replies" if by.judge else name, by.judge)
            shutil.copyfile(job.work.table(name, by.judge), kept)
    manifest = manifest_of(job.graph, job.kept, job["doubtful_leads"])
    report.write_leaderboard(folder, {name: job[name] for name in CSV_TABLES}, manifest)


def write_report(job: Job) -> None:
    folder = job.work.draft("report")
    shutil.rmtree(folder, ignore_errors=True)
    copy_visible(job.work.draft("leaderboard"), folder)
    report.write_report(folder, job.study, job.work.drawings, job.work.cache)


def publish_results(job: Job) -> None:
    publish(job.work)
    job.work.claim(job.study)


JOBS: dict[str, Callable[[Job], Tables | None]] = {
    job.__name__: job
    for job in (
        *(fetch_files, build_dataset, read_labels, read_recorded, generate_answers, list_trials),
        *(collect_replies, parse_replies, combine_verdicts, compute_metrics, compare_published),
        *(write_leaderboard, write_report, publish_results),
    )
}
ASKS = {"generate_answers": ask_writers, "collect_replies": ask_judges}
"""The rules whose calls are made before them, by jobs that only fill the store."""
