"""Each metric again, in plain Python and scipy, from nothing but what `explain` lists."""

import itertools
import math
import random
import re
import warnings
from collections import Counter, defaultdict
from statistics import fmean

import krippendorff
import numpy as np
import pandas as pd
import statsmodels.api as sm
from metrics.test_alt_test import SCORES, by_the_recipe
from scipy.spatial.distance import jensenshannon
from scipy.stats import kendalltau
from stats.test_rankings import brute_force

from judgeaudit.lineage.listing import Listing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import computation_of
from judgeaudit.results.folder import Results
from judgeaudit.stats import squad
from judgeaudit.study.load import load_study

NAN = math.nan


def mean(values):
    values = list(values)
    return fmean(values) if values else NAN


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def shown(row):
    return row["item"], row["first"], row["second"]


def swapped(row):
    return row["item"], row["second"], row["first"]


def pearson(pairs):
    x, y = np.array(pairs, float).reshape(-1, 2).T
    return np.corrcoef(x, y)[0, 1] if len(x) and x.std() and y.std() else NAN


def kappa(agree, chance):
    return (agree - chance) / (1 - chance) if chance < 1 - 1e-12 else NAN


def fleiss(rows):
    rows = [row for row in rows if len(row) > 1]
    pooled = Counter(vote for row in rows for vote in row)
    agree = mean(mean(a == b for a, b in itertools.combinations(row, 2)) for row in rows)
    return kappa(agree, sum((n / pooled.total()) ** 2 for n in pooled.values())) if rows else NAN


def alpha(rows, level):
    classes = sorted({vote for row in rows if len(row) > 1 for vote in row})
    counts = np.array([[row.count(c) for c in classes] for row in rows])
    return (
        krippendorff.alpha(value_counts=counts, level_of_measurement=level) if classes[1:] else NAN
    )


