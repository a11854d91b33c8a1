"""The tables of the report. Each function gives none where the study has nothing for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from judgeaudit.core.cells import ALL_RATERS, OVERALL
from judgeaudit.metrics.traits import OWN
from judgeaudit.report import cascades, decisions, probe_tables, qa_tables
from judgeaudit.report.cautions import caution, incomplete
from judgeaudit.report.systems import is_uneven, order_of_systems, systems
from judgeaudit.report.table import (
    Column,
    Entry,
    ReportTable,
    columns,
    entry,
    example_table,
    judge_table,
    system_table,
)
from judgeaudit.results.folder import Results, View

Builder = Callable[[View], Iterable[ReportTable]]
_WIDEST = 20
"""The most slices that can be columns."""


def headline(view: View) -> list[Column]:
    """The few measures that say most of a judge in this study, the first leading."""
    if view.graded:
        names = "pearson spearman mean_offset"
    else:
        names = "accuracy majority_accuracy false_pass_rate false_fail_rate ipi"
    names += " macro_f1" * bool(view.config.classes)
    names += " tov tie_rate pass_rate" * (not view.has_labels) + " coverage cost_per_1000"
    return [Column(m) for m in map(view.results.for_all_answers, names.split()) if view.rows(m)]


def leading_metrics(results: Results) -> list[str]:
    """Those of any criterion's headline. The ones against labels come first."""
    views = sorted(results.views(), key=lambda view: not view.has_labels)
    return list(dict.fromkeys(column.metric for view in views for column in headline(view)))


def brief_leaderboard(view: View, most: int = 8) -> list[ReportTable]:
    tables = judge_table(view, "The leading judges", "", headline(view), partial(caution, view))
    # With nothing to hold a judge against, what it or the labels say of the systems is the news.
    is_ranking = view.graded or is_uneven(view)
    if not view.judges or (is_ranking and not view.has_labels and len(view.judges) <= most):
        tables += [*systems(view), *by_class(view)][:1]
    for table in tables:
        table.caption = f"These are the first {most} of {len(table.rows)}." * (
            len(table.rows) > most
        )
        del table.rows[most:]
    return tables


def _unlabelled_classes(view: View) -> str:
    """Such a class pulls macro F1 down, whatever the judge does with the others."""
    counts = [
        (m.split("_"), r["value"]) for m in view.results.family("confusion") for r in view.rows(m)
    ]
    given, labels = ({words[side] for words, n in counts if n} for side in (-1, 1))
    shares = [row for row in view.rows("class_rate") if row["value"]]
    given |= {row["subject"] for row in shares if row["judge"] != view.labeller}
    labels |= {row["subject"] for row in shares if row["judge"] == view.labeller}
    unused = " or ".join(
        repr(name) for name in view.config.class_task.verdicts if name in given - labels
    )
    if not unused:
        return (
            " Macro measures count a rating that a judge gives and no label has, as 0."
            * view.graded
        )
    return f" No label is {unused}. For a judge that says it, macro F1 counts that class, as 0."


def consistency(view: View) -> list[ReportTable]:
    if not view.rows("ipi") and not view.rows("tov"):
        return []
    caption = (
        "IPI is the share of pairs whose verdict changes with the order. TOV is how many verdicts "
        "per item must change to fit one ranking. Always saying 'tie' scores 0 on both."
    )
    shown = columns("ipi tov tie_rate first_rate coverage")
    return judge_table(view, "Self-consistency", caption, shown, partial(caution, view))


def against_people(view: View) -> list[ReportTable]:
    if not view.has_labels:
        return []
    kappa = Column("cohen_kappa", view.labeller)
    if view.config.task.compares_pairs:
        shown = [*columns("accuracy majority_accuracy macro_f1"), kappa]
        shown += columns("positional_agreement accuracy_net")
    elif view.config.classes:
        shown = [*columns("accuracy majority_accuracy macro_f1"), kappa]
    elif view.rows("pass_rate"):
        shown = columns("accuracy majority_accuracy false_pass_rate false_fail_rate pearson")
    else:
        shown = columns("pearson spearman kendall weighted_kappa mean_offset")
    if not view.rows("ipi"):
        shown.append(Column("coverage"))
    caption = "'Commonest label' is the accuracy of always giving that label."
    caption *= Column("accuracy") in shown
    caption += _unlabelled_classes(view) * (Column("macro_f1") in shown)
    remark = None if Column("coverage") in shown else partial(incomplete, view)
    return judge_table(view, f"Agreement with {view.people}", caption, shown, remark)


def verdict_rates(view: View) -> list[ReportTable]:
    if view.rows("ipi") or view.rows("tov") or view.has_labels:
        return []
    return judge_table(view, "Verdicts", "", columns("coverage pass_rate first_rate tie_rate"))


def by_slice(view: View) -> list[ReportTable]:
    pairwise = view.config.task.compares_pairs
    titles = {
        "Self-consistency": ["ipi", "tov"],
        f"Accuracy against {view.people}": [] if view.graded else ["accuracy"],
        f"Pearson r with {view.people}": [] if pairwise else ["pearson"],
    }
    tables, by = list[ReportTable](), " and ".join(view.config.slice_columns).replace("_", " ")
    for title, metrics in titles.items():
        order = [row["judge"] for metric in metrics[:1] for row in view.ranked(metric)]
        if order and len(view.slices) > _WIDEST:
            tables.append(_a_row_for_each_slice(view, f"{title}, by {by}", by, metrics))
        elif order and view.slices:
            shown = [
                Column(metric, slice=name, **{"group" if metrics[1:] else "title": heading})
                for name, heading in (*((name, name) for name in view.slices), (OVERALL, "Overall"))
                for metric in metrics
            ]
            (table,) = judge_table(view, f"{title}, by {by}", "", shown, judges=order)
            table.rows.sort(key=lambda row: order.index(row[0].text))
            tables.append(table)
    return tables


