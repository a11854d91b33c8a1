"""What the Snakefile's rules ask about the studies."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from judgeaudit.errors import JudgeauditError
from judgeaudit.study.load import default_studies, load_studies
from judgeaudit.workflow.launch import STUDIES_VARIABLE
from judgeaudit.workflow.stages import STAGES, dependencies, outputs
from judgeaudit.workflow.workspace import Workspace

JOB = f"{shlex.quote(sys.executable)} -P -m judgeaudit.workflow.job"
"""-P keeps a user's random.py, say, from shadowing a library."""


class Studies:
    def __init__(self, config: dict[str, Any]) -> None:
        from_launcher = json.loads(os.environ.get(STUDIES_VARIABLE, "[]"))
        try:
            self.studies = load_studies(from_launcher or config.get("studies") or default_studies())
            self.dependencies = {name: dependencies(study) for name, study in self.studies.items()}
        except JudgeauditError as error:
            print(error, file=sys.stderr)
            sys.exit(error.exit_status)

    def targets(self) -> list[Path]:
        return [p for name in self.studies for s in STAGES for p in outputs(s, Workspace(name))]

    def path(self, wildcards: Any) -> str:
        return str(self.studies[wildcards.study].path)

    def fingerprint(self, stage: str) -> Callable[[Any], str]:
        """A hash of the code, config keys and file contents that the stage depends on."""
        return lambda wildcards: self.dependencies[wildcards.study][stage].fingerprint


def tables(*names: str) -> list[str]:
    return [str(Workspace("{study}").table(name)) for name in names]


def stamp(stage: str) -> str:
    return str(Workspace("{study}").stamp(stage))


def log_of(stage: str) -> str:
    return f"work/{{study}}/logs/{stage}.log"
