"""Prints the JSON schema of study files; `make schema` stores it."""

import json

from judgeaudit.study.config import StudyConfig


def schema_text() -> str:
    return json.dumps(StudyConfig.model_json_schema(), indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