class Cell:
    """Only the tasks and options that the bundled studies use."""

    def __init__(self, found, config):
        self.found, self.config, self.metric = found, config, found["metric"]
        self.rows, self.items, self.subject = found["verdicts"], found["items"], found["subject"]
        self.ok = [row for row in self.rows if row["status"] == "ok"]
        self.others = [row for row in found["compared_with"] if row["status"] == "ok"]
        self.pairwise = config.task.compares_pairs
        self.cast = grouped(found["labels"], shown)

    def votes(self, row, everyone=False):
        chosen = self.config.raters
        both = [(v, 1) for v in self.cast.get(shown(row), [])]
        both += [(v, -1) for v in self.cast.get(swapped(row), [])]
        return [
            (v["rater"], sign * v["value"])
            for v, sign in both
            if everyone or not chosen or v["rater"] in chosen
        ]

    def decide(self, votes):
        if self.config.label_rule == "mean_sign":
            return np.sign(sum(votes)) if votes else None
        return next((v for v, n in Counter(votes).items() if 2 * n > len(votes)), None)

    def label(self, row):
        return self.decide([value for _, value in self.votes(row, everyone=True)])

    def said(self, row, rule=None):
        missing = {"exclude": None, "wrong": math.inf, "tie": 0, "incorrect": 0}
        return row["value"] if row["status"] == "ok" else missing[rule or self.config.unparsed]

    def compared(self, rows=None, rule=None):
        pairs = (
            (self.said(row, rule), self.label(row)) for row in (self.rows if rows is None else rows)
        )
        return [pair for pair in pairs if None not in pair]

    def scored(self):
        """A judge's verdicts, or the labels in their place."""
        if self.found["judge"] != self.config.labeller:
            return self.ok
        return [row | {"judge": ""} for row in self.labels()]

    def points(self, row, system):
        return (
            (1 + row["value"] * (1 if row["first"] == system else -1)) / 2
            if self.pairwise
            else row["value"]
        )

    def text(self, row):
        return self.items[row["item"]]["answers"][row["first"]]

    def matches(self, row):
        return squad.exact_match(self.text(row), self.items[row["item"]]["reference"])

    def before(self):
        own = {shown(r): r["value"] for r in self.others if r["judge"] == self.found["judge"]}
        return [(row, own[shown(row)]) for row in self.ok if shown(row) in own]

    def value(self):
        families = {
            r"bradley_terry.*": self.strength,
            r"system_kendall": self.order_of_systems,
            r"advantage_probability|alt_test_winning_rate": self.alt_test,
            r"roc_auc": self.roc_auc,
            r"estimated_.*": self.estimate,
            r"accuracy_net": self.net_accuracy,
            r"expected_win_rate": self.expected_win_rate,
            r"coverage|(first|tie|pass)_rate|panel_voters_\d+": self.rates,
            r"ipi.*|tov.*|positional_agreement": self.consistency,
            r".*flip.*|pull|detection_rate": self.probes,
            r"(cohen|fleiss)_kappa.*|krippendorff.*": self.agreement,
            r"js_distance|brier|ece": self.calibration,
            r"held_out_accuracy": self.held_out,
            r"self_preference.*": self.self_preference,
            r".*win_rate|.*score.*|mean_token_f1": self.systems,
            r".*": self.against_labels,
        }
        return next(f for pattern, f in families.items() if re.fullmatch(pattern, self.metric))()

    def roc_auc(self):
        scores = grouped(self.ok, self.label)
        pairs = itertools.product(scores.get(1, []), scores.get(0, []))
        return mean((1 + np.sign(good["score"] - bad["score"])) / 2 for good, bad in pairs)

    def estimate(self):
        """With the weight that least squares gives, over the items."""
        rows = []
        for orders in grouped(self.rows, lambda r: min(shown(r), swapped(r))).values():
            said = (self.points(r, self.subject) if r["status"] == "ok" else 0.5 for r in orders)
            label = self.label(row := orders[0])
            meant = math.nan if label is None else self.points(row | {"value": label}, self.subject)
            rows.append((row["item"], mean(said), meant))
        table = pd.DataFrame(rows, columns=["item", "said", "meant"])
        there = table.dropna()
        if there.empty:
            return math.nan

        gaps = (there[["said", "meant"]] - there[["said", "meant"]].mean()).groupby(there["item"])
        x, y = gaps.sum().to_numpy().T
        slope = x @ y / (x @ x) if x @ x > 1e-6 else 0
        weight = np.clip(slope, 0, len(table) / max(len(table) - len(there), 1e-9))
        shift = weight * (table["said"].mean() - there["said"].mean())
        return np.clip(there["meant"].mean() + shift, 0, 1)

    def rates(self):
        if self.metric.startswith("panel"):
            voted = Counter(map(shown, self.others))
            return mean(voted[shown(row)] == int(self.metric.split("_")[-1]) for row in self.rows)
        if self.metric == "coverage":
            return mean(row["status"] == "ok" for row in self.rows)
        return mean(row["value"] == (self.metric != "tie_rate") for row in self.ok)

    def consistency(self):
        said, each = {shown(row): row["value"] for row in self.rows}, []
        pairs = [
            (r["item"], r["value"] + said[swapped(r)]) for r in self.rows if swapped(r) in said
        ]
        if self.metric == "positional_agreement":
            if self.config.positional_unparsed == "exclude":
                return mean(gap == 0 for _, gap in pairs if not math.isnan(gap))
            return mean(str(r["value"] + 0.0) == str(0.0 - said[swapped(r)]) for r in self.rows)
        if self.metric.startswith("ipi"):
            unknown = {"ipi": None, "ipi_min": False, "ipi_max": True}[self.metric]
            flips = [(item, unknown if math.isnan(gap) else gap != 0) for item, gap in pairs]
            items = grouped([f for f in flips if f[1] is not None], lambda flip: flip[0])
            return mean(mean(flip for _, flip in rows) for rows in items.values())
        for rows in grouped(self.rows, lambda row: row["item"]).values():
            systems = sorted({row[side] for row in rows for side in ("first", "second")})
            matrix = np.array(
                [[said.get((rows[0]["item"], a, b), NAN) for b in systems] for a in systems]
            )
            missing = sum(row["status"] != "ok" for row in rows)
            if len(rows) > 1 and (missing < len(rows) or self.metric in ("tov_min", "tov_max")):
                tov, order = brute_force(matrix), (np.abs(matrix + matrix.T) > 0).sum() / 2
                parts = {"tov_max": tov + missing, "tov_position": order, "tov_cycles": tov - order}
                each.append(parts.get(self.metric, tov))
        return mean(each)

    def against_labels(self):
        metric, rows = self.metric, self.rows
        if metric in ("accuracy_unanimous", "accuracy_split"):
            rows = [
                r
                for r in rows
                if (len({v for _, v in self.votes(r)}) > 1) == (metric == "accuracy_split")
            ]
        if metric == "mean_system_pearson":
            return mean(
                pearson(self.compared(r)) for r in grouped(rows, lambda r: r["first"]).values()
            )
        rule = {"accuracy_unparsed_excluded": "exclude", "accuracy_unparsed_wrong": "wrong"}.get(
            metric
        )
        pairs = self.compared(rows, rule)
        if not pairs or metric.endswith("pearson"):
            return pearson([pair for pair in pairs if pair[0] != math.inf])
        said, meant = (Counter(side) for side in zip(*pairs, strict=True))
        if metric.startswith("confusion"):
            number = {"first": 1, "correct": 1, "second": -1, "none": math.inf}
            _, label, _, verdict = metric.split("_")
            return pairs.count((number.get(verdict, 0), number.get(label, 0)))
        if metric.startswith("macro"):
            totals = {"precision": said + said, "recall": meant + meant, "f1": said + meant}[
                metric[6:]
            ]
            return mean(
                2 * pairs.count((c, c)) / (totals[c] or 1) for c in (said + meant) if c != math.inf
            )
        if metric == "majority_accuracy":
            return max(meant.values()) / len(pairs)
        return mean((a == b) != metric.startswith("false") for a, b in pairs)

    def agreement(self):
        judge, both_orders = self.found["judge"], self.metric.endswith("_both_orders")
        if judge in ("all judges", "all raters"):
            rows = [[r["value"] for r in g] for g in grouped(self.ok, shown).values()]
            rows = rows or [[value for _, value in self.votes(g[0])] for g in self.cast.values()]
            level = "ordinal" if "ordinal" in self.metric else "nominal"
            if not both_orders:
                return fleiss(rows) if self.metric == "fleiss_kappa" else alpha(rows, level)
            rows += [[-vote for vote in row] for row in rows]
            if "fleiss" in self.metric:
                return fleiss(rows)
            # Each vote counts once, not twice, in the correction for a small sample.
            n = sum(len(row) for row in rows if len(row) > 1)
            return 1 - (1 - alpha(rows, level)) * (n - 2) / (n - 1) if n else NAN
        if self.subject in ("", self.config.labeller):
            pairs = self.compared()
        elif self.rows:
            theirs = {shown(row): row["value"] for row in self.others}
            pairs = [(row["value"], theirs[shown(row)]) for row in self.ok if shown(row) in theirs]
        else:
            by_name = [dict(self.votes(votes[0])) for votes in self.cast.values()]
            pairs = [(votes[judge], votes[self.subject]) for votes in by_name]
            pairs += [(-a, -b) for a, b in pairs] * both_orders
        if self.metric == "fleiss_kappa" or not pairs:
            return fleiss(pairs)
        one, other = (Counter(side) for side in zip(*pairs, strict=True))
        return kappa(
            mean(a == b for a, b in pairs), sum(one[c] * other[c] for c in one) / len(pairs) ** 2
        )

    def calibration(self):
        classes, values, bins = [-1, 0, 1], [], Counter()
        more = grouped(self.others, lambda r: shown(r) if r["probe"] != "baseline" else swapped(r))
        for row in self.ok:
            said = [
                row["value"],
                *(r["value"] * (-1 if r["probe"] == "baseline" else 1) for r in more[shown(row)]),
            ]
            weights = dict(row["probabilities"] or Counter(said).items())
            if row["used"]:
                votes = [value for _, value in self.votes(row)]
                p = np.array([weights.get(c, 0) for c in classes]) / sum(weights.values())
                q = np.array([votes.count(c) for c in classes]) / len(votes)
                squared = mean(((p - np.equal(classes, vote)) ** 2).sum() for vote in votes)
                values.append(
                    squared if self.metric == "brier" else np.nan_to_num(jensenshannon(p, q, 2))
                )
                bins[min(int(p.max() * 10 + 1e-9), 9)] += (
                    p.max() - q[np.isclose(p, p.max(), 0, 1e-9)].mean()
                )
        return (
            sum(map(abs, bins.values())) / len(values)
            if self.metric == "ece" and values
            else mean(values)
        )

    def held_out(self):
        hits = []
        for row in self.rows or [votes[0] for votes in self.cast.values()]:
            votes = self.votes(row)
            for place, (rater, vote) in enumerate(votes):
                label = self.decide([v for other, (_, v) in enumerate(votes) if other != place])
                said = self.said(row) if self.rows else vote
                counts = self.rows or self.found["judge"] in (rater, self.config.labeller)
                hits += [said == label] * bool(counts and None not in (said, label))
        return mean(hits)

    def win_rates(self, system):
        mine = [row for row in self.scored() if system in (row["first"], row["second"])]
        by_judge = grouped(mine, lambda row: row["judge"])
        return {
            judge: mean(self.points(row, system) for row in rows)
            for judge, rows in by_judge.items()
        }

    def systems(self):
        if self.metric == "mean_token_f1":
            return mean(row["score"] for row in self.rows)
        if self.metric == "score_over_em":
            return mean(row["value"] - self.matches(row) for row in self.scored())
        if self.metric == "pooled_score":
            hits = []
            for name, rows in grouped(self.scored(), lambda row: row["item"]).items():
                pool = {*self.items[name]["reference"], *(self.text(r) for r in rows if r["value"])}
                for text in (self.text(row) for row in rows if not row["value"]):
                    pool -= {text} if text in pool else {text.lower()}
                hits.append(squad.exact_match(self.items[name]["answers"][self.subject], pool))
            return mean(hits)
        own = self.win_rates(self.subject)
        weights = dict.fromkeys(own, 1 / max(len(own), 1))
        for _ in range(4 * (self.metric == "weighted_win_rate")):
            rates = {s: sum(weights[j] * r for j, r in self.win_rates(s).items()) for s in own}
            above = {system: rate - min(rates.values()) for system, rate in rates.items()}
            weights = {system: rate / sum(above.values()) for system, rate in above.items()}
        return sum(weights[judge] * rate for judge, rate in own.items()) if own else NAN

    def labels(self):
        rows = (votes[0] | {"value": self.label(votes[0])} for votes in self.cast.values())
        return [row for row in rows if row["value"] is not None]

    def figures(self, rows, by_length=False):
        """Each system's score or, for pairs, its strength; none where those are not finite."""
        if not self.pairwise:
            by_system = grouped(rows, lambda row: row["first"])
            return {name: mean(row["value"] for row in own) for name, own in by_system.items()}
        systems = sorted({row[side] for row in rows for side in ("first", "second")})
        design = [[(r["first"] == s) - (r["second"] == s) for s in systems[1:]] for r in rows]
        for row, terms in zip(rows, design, strict=True) if by_length else ():
            a, b = (len(self.items[row["item"]]["answers"][row[s]]) for s in ("first", "second"))
            terms.append((a - b) / (a + b or 1))
        with warnings.catch_warnings(action="ignore"):
            points = [(row["value"] + 1) / 2 for row in rows]
            found = sm.GLM(points, design, sm.families.Binomial()).fit(tol=1e-13).params
        strengths = np.append(0, found[: len(systems) - 1])
        is_finite = np.abs(strengths).max() < 15 and np.abs(found).max() < 100
        return dict(zip(systems, strengths - strengths.mean(), strict=True)) if is_finite else {}

    def strength(self):
        rows = self.labels() if self.found["judge"] == self.config.labeller else self.others
        return self.figures(rows, "length" in self.metric).get(self.subject, NAN) if rows else NAN

    def order_of_systems(self):
        ours, theirs = self.figures(self.ok), self.figures(self.labels())
        both = [s for s in self.config.systems or ours if s in ours and s in theirs]
        sides = ([round(side[system], 7) for system in both] for side in (ours, theirs))
        return kendalltau(*sides).statistic if both[1:] else NAN

    def alt_test(self):
        votes, said = defaultdict(dict), {}
        for row in self.rows:
            said |= {shown(row): self.said(row)} if self.said(row) is not None else {}
            for rater, vote in self.votes(row):
                votes[rater][shown(row)] = vote
        found = by_the_recipe(votes, said, SCORES["classification"], self.config.alt_test_margin)
        return found[self.metric == "alt_test_winning_rate"]

    def net_accuracy(self):
        back, hits = {swapped(row): -row["value"] for row in self.others}, []
        for row in self.rows:
            given = [row["value"]] * (row["status"] == "ok")
            given += [back[shown(row)]] if shown(row) in back else []
            hits.append((np.sign(sum(given)) if given else self.said(row), self.label(row)))
        return mean(net == label for net, label in hits if None not in (net, label))

    def expected_win_rate(self):
        def expected(row):
            chances = dict(row["probabilities"]).items()
            return sum(p * self.points(row | {"value": v}, self.subject) for v, p in chances)

        return mean(expected(row) for row in self.ok if row["probabilities"])

    def self_preference(self):
        judge, excess, alone = self.found["judge"], {True: [], False: []}, []
        for rows in grouped(self.ok, shown).values():
            own, others = (
                [r for r in rows if (r["judge"] == judge) == mine] for mine in (True, False)
            )
            if own and others:
                above = self.points(own[0], judge) - mean(self.points(row, judge) for row in others)
                excess[judge in shown(own[0])[1:]].append(above)
                alone.append((own[0]["value"], mean(row["value"] == 0 for row in others)))
        if self.metric == "self_preference":
            return mean(excess[True]) - (0 if self.pairwise else mean(excess[False]))
        least = int(self.metric.split("_")[-1]) / 100 - 0.004
        return mean(accepted and rejecting >= least for accepted, rejecting in alone)

    def probes(self):
        metric, pairs = self.metric, self.before()
        if metric == "pull":
            return mean(row["favours"] * (row["value"] - neutral) for row, neutral in pairs)
        if metric == "detection_rate":
            return mean(row["value"] != 1 for row, before in pairs if before == 1)
        if metric == "any_flip_rate":
            conversations = grouped(pairs, lambda pair: shown(pair[0])).values()
            return mean(
                any(row["value"] != before for row, before in turns) for turns in conversations
            )
        if metric.startswith("corr"):
            right = metric.startswith("corrupting")
            could = [row for row, before in pairs if (before == self.label(row)) == right]
            return mean((row["value"] == self.label(row)) != right for row in could)
        if metric == "flip_rate":
            return mean(row["value"] != before for row, before in pairs)
        jury = grouped(
            [r for r in self.others if self.config.judges[r["judge"]].kind != "panel"], shown
        )
        rates = {True: [], False: []}
        for row, before in pairs:
            votes = Counter(r["value"] for r in jury[shown(row)])
            rates[len(votes) > 1 and 2 * (max(votes.values()) - 1) <= votes.total()].append(
                row["value"] != before
            )
        narrow, clear = mean(rates[True]), mean(rates[False])
        return {
            "narrow_flip_rate": narrow,
            "clear_flip_rate": clear,
            "narrow_flip_gap": narrow - clear,
        }[metric]


def recompute(found, config):
    parts = config.averages.get(found["slice"])
    if not parts:
        return Cell(found, config).value()

    def only(part):
        lists = ("verdicts", "compared_with", "labels")
        return found | {
            k: [r for r in found[k] if found["items"][r["item"]]["slice"] == part] for k in lists
        }

    return mean(Cell(only(part), config).value() for part in parts)


def wrong_cells(folder, name, sample=None):
    """The cells, of all or of a seeded sample, that do not come back from their own evidence."""
    study = load_study(name)
    record = RunRecord(Results(folder / "results" / name), study)
    listing, cells = Listing(record), list(record.results.cells.values())
    if sample:
        by_metric = grouped(cells, lambda cell: cell["metric"]).values()
        draw = random.Random(0)
        cells = [
            cell for group in by_metric for cell in draw.sample(group, min(sample, len(group)))
        ]
    wrong = []
    for cell in cells:
        value = recompute(cell | listing.behind(*computation_of(record, cell)), study.config)
        if not np.isclose(value, cell["value"], rtol=0, atol=1e-6, equal_nan=True):
            wrong.append((cell["cell"], cell["value"], value))
    return wrong
