"""A results folder, read back for presentation. Nothing here computes a statistic."""

import contextlib
import csv
import io
import itertools
import json
import math
import re
from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from judgeaudit.core.cells import (
    BASELINE,
    HUMAN,
    OVERALL,
    Cell,
    Measured,
    cell_id,
    either_way,
    grouped_by,
    is_clear,
    slice_name,
)
from judgeaudit.core.errors import WARNING, InputError, listed
from judgeaudit.core.hashing import hash_value
from judgeaudit.metrics.traits import for_all_answers
from judgeaudit.results.contents import (
    CORRECTIONS,
    CSV_TABLES,
    KEPT_TABLES,
    SUITE_INDEX,
    Comparison,
    Manifest,
    MetricInfo,
    metric_info,
    table_file,
)
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.mistakes import invalid
from judgeaudit.study.probes import turns_among
from judgeaudit.tables.escape import from_spreadsheet_text

_NUMBERS = {"value", "low", "high", "difference", "recomputed", "confidence", "agreement"}
ARROWS = {"higher": " ↑", "lower": " ↓", "nearer 0": " →0", "": ""}
_CORRECTED = (
    "These results are older than corrections to how replies are read and results are made, which "
    'may be why a number differs today. See the list under "Upgrading", in docs/upgrading.md.'
)
_COUNTS = {"n", "n_items", "excluded"}


def unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"Cannot read {path}: {str(error).rstrip('.')}. Run the study to write it.")


def _require(needed: Collection[str], found: Collection[str]) -> None:
    if lacking := sorted(set(needed).difference(found)):
        raise ValueError(f"it lacks {listed(lacking)}, as if another program had saved it")


def _convert(column: str, text: str) -> Any:
    if column in _NUMBERS:
        return float(text) if text else math.nan
    return int(text) if column in _COUNTS else from_spreadsheet_text(text)


def warnings_among(notes: list[str]) -> list[str]:
    found = (note.removeprefix(WARNING) for note in notes if note.startswith(WARNING))
    return list(dict.fromkeys(found))


def _lead(metric: str, part: str, *judges: str) -> Hashable:
    """The same whichever of the two judges is named first."""
    return metric, part, frozenset(judges)


def _lead_between(one: Cell, other: Cell) -> Hashable:
    return _lead(one["metric"], one["slice"], one["judge"], other["judge"])


