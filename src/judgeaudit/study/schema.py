"""Prints the JSON schema of study files; `make schema` stores it."""

import json

from judgeaudit.study.config import StudyConfig


def schema_text() -> str:
    schema = StudyConfig.model_json_schema()
    # A study that extends another inherits what it would need.
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
