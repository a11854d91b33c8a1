"""The mappings by which a table's labels and recorded judges are read."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from judgeaudit.commands.init import scales
from judgeaudit.commands.init.choices import Choices, Doubt, Flag, Keys, Proposal, UnsettledError
from judgeaudit.commands.init.columns import (
    Column,
    determines,
    distinct,
    filtered,
    frame_of,
    is_copied,
)
from judgeaudit.commands.init.failed_calls import judges_told_of, status_keys
from judgeaudit.commands.init.graders import Grader, Graders
from judgeaudit.commands.init.texts import ABOUT, PAIR, WHO_SAYS, Roles
from judgeaudit.core.errors import listed
from judgeaudit.core.tasks import RATING, Task, plain_word
from judgeaudit.stages.dataset.layouts import SIDES
from judgeaudit.study.expressions import literal
from judgeaudit.study.judges import BEST
from judgeaudit.tables import vocabulary
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import nested
from judgeaudit.tables.user_table import clean_name

_OUR_NAMES = (*ABOUT, "rater", "repeat", "probability", "reply", "answer", PAIR[0])


@dataclass
class VerdictFiles:
    roles: Roles
    graders: Graders
    task: Task
    choices: Choices
    proposal: Proposal
    uses: dict[Column, list[str]] = field(default_factory=lambda: defaultdict(list))

    def labels_and_judges(self, file: Keys) -> tuple[Keys, Keys]:
        people, named = self.graders.people, defaultdict[str, list[Grader]](list)
        for grader in (grader for grader in self.graders.judges if not grader.by_row):
            named[grader.name].append(grader)
        judges = {
            name: self._mapping(own, file | self._once(own, "repeat"))
            for name, own in named.items()
        }
        if by_row := [grader for grader in self.graders.found if grader.by_row]:
            as_one = by_row[0].criterion or not by_row[1:]
            named_by = "judge" if self.roles["judge"] else "rater"
            for model, rows in self._rows_of_each_judge(file).items():
                own = {model: by_row} if as_one else {f"{model} {g.name}": [g] for g in by_row}
                for name, each in own.items():
                    judges[name] = self._mapping(each, rows | self._once(each, "repeat", named_by))
            for who in (who for who in self.roles["rater"] if who.models):
                file = filtered(file, f"!({' || '.join(map(who.equals, who.models))})")
        file = self._with_peoples_votes(file) | self._once(people, "rater")
        if not by_row:
            self.roles.found.pop("judge", None)
        if guessed := [g.column.name for g in people if not g.stated]:
            check = f"Check that these hold people's labels: {', '.join(guessed)}."
            self.proposal.remarks.append(f"{check} If a model gave them, say so with --judge.")
        labels = self._mapping(people, file, by_people=True) if people else {}
        return labels, {name: {"kind": "recorded"} | judge for name, judge in judges.items()}

    def _with_peoples_votes(self, file: Keys) -> Keys:
        """A platform also exports the votes that are drafts, were turned down or are a model's."""
        votes = [grader.column for grader in self.graders.people]
        for column in self.roles.free if votes else ():
            if column in votes or self.choices.names("ignore", column.name):
                continue
            if not (marks := self._marks_against(votes, column)):
                continue
            if any(self.choices.values.get(plain_word(mark)) != "" for mark in marks):
                answers = {
                    "no, leave out the votes of those rows": [
                        Flag("value", f"{m}=") for m in marks
                    ],
                    "yes": [Flag("ignore", column.name)],
                }
                if column.names_models:
                    answers["they are a judge's verdicts"] = [Flag("judge", c.name) for c in votes]
                question = f"Do votes count where {column.name} has {listed(marks)}?"
                raise UnsettledError(Doubt(question, answers))
            test = "!contains({}, {})" if column.holds_votes else "{} != {}"
            self.uses[column].append("which votes count")
            file = filtered(file, " && ".join(test.format(column.path, literal(m)) for m in marks))
        return file

    def _marks_against(self, votes: list[Column], column: Column) -> list[str]:
        is_status = vocabulary.is_a_status(column.name) and (
            self.roles["rater"] or self.roles.detailed_by(column) in votes
        )
        is_kind = vocabulary.is_called(column.last_name, vocabulary.RATER_KINDS)
        if not (is_status or (is_kind and not all(c.mentions(vocabulary.HUMANS) for c in votes))):
            return []
        has_vote = (frame_of(votes) != "").any(axis=1)
        for who in self.roles["rater"]:  # Those rows are a judge's already.
            has_vote &= ~who.cells.str.strip().isin(who.models)
        cells = column.cells[has_vote].unique()
        typed = sorted({as_text(word) for cell in cells for word in nested(cell) or [cell]})
        if is_status:
            return [
                word for word in typed if plain_word(word) in (*vocabulary.WITHDRAWN, "rejected")
            ]
        return [word for word in typed if vocabulary.names_a_model(word.strip(), as_judge=False)]

    def _rows_of_each_judge(self, file: Keys) -> dict[str, Keys]:
        if not (naming := self.roles["judge"]):
            mixed = ((who, model) for who in self.roles["rater"] for model in who.models)
            return {model: filtered(file, who.equals(model)) for who, model in mixed}
        if not self.roles.has_several_judges or self._is_unnamed_where_it_failed(naming):
            return {" ".join(name for column in naming for name in column.filled): file}
        found = {}
        for cells in frame_of(naming).drop_duplicates().map(clean_name).to_numpy():
            each = dict(zip(naming, cells, strict=True))
            if name := " ".join(column.as_name(cell) for column, cell in each.items() if cell):
                found[name] = filtered(file, " && ".join(c.equals(v) for c, v in each.items()))
            else:
                self.proposal.remarks.append(
                    f"Some rows have no {naming[0].name}, so a judge's verdict there is left out."
                )
        return found

    def _is_unnamed_where_it_failed(self, naming: list[Column]) -> bool:
        """Of the only judge. Left out, those rows would not lower its coverage."""
        verdicts = [grader.column for grader in self.graders.found if grader.by_row]
        one_row = not self.roles["item"] or all(is_copied(self.roles.about, c) for c in naming)
        return one_row and distinct(naming, (frame_of(naming + verdicts) != "").any(axis=1)) == 1

    def _once(self, graders: list[Grader], *told_apart_by: str) -> Keys:
        """A joined table copies a label to each judge's row, or a verdict to each rater's."""
        key = self.roles.of(*ABOUT, *told_apart_by)
        if self.roles["item"] and not all(determines(key, c) for c in self.roles.of(*WHO_SAYS)):
            return {"repeated": "last"} if all(is_copied(key, g.column) for g in graders) else {}
        return {}

    def _mapping(self, graders: list[Grader], file: Keys, by_people: bool = False) -> Keys:
        read, named = [grader.column for grader in graders], by_people and self.roles["rater"]
        names = [column.name for column in read]
        wanted = (*ABOUT, "rater" if by_people else "repeat")
        columns = self.roles.mapping(wanted, [n for n in _OUR_NAMES if n not in names])
        columns |= self.roles.unnamed_sides() if self.task.compares_pairs else {}
        layers = []
        for grader in graders:
            fixed = {"system": grader.system, "criterion": grader.criterion}
            if by_people and not named and len({other.name for other in graders}) > 1:
                fixed["rater"] = grader.name
            layer = {"verdict": grader.column.name} | {k: literal(v) for k, v in fixed.items() if v}
            layers.append(layer | ({} if by_people else self._about_calls(grader)))
            what = "people's labels" if by_people else "a judge's verdicts"
            self.uses[grader.column].append(f"{what} on {grader.criterion}".removesuffix(" on "))
        in_columns = by_people and not any(column.entry for column in read)
        if not layers[1:]:
            columns |= {ours: theirs for ours, theirs in layers.pop().items() if ours != theirs}
        elif in_columns and all(layer.keys() <= {"verdict", "rater"} for layer in layers):
            columns, layers = columns | {"verdict": [layer["verdict"] for layer in layers]}, []
        scale = None if by_people else scales.own_scale(read, self.task, self.choices)
        task = RATING.on(scale) if scale else self.task
        more = scales.values_of(read, task, self.choices, self.proposal, self._winners())
        if scale:
            more |= {"scale": list(scale), "pass_at": BEST}
            remark = f"{names[0]} holds scores. It passes from the one that fits the labels best."
            self.proposal.remarks.append(remark)
        return file | {k: v for k, v in (("columns", columns), ("stack", layers)) if v} | more

    def _winners(self) -> dict[str, str]:
        """A verdict may name the system that won. Which is A is clear only if the columns say."""
        systems = self.roles.systems
        if not (self.task.compares_pairs and systems):
            return {name: name for name in self.roles.paired_systems}
        words = (word for grader in self.graders.found for word in grader.column.words)
        letters = [word for word in words if vocabulary.pair_word(word) in SIDES]
        unclear = [] if tuple(map(vocabulary.pair_word, systems)) == SIDES else letters
        return dict.fromkeys(unclear, scales.UNSETTLED) | dict(zip(systems, SIDES, strict=True))

    @cached_property
    def _judges_of_statuses(self) -> dict[Column, list[Column]]:
        return {c: judges_told_of(c, self.graders, self.roles) for c in self.roles.statuses}

    def _about_calls(self, grader: Grader) -> Keys:
        """The judge's reply, and the rows where its call failed."""
        beside = [column for column in self.roles.free if column.entry == grader.column.entry]
        of_people = tuple(w for w in vocabulary.OF_PEOPLE if not grader.column.mentions((w,)))
        reasons = [
            column
            for column in beside
            if vocabulary.is_a_reply(column.title) and not column.mentions(of_people)
            if not column.mentions(("finish", "stop", "done"))  # Why a call ended.
            if column.filled and not (column.numbers and column.is_bookkeeping)
            if column not in (other.column for other in self.graders.found)
            if not self.choices.names("ignore", column.name)
        ]
        own = {*vocabulary.parts_of(grader.column.title)} - {*vocabulary.OF_SCORES}
        fit = {column: len(own & {*vocabulary.parts_of(column.title)}) for column in reasons}
        best = [column for column in reasons if fit[column] == max(fit.values())]
        if self.graders.people and not any(fit.values()):  # It could be a rater's.
            is_alone = not self.graders.judges[1:]
            best = [c for c in best if is_alone and c.mentions(vocabulary.JUDGE_NOUNS)]
        reply = best[:1]
        for column in reply:
            self.uses[column].append("a judge's reply")
        said = [status for status, own in self._judges_of_statuses.items() if grader.column in own]
        keys, telling = status_keys(grader.column, said, self.graders, self.roles, self.choices)
        for column in telling:
            self.uses[column].append("a judge's failures")
        reply = self.roles["reply"] or reply
        return ({"reply": reply[0].name} if reply else {}) | keys
