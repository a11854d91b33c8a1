"""Where the workflow's own files are, in a wheel or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
STUDIES = BUNDLED / "config" / "studies"
PROMPTS = BUNDLED / "config" / "prompts"
REFERENCE = BUNDLED / "results" / "reference"
PROVIDERS = BUNDLED / "config" / "providers"
FORMATS = BUNDLED / "config" / "formats"
