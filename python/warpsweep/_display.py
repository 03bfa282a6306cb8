"""Results as text for a terminal and as HTML for a notebook. All text is escaped here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

_CHART_COLUMNS = 300
# A notebook would otherwise typeset whatever lies between two dollar signs.
_PLAIN = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class View:
    title: str = ""
    costs: str = ""
    code: str = ""
    curve: "pd.Series[float] | None" = None
    tables: Sequence[pd.DataFrame] = ()
    headline: str = ""
    points: Sequence[Sequence[str]] = ()

    def heading(self) -> str:
        return f"{self.title}, with {self.costs}" if self.costs else self.title

    def text(self) -> str:
        verdict = [self.headline, *(f"  {label}: {text}" for label, text in self.points)]
        parts = [self.heading(), self.code, *(table.to_string() for table in self.tables)]
        return "\n\n".join(filter(None, [*parts, "\n".join(filter(None, verdict))]))

    def html(self, table: str = "") -> str:
        points = (f"<li><b>{escape(label)}:</b> {escape(text)}</li>" for label, text in self.points)
        parts = [
            self.title and f"<p>{escape(self.heading())}</p>",
            self.code and f"<pre>{escape(self.code)}</pre>",
            "" if self.curve is None else _chart(self.curve),
            table,
            *(own.to_html(escape=True, border=0) for own in self.tables),
            self.headline and f"<p><b>{escape(self.headline)}</b></p>",
            f"<ul>{''.join(points)}</ul>" if self.points else "",
        ]
        return f'<div class="{_PLAIN}">{"".join(parts)}</div>'


class Shown:
    def _view(self) -> View:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        return self._view().html()


def _chart(curve: "pd.Series[float]") -> str:
    """Each column keeps its highest and lowest value, so that no fall is hidden."""
    values = curve.dropna().to_numpy()
    if len(values) < 2 or values.min() == values.max():
        return ""
    pieces = np.array_split(values, min(len(values), _CHART_COLUMNS))
    ends = np.array([p[np.sort([p.argmin(), p.argmax()])] for p in pieces]).reshape(-1)
    heights = 98 - 96 * (ends - values.min()) / (values.max() - values.min())
    places = np.linspace(0, 600, len(ends))
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(places, heights, strict=True))
    return (
        '<svg viewBox="0 0 600 100" width="600" style="max-width:100%" role="img">'
        f"<title>Equity, between {values.min():,.0f} and {values.max():,.0f}</title>"
        f'<polyline points="{line}" fill="none" stroke="currentColor"/></svg>'
    )


def figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.2f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"
    return "" if value is None else str(value)


def side_by_side(columns: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: {key: figure(value) for key, value in own.items()} for name, own in columns.items()}
    )


def params_text(params: Mapping[str, float]) -> str:
    return " ".join(f"{name}={value!r}".removesuffix(".0") for name, value in params.items())
