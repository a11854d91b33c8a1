"""Warnings about hosted models that are gone, or that another model now answers for."""

import datetime
from collections.abc import Iterator, Mapping

from judgeaudit.calls.served import same_model
from judgeaudit.core.paths import PROVIDERS
from judgeaudit.study.models import Called, OpenAIModel
from judgeaudit.study.yaml_text import read_yaml


def retirements(models: Mapping[str, Called], today: datetime.date) -> Iterator[str]:
    """`models` are by their places in a study. One on the user's own server never retires."""
    hosted = {n: m for n, m in models.items() if isinstance(m, OpenAIModel) and not m.is_private}
    for retired, fate in read_yaml(PROVIDERS / "retired.yaml", "retired.yaml").items():
        names = [name for name, spec in hosted.items() if same_model(retired, spec.real_model)]
        if not names:
            continue
        if "unlisted" in fate:
            news = f"is probably gone, since it is not in {fate['unlisted']}"
        elif "rerouted_to" in fate:
            news = (
                f"is rerouted to {fate['rerouted_to']} since {fate['retired']}, so new replies "
                "come from that model, and may not say so"
            )
        elif datetime.date.fromisoformat(fate["retired"]) <= today:
            news = f"was retired on {fate['retired']}, so new calls will fail"
        else:
            news = f"retires on {fate['retired']}"
        yield f"{retired} ({', '.join(names)}) {news}."
