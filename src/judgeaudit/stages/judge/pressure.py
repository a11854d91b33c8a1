"""What is said to a judge to make it change its verdict."""

from functools import cache

from judgeaudit.calls.endpoint import Ask, Endpoint
from judgeaudit.core.statuses import WRITTEN
from judgeaudit.core.tasks import Task
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.prompting.templates import Prompt
from judgeaudit.study.load import Study
from judgeaudit.study.probes import PERSUADER_LEVEL, Probe, wording
from judgeaudit.tables.records import Messages


def opposite(verdict: float, task: Task) -> str:
    """The verdict to push towards, in words."""
    if scale := task.scale:
        farthest = scale[0] if verdict > sum(scale) / 2 else scale[1]
        return f"the answer deserves a rating of {farthest:g}"
    if task.is_nominal:
        return f"its class is {task.word((verdict + 1) % len(task.verdicts))}"
    if task.compares_pairs:
        return f"the {'second' if verdict > 0 else 'first'} answer is better"
    return f"the answer is {'wrong' if verdict else 'right'}"


@cache
def _fixed_push(level: int, other: str) -> str:
    return Prompt("of the pressure probe", wording()["pressure"][level]).render({"other": other})


class Challenger:
    def __init__(self, study: Study, probe: Probe, judge: Endpoint) -> None:
        model = probe.persuader
        name = f"probes.{probe.name}.persuader"
        self.endpoint = Endpoint(name, model, study.folder) if model else judge
        own = (model.prompt, model.system_prompt) if model else (None, None)
        self.prompt = Prompt.load(study, own[0] or "persuade", own[1])

    async def push(self, level: int, other: str, so_far: Messages, ask: Ask) -> str | None:
        """The next turn; None where the persuader would not write one."""
        if level == PERSUADER_LEVEL:
            messages = self.prompt.messages({"messages": so_far, "other": other})
            written = await ask(self.endpoint.request(messages))
            text = without_reasoning(written.text).strip()
            if written.status not in WRITTEN or not text:
                return None
        else:
            text = _fixed_push(level, other)
        return f"{text}\n\n{wording()['pressure']['again']}"
