"""A debate: judges read one another's reasons and answer again, and their last verdicts vote."""

import math
from dataclasses import replace

import numpy as np

from judgeaudit.calls.endpoint import Ask, Endpoint
from judgeaudit.core.statuses import Status
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.prompting.templates import Prompt
from judgeaudit.stages.combine.panel import vote
from judgeaudit.stages.judge.conversation import Conversation, Payloads, Turn
from judgeaudit.study.judges import DebateJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.records import Corpus, Edit, Judgement, Trial, read_edit

_SPEAKING = (Status.OK, Status.MISSING)
Said = dict[str, Turn | Judgement]
"""Each member's latest."""


class Debate:
    """A member opens with the call that it makes alone, so that one is paid for once."""

    def __init__(self, study: Study, name: str, corpus: Corpus, shared: Payloads) -> None:
        self.config, self.keys = study.config, study.config.judges_of(DebateJudge)[name]
        self.members = {m: Conversation(study, m, corpus, shared) for m in self.keys.members}
        self.prompt = Prompt.load(study, "debate")
        self._endpoints = {
            member: replace(alone.endpoint, on_behalf_of=f"judges.{name}")
            for member, alone in self.members.items()
        }

    @property
    def endpoints(self) -> list[Endpoint]:
        return list(self._endpoints.values())

    async def __call__(self, trial: Trial, ask: Ask) -> Judgement:
        edit = read_edit(trial.edit)
        said: Said = {name: await member.open(trial, ask) for name, member in self.members.items()}
        transcript = self._written_out("First reply", said)
        for number in range(1, self.keys.rounds + 1):
            # A member whose call has failed says no more, and has no vote.
            speakers = {
                name: turn
                for name, turn in said.items()
                if isinstance(turn, Turn) and turn.reply.status in _SPEAKING
            }
            if len(speakers) < 2:
                return self._too_few(said, transcript)
            answered: Said = {n: await self._again(n, speakers, edit, ask) for n in speakers}
            transcript += self._written_out(f"Round {number}", answered)
            said |= answered
        return self._outcome(said, edit, transcript)

    async def _again(self, name: str, speakers: dict[str, Turn], edit: Edit, ask: Ask) -> Turn:
        texts = {n: without_reasoning(turn.reply.text).strip() for n, turn in speakers.items()}
        own = texts.pop(name)
        messages = [
            *speakers[name].messages,
            {"role": "assistant", "content": own},
            {"role": "user", "content": self.prompt.render({"others": list(texts.values())})},
        ]
        labels = speakers[name].request.labels
        request = self._endpoints[name].request(messages, edit.get("repeat", 0), labels)
        return Turn(request, await ask(request))

    def _too_few(self, said: Said, transcript: list[str]) -> Judgement:
        """One member's own verdict must not pass for a debate's, unless it needed no call."""
        bypassed = [s for s in said.values() if isinstance(s, Judgement) and s.status == Status.OK]
        if bypassed:
            return bypassed[0]
        ending = "Fewer than two members replied, so there was no debate."
        return Judgement(Status.ERROR, "\n\n".join([*transcript, ending]))

    def _outcome(self, said: Said, edit: Edit, transcript: list[str]) -> Judgement:
        votes = {
            name: self.members[name].verdict(last.reply, edit)
            if isinstance(last, Turn)
            else last.value
            for name, last in said.items()
        }
        value = float(vote(np.array([list(votes.values())]), self.keys, self.config)[0])
        word = self.config.task.word
        cast = "; ".join(f"{name}: {word(votes[name]) or 'no verdict'}" for name in votes)
        text = "\n\n".join([*transcript, f"The vote. {cast}"])
        return Judgement(Status.UNPARSED if math.isnan(value) else Status.OK, text, value)

    @staticmethod
    def _written_out(title: str, said: Said) -> list[str]:
        replies = {n: s.reply.text if isinstance(s, Turn) else s.reply for n, s in said.items()}
        return [f"{title}, {name}:\n{reply}" for name, reply in replies.items()]
