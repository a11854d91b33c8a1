import ast
import functools

import pytest

from judgeaudit.core.paths import PACKAGE
from judgeaudit.fingerprints.code import sources_of
from judgeaudit.fingerprints.dependencies import dependencies
from judgeaudit.fingerprints.steps import STAGES
from judgeaudit.study.load import load_study


@functools.cache
def imports_in(source):
    nodes = ast.walk(ast.parse(source.read_text()))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stages_code_hash_covers_all_that_it_imports(stage):
    steps = dependencies(load_study("nq301"))
    covered = sources_of(*next(steps[step].modules for step in steps if step.stage == stage))
    for node in (node for source in covered for node in imports_in(source)):
        if isinstance(node, ast.Import):
            assert not any(name.name.startswith("judgeaudit") for name in node.names)
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for name in (node.module, *(f"{node.module}.{n.name}" for n in node.names)):
                path = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
                assert path in covered or not path.exists()
    assert (PACKAGE / "stats" / "rankings.py" in covered) == (stage in ("metrics", "report"))
    assert (PACKAGE / "metrics" / "safeguards.py" in covered) == (stage == "report")
    assert any(path.name == "nq301.py" for path in covered) == (stage == "dataset")
