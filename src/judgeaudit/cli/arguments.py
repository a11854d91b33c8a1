"""Arguments that several commands take."""

from typing import Annotated

import typer

StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="A bundled name or a YAML file.")]
StudyOrResults = Annotated[
    str, typer.Argument(metavar="STUDY", help="A bundled name, a YAML file or a results folder.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]
Offline = Annotated[bool, typer.Option("--offline", help="Make no call; fail if any is missing.")]
Cores = Annotated[int | None, typer.Option(min=1, help="Jobs at once. By default, all.")]
