"""Options shared by the commands that turn labels into findings."""

from pathlib import Path
from typing import Annotated

import typer

Unit = Annotated[str, typer.Option(help="What to count: documents, people or sentences.")]
Unseen = Annotated[
    bool,
    typer.Option(
        "--unseen",
        help="The model, or the one behind the input's own `predicted`, never trained on the coded rows: "
        "use its scores as they are, without retraining.",
    ),
]
Finite = Annotated[
    bool,
    typer.Option("--finite", help="Make intervals about this input alone, not the population it comes from."),
]
AssumeRandom = Annotated[
    bool,
    typer.Option(
        "--assume-random",
        help="The coded rows are a random sample of the input, although the data suggest not.",
    ),
]
By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN",
        help='Compare a column\'s groups; may be repeated. Cross with "sex*site". Make bands with age:18,30,50 or '
        "age:by10 or date:year.",
    ),
]
Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        "-o",
        help="Also write a table (.csv, .xlsx, .parquet, .sav, .dta) or a figure (.svg, .png, .pdf). May be repeated.",
    ),
]
Tidy = Annotated[
    bool, typer.Option("--tidy", help="Give a .csv table one number a cell, as the other formats have.")
]
ShowSmall = Annotated[
    bool, typer.Option("--show-small", help="Show what 1 to 9 writers said. Not for publication.")
]