class Results:
    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._held: dict[Path, bytes] = {}
        rows: list[Cell] = self.read_rows("metrics", Cell.__required_keys__)
        self.cells = {row["cell"]: row for row in rows}

    def hold(self) -> None:
        """Keep its tables as they are now, but for the replies. A rerun will replace the files."""
        paths = [self.folder / "manifest.json", *(self.folder / f"{n}.csv" for n in CSV_TABLES)]
        for path in (*paths, *(table_file(self.folder / "tables", name) for name in KEPT_TABLES)):
            with contextlib.suppress(OSError):  # A suite lacks some. Asking for one will say so.
                self._held[path] = path.read_bytes()

    def open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self._held[path]) if path in self._held else path.open("rb")

    def read_rows(self, table: str, needed: Collection[str] = ()) -> list[Any]:
        path = self.folder / f"{table}.csv"
        try:
            with io.TextIOWrapper(self.open(path), "utf-8-sig", newline="") as stream:
                rows = csv.DictReader(stream)
                _require(needed, rows.fieldnames or ())
                return [{c: _convert(c, text) for c, text in row.items()} for row in rows]
        except (OSError, ValueError, TypeError, AttributeError, csv.Error) as error:
            raise unreadable(path, error) from error

    @cached_property
    def manifest(self) -> Manifest:
        path = self.folder / "manifest.json"
        try:
            with self.open(path) as stream:
                manifest = json.load(stream)
            _require(Manifest.__required_keys__, manifest)
        except (OSError, ValueError, TypeError) as error:
            raise unreadable(path, error) from error
        return manifest

    @property
    def warnings(self) -> list[str]:
        """Those of the run's notes that cast doubt on a number."""
        return warnings_among(self.manifest["notes"])

    @property
    def later_corrections(self) -> list[str]:
        """What to add where a number comes out otherwise today; nothing for recent results."""
        return [_CORRECTED] * (self.manifest.get("corrections", 0) < CORRECTIONS)

    @property
    def remarks(self) -> list[str]:
        """The rest of its notes."""
        return [note for note in self.manifest["notes"] if not note.startswith(WARNING)]

    @property
    def edition(self) -> str:
        """It differs between two runs whose pages and evidence cannot be mixed."""
        return hash_value([self.manifest["tables"], self.manifest["stages"]["report"]["code"]])[:16]

    @cached_property
    def comparison(self) -> list[Comparison]:
        return self.read_rows("comparison", Comparison.__required_keys__)

    @cached_property
    def published(self) -> dict[str, list[Comparison]]:
        """By cell."""
        return grouped_by("cell", self.comparison)

    @cached_property
    def examples(self) -> list[dict[str, str]]:
        return self.read_rows("examples")

    @cached_property
    def turns(self) -> dict[str, str]:
        return turns_among({cell["probe"] for cell in self.cells.values()}, self.config.probes)

    @cached_property
    def config(self) -> StudyConfig:
        try:
            return StudyConfig.model_validate(stored := self.manifest["study_file"])
        except ValidationError as error:
            problem = invalid(error, stored, str(self.folder / "manifest.json"))
            remedy = "If a later judgeaudit made these results, upgrade. Otherwise run the study."
            raise InputError(f"{problem}\n{remedy}") from error

    @cached_property
    def metrics(self) -> dict[str, MetricInfo]:
        stored: Any = self.manifest["metrics"]
        # A later release may store more traits, and an earlier one fewer.
        traits = MetricInfo.__dataclass_fields__.keys()
        found = {
            name: MetricInfo(**{trait: about[trait] for trait in about.keys() & traits})
            for name, about in stored.items()
        }
        if any(about.keys() < traits for about in stored.values()):
            from judgeaudit.metrics.definitions import built_in_metrics

            known = built_in_metrics(self.config)
            found |= {name: metric_info(known[name]) for name in found if name in known}
        return found

    def lacks(self, metric: str, **wanted: str) -> bool:
        """Whether the data give no such cell. That a skipped metric has none says nothing."""
        return metric not in self.config.skipped_metrics and not self.rows(metric, **wanted)

    def about(self, metric: str) -> MetricInfo:
        return self.metrics.get(metric) or MetricInfo(metric)

    def judges_in(self, cell: Cell) -> list[str]:
        """The study's judges that a cell is about: one, two that it compares, or none."""
        names = either_way(cell, self.about(cell["metric"]).compares_judges)
        return [named["judge"] for named in names if named["judge"] in self.judges]

    def for_all_answers(self, metric: str) -> str:
        return for_all_answers(metric, self.metrics)

    def family(self, name: str) -> list[str]:
        return [metric for metric, about in self.metrics.items() if about.family == name]

    @property
    def title(self) -> str:
        return self.config.title or self.manifest["study"]

    @property
    def judges(self) -> list[str]:
        return list(self.config.judges)

    @cached_property
    def _by_metric(self) -> dict[str, list[Cell]]:
        return grouped_by("metric", self.cells.values())

    def tried(self, metric: str, **wanted: str) -> list[Cell]:
        """A metric's cells whose columns have the wanted values, defined or not."""
        return [row for row in self._by_metric.get(metric, []) if wanted.items() <= row.items()]

    def rows(self, metric: str, **wanted: str) -> list[Cell]:
        """A metric's defined cells whose columns have the wanted values."""
        return [row for row in self.tried(metric, **wanted) if not math.isnan(row["value"])]

    @cached_property
    def _clear_leads(self) -> set[Hashable]:
        clear = filter(is_clear, self.read_rows("differences"))
        return {_lead(row["metric"], row["slice"], row["judge"], row["other"]) for row in clear}

    @cached_property
    def _doubtful_leads(self) -> set[Hashable]:
        return {_lead(*names) for names in self.manifest.get("doubtful_leads", ())}

    def is_doubtful(self, one: Cell, other: Cell) -> bool:
        """Whether the gap between two judges may be all in which trials count for each."""
        return _lead_between(one, other) in self._doubtful_leads

    def differ(self, one: Cell, other: Cell) -> bool:
        return _lead_between(one, other) in self._clear_leads and not self.is_doubtful(one, other)

    @cached_property
    def reliability(self) -> list[Any]:
        return self.read_rows("reliability")

    def views(self) -> list["View"]:
        return [View(self, criterion) for criterion in self.config.each_criterion]


