"""Draw lines against a logarithmic axis, as for a learning curve."""

import numpy as np

from notelens.report.figures.chart import Lines
from notelens.report.figures.forest import linear_scale
from notelens.report.figures.sheet import WIDTH, Margins, Sheet, dot_style

_HEIGHT, _LEFT, _RIGHT, _ABOVE, _BELOW = 190, 36, 14, 6, 30


def sheet(chart: Lines) -> Sheet:
    """The whole figure. Intervals are pale bands."""
    drawn = Sheet(Margins(chart), _ABOVE + _HEIGHT + _BELOW)
    axes = drawn.axes(_LEFT, drawn.top + _ABOVE, WIDTH - _LEFT - _RIGHT, _HEIGHT)
    tables = [
        np.array([(x, mark.value, mark.low, mark.high) for x, mark in points], float).reshape(-1, 4)
        for points in chart.points
    ]
    for series, (across, values, lows, highs) in zip(chart.key, map(np.transpose, tables), strict=True):
        axes.fill_between(across, lows, highs, color=series.colour, alpha=0.12, linewidth=0)
        axes.plot(across, values, linewidth=1.2, clip_on=False, **dot_style(series))
    every = np.concatenate(tables)
    limits, ticks = linear_scale(every[:, 1:][np.isfinite(every[:, 1:])].tolist(), 6)
    axes.set(xscale="log", xlabel=chart.across, ylabel=chart.axis, yticks=ticks, ylim=limits)
    axes.set_xticks(places := np.unique(every[:, 0]), [f"{each:,.7g}" for each in places])
    axes.minorticks_off()
    axes.grid(axis="y")
    return drawn
