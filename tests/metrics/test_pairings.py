import itertools
from collections import Counter

import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from judgeaudit.metrics.pairings import has_even_pairings
from judgeaudit.tables.layouts import StudyTables, as_table

ROUND = list(itertools.permutations("abc", 2))
BATTLES = st.lists(st.sampled_from(ROUND), max_size=4) | st.just(ROUND)


def by_counting(battles):
    met = Counter(map(frozenset, battles))
    systems = {system for battle in battles for system in battle}
    counts = [met[frozenset(pair)] for pair in itertools.combinations(systems, 2)]
    return min(counts, default=0) >= 0.9 * max(counts, default=0)


@given(BATTLES, BATTLES, BATTLES)
@example(ROUND * 5, (ROUND * 5)[1:], [])
@example(ROUND * 4, (ROUND * 4)[1:], [])
def test_every_judge_and_the_raters_must_have_seen_each_pair_about_as_often(one, other, voted):
    shown = [("j", "baseline", pair) for pair in one] + [("j", "noise", ("a", "b"))]
    shown += [("k", "baseline", pair) for pair in other]
    rows = pd.DataFrame(
        {"trial": n, "judge": judge, "probe": probe, "first": first, "second": second}
        for n, (judge, probe, (first, second)) in enumerate(shown)
    )
    votes = [{"item": str(n), "first": a, "second": b} for n, (a, b) in enumerate(voted)]
    tables = StudyTables(
        *map(as_table, ("items", "answers")),
        as_table("labels", votes),
        *(as_table(name, rows) for name in ("trials", "verdicts")),
    )
    assert has_even_pairings(tables) == all(map(by_counting, (one, other, voted)))
