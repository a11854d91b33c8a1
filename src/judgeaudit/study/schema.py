"""Prints the JSON schema of study files; `make schema` stores it."""

import json

from judgeaudit.study.config import StudyConfig

schema = StudyConfig.model_json_schema()
# A study that extends another inherits what it would need.
schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
print(json.dumps(schema, indent=2, ensure_ascii=False))
