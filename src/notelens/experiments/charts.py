"""A table's plot, as a chart for `report.figures` to draw."""

from notelens.experiments.table import TUNING, Plot, ResultTable, kind_of
from notelens.report.figures.chart import Chart, Forest, Lines, Mark, Panel, Row, Series


def chart(table: ResultTable) -> Chart | None:
    """The chart that the table asks for, if any."""
    if table.plot is None or not table.rows:
        return None
    return (_dots if table.plot.kind == "dots" else _lines)(table, table.plot)


def _key(names: list[str], columns: list[str]) -> list[Series]:
    """Held-out scores get the first colours, and tuning scores are hollow."""
    order = sorted(names, key=lambda name: kind_of(name) == TUNING)
    return [
        Series.numbered(name, order.index(name), kind_of(column) == TUNING)
        for name, column in zip(names, columns, strict=True)
    ]


def _mark(table: ResultTable, row: int, column: str, series: Series) -> Mark:
    cells = dict(zip(table.header, table.rows[row], strict=True))
    value, low, high = (
        None if (cell := cells.get(column + end)) is None else float(cell) for end in ("", " from", " to")
    )
    interval = "" if low is None else f" ({low:.2f} to {high:.2f})"
    return Mark(series, value, low, high, "undefined" if value is None else f"{value:.2f}{interval}")


def _note(table: ResultTable, plot: Plot, drawn_as: str) -> str:
    return f"{drawn_as} are 95% intervals." if f"{plot.columns[0]} from" in table.header else ""


def _dots(table: ResultTable, plot: Plot) -> Forest:
    key = _key(list(plot.columns), list(plot.columns))
    rows = range(len(table.rows))
    return Forest(
        description=f"Plot of {table.title}",
        axis=plot.axis,
        key=key,
        note=_note(table, plot, "Lines"),
        rows=[Row(plot.by.format_map(dict(zip(table.header, row, strict=True)))) for row in table.rows],
        panels=[Panel("", [[_mark(table, row, each.name, each) for each in key] for row in rows])],
        column=plot.axis,
    )


def _lines(table: ResultTable, plot: Plot) -> Lines:
    across = [float(cell or 1) for cell in table.column(plot.by)]
    owners = table.column(plot.series) if plot.series else [None] * len(across)
    lines = [(owner, column) for owner in dict.fromkeys(owners) for column in plot.columns]
    key = _key([str(owner or column) for owner, column in lines], [column for _, column in lines])
    return Lines(
        description=f"Plot of {table.title}",
        axis=plot.axis,
        across=f"{plot.by} (logarithmic scale)",
        key=key,
        note=_note(table, plot, "Bands"),
        points=[
            [
                (across[row], _mark(table, row, column, series))
                for row, own in enumerate(owners)
                if own == owner
            ]
            for series, (owner, column) in zip(key, lines, strict=True)
        ],
    )
