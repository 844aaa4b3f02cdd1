"""What leaves a study."""

from pathlib import Path
from typing import Annotated

import typer

from adjudica.cli.options import JsonOption, StudyOption, open_study
from adjudica.cli.output import print_json, say
from adjudica.codebooks.display import counted

app = typer.Typer(help="Write out the gold set or the labels.", no_args_is_help=True)


@app.command()
def gold(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the release.")],
    partial: Annotated[bool, typer.Option("--partial", help="Leave out what is still disputed.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier release in DIR.")] = False,
    study: StudyOption = None,
    json: JsonOption = False,
) -> None:
    """Write the gold set."""
    from adjudica.study.release.options import Options
    from adjudica.study.release.writing import export_gold

    with open_study(study) as opened:
        written = export_gold(opened, folder, Options(partial), replace=force)
    if json:
        print_json({"rows": len(written.gold), "basis": written.bases(), "left_out": written.reasons()})
        return
    say(f"Wrote {counted(len(written.gold), 'gold row')} to {folder}.")
    for why, count in written.reasons().items():
        say(f"Left out {count:,}: {why}.")


@app.command()
def labels(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ending in .csv, .jsonl or .parquet.")],
    study: StudyOption = None,
    json: JsonOption = False,
) -> None:
    """Write every current label, verdict and ruling, one to a row."""
    from adjudica.study.evidence import export_labels

    with open_study(study) as opened:
        written = export_labels(opened, file)
    if json:
        print_json(written._asdict())
    else:
        say(f"Wrote {written} to {file}.")