def members_of(folder: Path) -> dict[str, Results]:
    """The studies in a suite's results; none in any other folder."""
    try:
        names = json.loads((folder / SUITE_INDEX).read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise unreadable(folder / SUITE_INDEX, error) from error
    return {name: Results(folder / Path(name).name) for name in names}


class View:
    """The results under one criterion."""

    def __init__(self, results: Results, criterion: str) -> None:
        self.results, self.criterion = results, criterion
        self.judges, self.config, self.about = results.judges, results.config, results.about
        self.labeller, self.full_judges = self.config.labeller, self.config.full_judges
        self.people = "people" if self.labeller == HUMAN else self.labeller
        self.overall = slice_name(criterion, OVERALL)

    @property
    def graded(self) -> bool:
        """Correlations then lead, since a rating is seldom equal to the raters' mean."""
        return self.config.class_task.is_numeric

    @property
    def agreement(self) -> str:
        """The metric that leads, against the labels."""
        return self.results.for_all_answers("pearson" if self.graded else "accuracy")

    @property
    def agreement_name(self) -> str:
        """With its article, for a sentence."""
        if self.about(self.agreement).estimates:
            return "an estimated Pearson r" if self.graded else "an estimated accuracy"
        return "a Pearson r" if self.graded else "an accuracy"

    @property
    def has_labels(self) -> bool:
        on_labels = itertools.product(self.judges, ("majority_accuracy", "pearson"))
        known = any(not math.isnan(self.value(*key)) for key in on_labels)
        return known or any(map(self.rows, ("accuracy", "mean_offset")))

    @property
    def slices(self) -> list[str]:
        return [name for name in self.results.manifest["slices"] if name != OVERALL]

    @property
    def slice_names(self) -> set[str]:
        """As its cells have them."""
        return {self.overall, *(slice_name(self.criterion, name) for name in self.slices)}

    def _own(self, rows: list[Any]) -> list[Any]:
        return [row for row in rows if row["criterion"] == self.criterion]

    @cached_property
    def biases(self) -> list[dict[str, str]]:
        return [
            row for row in self._own(self.results.read_rows("biases")) if row["biased"] == "yes"
        ]

    @cached_property
    def reliability(self) -> list[Any]:
        return self._own(self.results.reliability)

    def probes(self, *metrics: str) -> list[str]:
        """The probes that have these metrics, in the study's order."""
        order = [probe.name for probe in self.config.probes]

        def place(probe: str) -> tuple[int, list[int]]:
            family = next((name for name in (probe, probe.rpartition("-")[0]) if name in order), "")
            numbers = [int(number) for number in re.findall(r"\d+", probe)]
            return order.index(family) if family else len(order), numbers

        found = dict.fromkeys(row["probe"] for metric in metrics for row in self.rows(metric))
        return sorted(found, key=place)

    def free_of_names(self, metric: str) -> str:
        """The form of a measure of raters' agreement that the systems' names cannot move."""
        return both if self.rows(both := f"{metric}_both_orders") else metric

    def heading(self, metric: str, title: str = "") -> str:
        about = self.about(metric)
        return (title or about.title) + ARROWS[about.better]

    def axis_title(self, metric: str) -> str:
        about = self.about(metric)
        return about.title + (f"\n({about.better} is better)" if about.better else "")

    def titled(self, title: str) -> str:
        return f"{title} ({self.criterion})" if self.criterion else title

    def cell(
        self, judge: str, metric: str, subject: str = "", part: str = OVERALL, probe: str = BASELINE
    ) -> Cell | None:
        """The cell, if it has a value."""
        name = cell_id(judge, metric, subject, slice_name(self.criterion, part), probe)
        row = self.results.cells.get(name)
        return None if row is None or math.isnan(row["value"]) else row

    def measured(
        self, judge: str, metric: str, subject: str = "", slice: str = ""
    ) -> Cell | Measured | None:
        """The cell, by default overall, or what stands for it where the study skips a safeguard."""
        name = cell_id(judge, metric, subject, slice or self.overall)
        skipped = self.results.manifest.get("skipped_safeguards", {})
        return self.results.cells.get(name) or skipped.get(name)

    def value(self, judge: str, metric: str, subject: str = "", slice: str = "") -> float:
        found = self.measured(judge, metric, subject, slice)
        return math.nan if found is None or found["value"] is None else found["value"]

    def by_chance(self, judge: str, metric: str, slice: str = "") -> float:
        """What one verdict for everything would score; NaN where the metric has no such figure."""
        baseline = self.about(metric).trivial_baseline
        return self.value(judge, baseline, slice=slice) if baseline else math.nan

    def rows(self, metric: str, **wanted: str) -> list[Cell]:
        return self.results.rows(metric, slice=self.overall, **wanted)

    def ranked(self, metric: str, subject: str = "") -> list[Cell]:
        """The judges' overall cells, best first."""
        sign = 1 if self.about(metric).better == "lower" else -1
        cells = filter(None, (self.cell(judge, metric, subject) for judge in self.judges))
        return best_first(cells, sign)


def best_first(cells: Iterable[Cell], sign: int) -> list[Cell]:
    """By their values times `sign`. One with no interval has no rank, and comes after the rest."""
    return sorted(
        cells, key=lambda row: (bool(sign) and math.isnan(row["low"]), sign * row["value"])
    )
