"""The tables of the report. Each function gives none where the study has nothing for it."""

from collections.abc import Callable, Sequence
from functools import partial

from judgeaudit.report.board import Board, Column, Entry, columns, entry, judge_board
from judgeaudit.report.cautions import caution
from judgeaudit.report.results import Results, View
from judgeaudit.tasks import OVERALL

Builder = Callable[[View], list[Board]]


def consistency(view: View) -> list[Board]:
    if not view.rows("ipi") and not view.rows("tov"):
        return []
    return judge_board(
        view,
        "Self-consistency",
        "IPI is the share of pairs whose verdict changes with the order. TOV is how many verdicts "
        "per item must change to fit one ranking. Always saying 'tie' scores 0 on both.",
        columns("ipi tov tie_rate first_rate coverage"),
        partial(caution, view),
    )


def against_people(view: View) -> list[Board]:
    if not view.rows("accuracy"):
        return []
    kappa = Column("cohen_kappa", view.labeller)
    if view.config["task"] == "pairwise":
        shown = [*columns("accuracy majority_accuracy macro_f1"), kappa]
        shown += columns("positional_agreement")
    elif view.rows("pass_rate"):
        shown = columns("accuracy majority_accuracy false_pass_rate false_fail_rate pearson")
    else:
        shown = [*columns("pearson accuracy majority_accuracy"), kappa]
    if not view.rows("ipi"):
        shown.append(Column("coverage"))
    caption = "'Commonest label' is the accuracy of always giving that label."
    return judge_board(view, f"Agreement with {view.people}", caption, shown)


def verdict_rates(view: View) -> list[Board]:
    if view.rows("ipi") or view.rows("tov") or view.rows("accuracy"):
        return []
    return judge_board(view, "Verdicts", "", columns("coverage pass_rate first_rate tie_rate"))


def by_slice(view: View) -> list[Board]:
    boards: list[Board] = []
    labelled = [
        "accuracy",
        "positional_agreement" if view.config["task"] == "pairwise" else "pearson",
    ]
    for title, metrics in (
        ("Self-consistency", ["ipi", "tov"]),
        (f"Agreement with {view.people}", labelled),
    ):
        if view.slices and view.rows(metrics[0]):
            shown = [
                Column(metric, slice=name, group="Overall" if name == OVERALL else name)
                for name in (*view.slices, OVERALL)
                for metric in metrics
            ]
            order = [row["judge"] for row in view.ranked(metrics[0])]
            (board,) = judge_board(
                view, f"{title} by {view.config['slice_by']}", "", shown, None, order
            )
            board.rows.sort(key=lambda row: order.index(row[0].text))
            boards.append(board)
    return boards


def system_board(view: View, title: str, caption: str, metrics: Sequence[str]) -> list[Board]:
    """A row for each system, and a column for each metric and judge."""
    rows = [row for metric in metrics for row in view.rows(metric, probe="baseline")]
    scorers = list(dict.fromkeys((row["metric"], row["judge"]) for row in rows))
    if not scorers:
        return []
    table = [
        [Entry(system), *(entry(view.cell(judge, metric, system)) for metric, judge in scorers)]
        for system in dict.fromkeys(row["subject"] for row in rows)
    ]
    groups = ["", *(view.about(metric)["title"] for metric, _ in scorers)]
    header = ["System", *(judge for _, judge in scorers)]
    return [Board(view.titled(title), caption, header, table, groups)]


def systems(view: View) -> list[Board]:
    metrics = ["win_rate", "weighted_win_rate", "score", "mean_token_f1", "pooled_score"]
    return system_board(view, "Systems, as each judge sees them", "", metrics)


def missing_verdicts(view: View) -> list[Board]:
    incomplete = [judge for judge in view.judges if view.value(judge, "coverage") < 1]
    if not incomplete:
        return []
    return judge_board(
        view,
        "What missing verdicts could change",
        f"Accuracy elsewhere in this report follows unparsed: {view.config['unparsed']}.",
        columns(
            "coverage accuracy accuracy_unparsed_excluded accuracy_unparsed_wrong "
            "ipi_min ipi_max tov_min tov_max"
        ),
        judges=incomplete,
    )


def classes(view: View) -> list[Board]:
    names = [name for name in view.results.manifest["metrics"] if name.startswith("confusion_")]
    confusion = [
        Column(name, group=f"Label: {name.split('_')[1]}", title=name.split("_")[-1])
        for name in names
    ]
    shown = [
        *columns("macro_f1 macro_precision macro_recall"),
        Column("cohen_kappa", view.labeller),
    ]
    return [
        *judge_board(
            view,
            f"More measures against {view.people}",
            "",
            shown + columns("fleiss_kappa pearson"),
        ),
        *judge_board(view, "Confusion matrix", "How often the judge gave each verdict.", confusion),
    ]


def raters(view: View) -> list[Board]:
    pairs = [row for row in view.rows("cohen_kappa") if row["judge"] not in view.judges]
    rows = [[Entry(row["judge"]), Entry(row["subject"]), entry(row)] for row in pairs]
    header = ["Rater", "Other rater", "Cohen's κ ↑"]
    return [Board(view.titled("Agreement between raters"), "", header, rows)] if rows else []


def own_metrics(view: View) -> list[Board]:
    names = [name for name, about in view.results.manifest["metrics"].items() if about["own"]]
    return judge_board(view, "Your own metrics", "", [Column(name) for name in names])


SECTIONS: dict[str, Sequence[Builder]] = {
    "leaderboard": (consistency, against_people, verdict_rates, own_metrics),
    "slices": (by_slice,),
    "systems": (systems,),
    "details": (missing_verdicts, classes, raters),
}


def boards_of(results: Results, *sections: str) -> list[Board]:
    builders = [builder for section in sections or SECTIONS for builder in SECTIONS[section]]
    return [board for build in builders for view in results.views() for board in build(view)]
