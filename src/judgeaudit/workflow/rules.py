"""What the Snakefile's rules ask about the studies."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from judgeaudit.errors import JudgeauditError
from judgeaudit.study.judges import LiveJudge
from judgeaudit.study.load import default_studies, load_studies
from judgeaudit.study.models import LocalModel
from judgeaudit.workflow.job import STUDIES_VARIABLE
from judgeaudit.workflow.stages import STAGES, dependencies, outputs
from judgeaudit.workflow.workspace import Workspace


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

    def start_run(self) -> None:
        """A budget holds for one run."""
        for name in self.studies:
            shutil.rmtree(Workspace(name).ledger, ignore_errors=True)

    def shards(self, stage: str) -> Callable[[Any], list[str]]:
        """The jobs that make a stage's calls before it. With one shard, it makes them itself."""

        def of_study(wildcards: Any) -> list[str]:
            config = self.studies[wildcards.study].config
            calls = config.generate if stage == "generate" else config.judges_of(LiveJudge)
            numbers = range(config.shards if calls and config.shards > 1 else 0)
            return [shard_of(stage).format(study=wildcards.study, shard=n) for n in numbers]

        return of_study

    def resources(self, stage: str, sharded: bool = False) -> dict[str, Callable[[Any], Any]]:
        """What a job that may make calls asks of a cluster: a day, and a GPU for a local model."""

        def models(wildcards: Any) -> list[Any]:
            config = self.studies[wildcards.study].config
            roles = [(role, m) for probe in config.probes for role, m in probe.models.items()]
            found = {
                "generate": [*config.generate.values()],
                "perturb": [model for role, model in roles if role != "persuader"],
                "judge": [
                    *config.judges_of(LiveJudge).values(),
                    *(m for r, m in roles if r == "persuader"),
                ],
            }[stage]
            return found if sharded or config.shards == 1 or stage == "perturb" else []

        def local(wildcards: Any) -> list[LocalModel]:
            return [model for model in models(wildcards) if isinstance(model, LocalModel)]

        return {
            "runtime": lambda wildcards: 24 * 60 if models(wildcards) else 60,
            "mem_mb": lambda wildcards: 32_000 if local(wildcards) else 4_000,
            "gpu": lambda wildcards: (
                1 if any(m.device != "cpu" for m in local(wildcards)) else None
            ),
        }

    def shell_prefix(self) -> str:
        """Defines the rules' one command. As params, its paths would rerun a folder that moved."""
        paths = json.dumps([str(study.path) for study in self.studies.values()])
        # -P keeps a user's random.py, say, from shadowing a library.
        job = shlex.join([sys.executable, "-P", "-m", "judgeaudit.workflow.job"])
        function = f'judgeaudit_job() {{ {STUDIES_VARIABLE}={shlex.quote(paths)} {job} "$@"; }}'
        # Snakemake formats the prefix.
        return f"set -euo pipefail; {function};".replace("{", "{{").replace("}", "}}")

    def fingerprint(self, stage: str) -> Callable[[Any], str]:
        """A hash of the code, config keys and file contents that the stage depends on."""
        return lambda wildcards: self.dependencies[wildcards.study][stage].fingerprint


def tables(*names: str) -> list[str]:
    return [str(Workspace("{study}").table(name)) for name in names]


def stamp(stage: str) -> str:
    return str(Workspace("{study}").stamp(stage))


def log_of(stage: str) -> str:
    return f"work/{{study}}/logs/{stage}.log"


def shard_of(stage: str) -> str:
    return f"work/{{study}}/shards/{stage}-{{shard}}.done"
