"""An answer and its interval, against what is assumed of a column's missing cells."""

from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bnwidget.answers.questions.answer import capital
from bnwidget.views.draw.palette import LIGHT
from bnwidget.views.figures.style import plain_text, series, styled

_TITLE_LINE, _AXIS_LINE = 48, 40  # characters, so that they fit a narrow page


def sensitivity_figure(table: pd.DataFrame) -> go.Figure:
    """Of the result of `fit.sensitivity`."""
    facts, (line, tip, *_) = table.attrs, series(2)
    x, shifts = table["assumed"].tolist(), table.index.to_numpy()
    figure = go.Figure()
    figure.add_scatter(
        x=[*x, *x[::-1]],
        y=[*table["high"], *table["low"][::-1]],
        name=f"{100 * facts['confidence']:g}% interval",
        mode="none",
        fill="toself",
        fillcolor=line.colour,
        opacity=0.2,
        hoverinfo="skip",
    )
    figure.add_scatter(
        x=x, y=table["estimate"].tolist(), name="Estimate", mode="lines", line=line.line
    )
    marks = [("Tipping point", facts["tipping_point"], tip), ("As the fit expects", 0.0, line)]
    for name, shift, style in marks:
        if shift is not None:
            figure.add_scatter(
                x=[facts["expected"] + shift],
                y=[float(np.interp(shift, shifts, table["estimate"]))],
                name=name,
                mode="markers",
                marker={**style.marker, "size": 11},
            )
    start = table.loc[0.0]
    levels = [start["low"], start["high"]] if facts["threshold"] is None else [facts["threshold"]]
    figure.add_scatter(
        x=[x[0], x[-1], None] * len(levels),
        y=[y for level in levels for y in (level, level, None)],
        name="Its interval there" if facts["threshold"] is None else "Threshold",
        mode="lines",
        line={"color": LIGHT["muted"], "dash": "dot", "width": 1.5},
        hoverinfo="skip",
    )
    figure.update_xaxes(title_text=_lines(facts["assumed"], _AXIS_LINE))
    figure.update_xaxes(tickformat=".1~%" if facts["assumed_is_share"] else None)
    figure.update_yaxes(tickformat=".2~%" if facts["answer_is_share"] else None)
    title = _lines(facts["answer"], _TITLE_LINE)
    extra = 21 * title.count("<br>")
    return styled(figure, title=title, height=400 + extra).update_layout(
        margin_t=48 + extra, title_y=1 - (28 if extra else 14) / (400 + extra)
    )


def _lines(words: str, width: int) -> str:
    return "<br>".join(map(plain_text, wrap(capital(words), width)))
