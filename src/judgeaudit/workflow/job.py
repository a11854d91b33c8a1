"""Runs one stage of one study. It is every rule's command."""

import argparse
import gc
import importlib
import json
import os
import shutil
import sys
import threading
import time
import traceback
from dataclasses import asdict
from pathlib import Path

from judgeaudit.errors import JudgeauditError
from judgeaudit.events import emit
from judgeaudit.study.load import Study, load_study
from judgeaudit.workflow.stages import STAGES, Dependencies, dependencies, stage_module
from judgeaudit.workflow.workspace import Workspace

LAUNCHER_VARIABLE = "JUDGEAUDIT_LAUNCHER"
STUDIES_VARIABLE = "JUDGEAUDIT_STUDIES"
OFFLINE_VARIABLE = "JUDGEAUDIT_OFFLINE"


def run_stage(stage: str, study: Study, work: Workspace, depends_on: Dependencies) -> None:
    work.written, work.notes = {}, []
    work.stamp(stage).parent.mkdir(parents=True, exist_ok=True)
    work.stamp(stage).unlink(missing_ok=True)
    importlib.import_module(f"judgeaudit.{stage_module(stage)}").run(study, work)
    stamp = {**asdict(depends_on), "tables": work.written, "notes": work.notes}
    work.stamp(stage).write_text(json.dumps(stamp, indent=1), encoding="utf-8")


def run_in_process(study: Study, work: Workspace, until: str = "publish") -> None:
    """Run the stages one after another, without Snakemake."""
    shutil.rmtree(work.ledger, ignore_errors=True)
    for stage, depends_on in dependencies(study).items():
        run_stage(stage, study, work, depends_on)
        if stage == until:
            return


def run_shard(stage: str, study: Study, work: Workspace) -> None:
    from judgeaudit.calls.runner import fill_shard

    module = importlib.import_module(f"judgeaudit.{stage_module(stage)}")
    fill_shard(study, work, stage, module.jobs(study, work))


def _end_with_launcher() -> None:
    """A job that outlived a killed launcher would go on spending, unseen."""
    host, _, process = os.environ.get(LAUNCHER_VARIABLE, "").rpartition(":")
    while host == os.uname().nodename:
        try:
            os.kill(int(process), 0)
        except ProcessLookupError:
            os._exit(1)
        time.sleep(0.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("study")
    parser.add_argument("--shard", type=int, help="Only make the calls of this shard.")
    arguments = parser.parse_args()
    threading.Thread(target=_end_with_launcher, daemon=True).start()
    about = {"stage": arguments.stage}
    try:
        paths = {
            Path(path).stem: path for path in json.loads(os.environ.get(STUDIES_VARIABLE, "[]"))
        }
        study = load_study(paths.get(arguments.study, arguments.study))
        about["study"] = study.name
        work = Workspace(study.name, offline=bool(os.environ.get(OFFLINE_VARIABLE)))
        if arguments.shard is not None:
            work.shard = arguments.shard, study.config.shards
            run_shard(arguments.stage, study, work)
            return 0
        emit("started", **about)
        run_stage(arguments.stage, study, work, dependencies(study)[arguments.stage])
    except JudgeauditError as error:
        message, status = str(error), error.exit_status
    except OSError as error:
        message, status = f"The {arguments.stage} stage could not use a file: {error}", 1
    except Exception as error:
        traceback.print_exc()
        message, status = f"The {arguments.stage} stage failed unexpectedly: {error!r}", 1
        message += f"\nThe traceback is in work/{about.get('study')}/logs/."
    else:
        emit("finished", **about)
        return 0
    emit("failed", message=message, status=status, **about)
    print(message, file=sys.stderr)
    return status


if __name__ == "__main__":
    # Importing makes millions of objects that never die, and looking through them is wasted.
    gc.set_threshold(100_000, 50, 100)
    status = main()
    gc.freeze()
    sys.exit(status)
