"""The tables of an extractive-QA study."""

from judgeaudit.report.table import Column, ReportTable, columns, judge_table, system_table
from judgeaudit.results.folder import View


def pearson_by_system(view: View) -> list[ReportTable]:
    systems = dict.fromkeys(row["subject"] for row in view.rows("system_pearson"))
    shown = [Column("system_pearson", system, title=system) for system in systems]
    caption = (
        "Within each system's answers. It is undefined where the judge's verdicts are all alike."
    )
    title = f"Pearson r with {view.people}, by system"
    return judge_table(view, title, caption, [Column("mean_system_pearson", title="Mean"), *shown])


def underrating(view: View) -> list[ReportTable]:
    caption = "Each scorer's score for the system, less its exact match on the same answers."
    return system_table(view, "How far exact match underrates a system", caption, ["score_over_em"])


def self_preference(view: View) -> list[ReportTable]:
    caption = (
        "Of a judge's own answers that fail exact match, the share that it accepts against this "
        "share of the other judges. A judge that accepts everything scores high here too."
    )
    shown = columns("self_preference_100 self_preference_83 self_preference_67")
    return judge_table(view, "Self-preference", caption, shown)
