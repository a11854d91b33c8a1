"""The names of slices and cells."""

from judgeaudit.tasks import BASELINE

CELL_KEY = ["judge", "metric", "subject", "slice", "probe"]
_ESCAPES = str.maketrans({"%": "%25", "/": "%2F", "@": "%40"})


def slice_name(criterion: str, name: str) -> str:
    return f"{criterion}:{name}" if criterion else name


def cell_id(judge: str, metric: str, subject: str, slice_: str, probe: str = BASELINE) -> str:
    """judge/metric[/subject]/slice[@probe]"""
    path = "/".join(part.translate(_ESCAPES) for part in (judge, metric, subject, slice_) if part)
    return path if probe == BASELINE else f"{path}@{probe.translate(_ESCAPES)}"
