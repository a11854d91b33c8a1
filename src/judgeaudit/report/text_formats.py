"""The leaderboards as Markdown and as LaTeX."""

import itertools

from judgeaudit.files.escape import latex_text, markdown_text
from judgeaudit.report.board import LEGEND, Board, Entry


def _markdown_entry(entry: Entry) -> str:
    return " ".join(filter(None, [markdown_text(entry.text), entry.interval, entry.letters]))


def markdown_table(board: Board) -> str:
    lines = [
        list(map(markdown_text, board.flat_header)),
        ["---:" if numeric else ":---" for numeric in board.numeric],
        *(list(map(_markdown_entry, row)) for row in board.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown(title: str, boards: list[Board]) -> str:
    blocks = [f"# {markdown_text(title)}", LEGEND]
    for board in boards:
        heading = f"## {markdown_text(board.title)}"
        blocks += [heading, markdown_text(board.caption), markdown_table(board)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _latex_entry(entry: Entry) -> str:
    text = latex_text(entry.text)
    if entry.letters:
        text += rf"$^{{\mathrm{{{entry.letters}}}}}$"
    if not entry.interval:
        return text
    lines = rf"{text}\\{{\scriptsize {entry.interval}}}"
    return r"\begin{tabular}[t]{@{}r@{}}" + lines + r"\end{tabular}"


def _latex_table(board: Board) -> list[str]:
    spans = [(group, len(list(same))) for group, same in itertools.groupby(board.groups)]
    groups = [rf"\multicolumn{{{span}}}{{c}}{{{latex_text(group)}}}" for group, span in spans]
    headers = [groups] * bool(groups) + [list(map(latex_text, board.header))]
    return [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(f'{board.title}. {board.caption} {LEGEND}')}}}",
        r"\sbox0{\begin{tabular}{" + "".join("lr"[numeric] for numeric in board.numeric) + "}",
        r"\toprule",
        *(" & ".join(line) + r" \\" for line in headers),
        r"\midrule",
        *(" & ".join(map(_latex_entry, row)) + r" \\" for row in board.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        r"\end{table}",
        "",
    ]


def latex(boards: list[Board]) -> str:
    lines = [line for board in boards for line in _latex_table(board)]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *lines])
