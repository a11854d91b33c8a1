"""The leaderboards as Markdown and as LaTeX."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace

from judgeaudit.report.table import LEGEND, Entry, ReportTable
from judgeaudit.tables.escape import latex_text, markdown_text, slug

_MOST_LINES = 56
"""Of one LaTeX float, which cannot break. As many fit a page at three fifths of their size."""


def _markdown_entry(entry: Entry) -> str:
    return " ".join(filter(None, [markdown_text(entry.text), entry.interval, entry.letters]))


def markdown_table(table: ReportTable) -> str:
    lines = [
        list(map(markdown_text, table.flat_header)),
        ["---:" if numeric else ":---" for numeric in table.numeric],
        *(list(map(_markdown_entry, row)) for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_warnings(warnings: list[str]) -> list[str]:
    return [f"**Warning:** {markdown_text(warning)}" for warning in warnings]


def markdown(title: str, tables: list[ReportTable], warnings: list[str]) -> str:
    blocks = [f"# {markdown_text(title)}", *markdown_warnings(warnings), LEGEND]
    for table in tables:
        heading = f"## {markdown_text(table.title)}"
        blocks += [heading, markdown_text(table.caption), markdown_table(table)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _latex_entry(entry: Entry) -> str:
    text = latex_text(entry.text)
    if entry.letters:
        text += rf"$^{{\mathrm{{{entry.letters}}}}}$"
    if not entry.interval:
        return text
    lines = rf"{text}\\{{\scriptsize {entry.interval}}}"
    return r"\begin{tabular}[t]{@{}r@{}}" + lines + r"\end{tabular}"


def _in_pages(table: ReportTable) -> Iterator[ReportTable]:
    lines_each = 1 + any(entry.interval for row in table.rows for entry in row)
    pages = math.ceil(len(table.rows) * lines_each / _MOST_LINES) or 1
    size = math.ceil(len(table.rows) / pages)
    for page in range(pages):
        title = table.title + f" (part {page + 1} of {pages})" * (pages > 1)
        yield replace(table, title=title, rows=table.rows[page * size : (page + 1) * size])


def _latex_table(table: ReportTable) -> list[str]:
    spans = [(group, len(list(same))) for group, same in itertools.groupby(table.groups)]
    groups = [rf"\multicolumn{{{span}}}{{c}}{{{latex_text(group)}}}" for group, span in spans]
    headers = [groups] * bool(groups) + [list(map(latex_text, table.header))]
    return [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(f'{table.title}. {table.caption} {LEGEND}')}}}",
        r"\sbox0{\begin{tabular}{" + "".join("lr"[numeric] for numeric in table.numeric) + "}",
        r"\toprule",
        *(" & ".join(line) + r" \\" for line in headers),
        r"\midrule",
        *(" & ".join(map(_latex_entry, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
        r"\ifdim\dimexpr\ht0+\dp0>0.75\textheight",
        r"\resizebox*{!}{0.75\textheight}{\usebox0}\else\usebox0\fi",
        r"\end{table}",
        "",
    ]


def file_name(table: ReportTable) -> str:
    """From its title, so that a paper's \\input keeps finding it."""
    words = "-".join(re.findall(r"\w+", table.title.replace("'", "").lower()))
    # Two criteria, in brackets, may differ only in case or punctuation.
    return slug(table.title if "(" in table.title else words)


def latex(tables: list[ReportTable], warnings: list[str]) -> str:
    lines = [f"% Warning: {latex_text(warning)}" for warning in warnings]
    lines += [line for table in tables for page in _in_pages(table) for line in _latex_table(page)]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *lines])
