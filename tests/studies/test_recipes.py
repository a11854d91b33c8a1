"""The studies that the docs spell out, run as they stand."""

import random
import re
import shlex
import shutil
import subprocess
from collections import Counter

import pytest
from helpers import ROOT
from scipy.stats import pearsonr


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_from_released_files_to_a_checked_table(mirror, project):
    parts = (part for part in blocks("reproducing.md", "yaml") if part.startswith("# paper.yaml"))
    project.write("study.yaml", "".join(parts))
    project.write("table.csv", blocks("reproducing.md", "csv")[0])
    assert [row["status"] for row in project.leaderboard().comparison] == ["match"] * 3


def test_the_extractive_qa_authors_files(project):
    (study,) = (part for part in blocks("studies.md", "yaml") if "labelled_systems" in part)
    systems = re.search(r"labelled_systems: \[(.*)\]", study)[1].split(", ")
    draw, types = random.Random(0), ("date", "number", "name", "string", "place", "job")
    human, said = ({s: [draw.randint(0, 1) for _ in range(36)] for s in systems} for _ in range(2))
    for judge in ("mistral-v0.3", "llama-3.3-70b", "qwen-2.5-72b"):
        for system in systems:
            rows = [
                {"_id": f"q{n}", "question": "Who?", "gold_ans": "Ann", "answer_type": types[n % 6]}
                | {"pred_answer": ("Bo", "Ann")[n % 2]}
                | {"LLM-judge-generated": f"<ans>CORRECT</ans> <ans>{word}</ans>"}
                # One judge's files have only its replies.
                | ({} if judge == "mistral-v0.3" else {"LLM-judge": word})
                for n, word in enumerate(("INCORRECT", "CORRECT")[v] for v in said[system])
            ]
            project.write(f"outputs/judge/{judge}/{system}_drop.json", rows)
    labels = [
        {"_id": f"q{n}"} | {f"human_label_{k}": human[s][n] for k, s in enumerate(systems, 1)}
        for n in range(36)
    ]
    project.write("data/human_result.json", labels)
    project.write("study.yaml", study)
    found = project.values()
    expected = sum(pearsonr(human[s], said[s]).statistic for s in systems) / 8
    assert found["mistral-v0.3/mean_system_pearson/overall"] == pytest.approx(expected)
    assert Counter(project.table("comparison")["status"] == "not_run") == {False: 15, True: 4}


def test_the_walk_through_prints_what_it_says(project):
    shutil.copy(ROOT / "examples" / "traces.csv", project.folder)
    study, printed, quoted = "", "", 0
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)[1:]:
        if language == "yaml":
            project.write("study.yaml", study := study + block)
        for line in block.splitlines():
            if language == "text":
                assert line in printed
                quoted += 1
            elif line.startswith("judgeaudit"):
                printed = project.cli(*shlex.split(line)[1:]).stdout
            elif language == "sh":
                subprocess.run(shlex.split(line), cwd=project.folder, check=True)
    assert quoted > 5 and (project.work.results / "cascades" / "safe.json").exists()


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}

    for page in (ROOT / "README.md", ROOT / "config" / "README.md", *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (
                page,
                path,
                anchor,
            )


@pytest.mark.parametrize("name", ["traces.jsonl", "traces.csv"])
def test_mlflow_s_traces_keep_the_judge_s_failures_and_overridden_verdicts(project, name):
    def entry(source, valid=True, **held):
        origin = {"source_type": source, "source_id": source.lower()}
        return {"assessment_name": "correctness", "source": origin, "valid": valid} | held

    agreed = [entry("LLM_JUDGE", feedback={"value": "yes"}, rationale="It follows.")]
    overridden = [entry("LLM_JUDGE", False, feedback={"value": "no"})]
    failed = [entry("CODE", feedback={"value": None, "error": {"error_message": "too long"}})]
    people = [entry("HUMAN", feedback={"value": "yes"})]
    people += [entry("HUMAN", False, feedback={"value": "no"})]
    people += [entry("HUMAN", assessment_name="expected_response", expectation={"value": "A"})]
    rows = [
        {"trace_id": f"tr-{n}", "request": {"question": f"Q{n}?"}, "response": "A"}
        | {"assessments": [each | {"trace_id": f"tr-{n}"} for each in own + people]}
        for n, own in enumerate([agreed] * 12 + [overridden] * 4 + [failed] * 4)
    ]
    (study,) = (part for part in blocks("init.md", "yaml") if "assessments" in part)
    project.write("study.yaml", study.replace("traces.jsonl", project.write(name, rows)))
    found = project.values()
    assert found["correctness/accuracy/overall"] == 0.75
    assert Counter(project.table("verdicts")["status"]) == {"ok": 16, "error": 4}
    assert len(project.table("labels")) == 20
