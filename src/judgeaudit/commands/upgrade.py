"""The replies behind the first release's results, which kept them only under work/."""

import pandas as pd

from judgeaudit.core.errors import JudgeauditError
from judgeaudit.fingerprints.steps import Step
from judgeaudit.lineage.changes import provenance
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.tables.parquet import stored_hash
from judgeaudit.workflow.jobs import scratch_run
from judgeaudit.workflow.workspace import Workspace


def recover_replies(record: RunRecord, work: Workspace) -> dict[str, pd.DataFrame]:
    """By judge: from that table, or else again from the same inputs and the stored calls."""
    manifest, table = record.results.manifest, work.table("replies")
    if stored_hash(table) == manifest["tables"]["replies"]:
        replies = pd.read_parquet(table).merge(record.tables.trials, on="trial")
        return {str(judge): rows for judge, rows in replies.groupby("judge")}
    with scratch_run(record.study, work) as run:
        if not manifest["inputs"].items() <= provenance(run.graph.steps)["inputs"].items():
            cause = f"{record.results.folder} holds no replies, and its inputs have changed since"
            raise JudgeauditError(f"{cause}. Run the study.")
        run.until("judge")
        sources = run.graph.reads[Step("write_leaderboard")]
        return {by.judge: run.read(name, by.judge) for name, by in sources if by.judge}