def _a_row_for_each_slice(view: View, title: str, by: str, metrics: list[str]) -> ReportTable:
    shown = [(metric, row["judge"]) for metric in metrics for row in view.ranked(metric)]
    rows = [
        [Entry(part), *(entry(view.cell(judge, metric, part=part)) for metric, judge in shown)]
        for part in (*view.slices, OVERALL)
    ]
    header, groups = [by.capitalize(), *(j for _, j in shown)], [view.heading(m) for m, _ in shown]
    return ReportTable(view.titled(title), "", header, rows, ["", *groups])


def by_class(view: View) -> Iterator[ReportTable]:
    for metric in ("f1", "precision", "recall") if view.config.classes else ():
        about = view.about(metric)
        title = f"{about.title}, by class"
        yield from system_table(view, title, about.definition, [metric], "Class")
    yield from system_table(view, "The classes' shares", "", ["class_rate"], "Class")


def alternative_annotator(view: View) -> list[ReportTable]:
    caption = view.about("alt_test_winning_rate").definition.replace("those raters", "raters")
    shown = columns("advantage_probability alt_test_winning_rate")
    return judge_table(
        view, "Could the judge replace a rater?", caption, shown, partial(incomplete, view)
    )


def about_raters(view: View) -> list[ReportTable]:
    shown = [Column(name) for name in view.results.family("raters")]
    return judge_table(view, "The raters and their votes", "", shown, judges=[ALL_RATERS])


def missing_verdicts(view: View) -> list[ReportTable]:
    lacking = [judge for judge in view.full_judges if view.value(judge, "coverage") < 1]
    if not lacking:
        return []
    caption = f"Accuracy elsewhere in this report follows unparsed: {view.config.unparsed}."
    shown = columns("coverage accuracy accuracy_unparsed_excluded accuracy_unparsed_wrong")
    shown += columns("ipi_min ipi_max tov_min tov_max")
    return judge_table(view, "What missing verdicts could change", caption, shown, None, lacking)


def classes(view: View) -> Iterator[ReportTable]:
    names = view.results.family("confusion")
    words = ((name, name.split("_")) for name in names)
    confusion = [Column(name, group=f"Label: {parts[1]}", title=parts[-1]) for name, parts in words]
    shown = columns("accuracy macro_f1 macro_precision macro_recall")
    shown.append(Column("cohen_kappa", view.labeller))
    shown += columns("fleiss_kappa pearson spearman kendall weighted_kappa mean_offset")
    caption = "How often the judge gave each verdict."
    exact = view.about("accuracy")
    meaning = f"{exact.title}: {exact.definition}" * view.graded
    meaning = (meaning + _unlabelled_classes(view)).strip()
    yield from judge_table(view, f"More measures against {view.people}", meaning, shown)
    yield from judge_table(view, "Confusion matrix", caption, confusion)


def raters(view: View) -> list[ReportTable]:
    metric = view.free_of_names("cohen_kappa")
    pairs = [row for row in view.rows(metric) if row["judge"] not in view.judges]
    rows = [[Entry(row["judge"]), Entry(row["subject"]), entry(row)] for row in pairs]
    header = ["Rater", "Other rater", view.heading(metric)]
    return [ReportTable(view.titled("Agreement between raters"), "", header, rows)] if rows else []


def sources_of_tov(view: View) -> Iterator[ReportTable]:
    caption = (
        "Each pair whose two orders disagree costs one change. The rest of TOV is needed because "
        "the pairs do not fit one ranking even then."
    )
    cycles = any(row["value"] for row in view.rows("tov_cycles"))
    shown = columns("tov tov_position tov_cycles") if cycles else []
    yield from judge_table(view, "Position against cycles", caption, shown)
    yield from example_table(view, "cycle", "The questions with the worst cycles")


def own_metrics(view: View) -> list[ReportTable]:
    names = view.results.family(OWN)
    return judge_table(view, "Your own metrics", "", [Column(name) for name in names])


SECTIONS: dict[str, Sequence[Builder]] = {
    "leaderboard": (
        *(consistency, decisions.reweighted_table, against_people, verdict_rates),
        *(probe_tables.held_out, alternative_annotator, own_metrics),
    ),
    "decisions": (
        *(decisions.holdout_table, decisions.scores_table),
        *(decisions.cost_table, cascades.cascade_tables),
    ),
    "classes": (by_class,),
    "probes": (probe_tables.flips, probe_tables.biases, probe_tables.pressure),
    "slices": (by_slice, qa_tables.pearson_by_system),
    "cycles": (sources_of_tov,),
    "agreement": (probe_tables.among_judges, raters, about_raters),
    "calibration": (probe_tables.calibration,),
    "systems": (
        *(decisions.estimates_table, systems, order_of_systems, probe_tables.corrected),
        *(qa_tables.underrating, qa_tables.self_preference),
    ),
    "details": (missing_verdicts, classes),
}


def tables_of(results: Results, *sections: str) -> list[ReportTable]:
    builders = [builder for section in sections or SECTIONS for builder in SECTIONS[section]]
    return [table for build in builders for view in results.views() for table in build(view)]
