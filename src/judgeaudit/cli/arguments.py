"""Arguments that several commands take."""

from typing import Annotated

import typer

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A bundled name or a YAML file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]
