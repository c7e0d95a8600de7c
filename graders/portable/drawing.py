"""Read what a matplotlib figure shows from its artists, without rendering it."""

import sys
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Panel:
    """One pair of axes, in data coordinates."""

    points: NDArray[np.float64]  # A row (x, y) for each marker.
    lines: list[NDArray[np.float64]]  # Rows (x, y) for each line.
    bars: NDArray[np.float64]  # A row (start, width, length) for each bar.
    bar_labels: list[str]  # The category of each bar, or "".
    x_label: str
    y_label: str
    x_scale: str
    y_scale: str
    title: str
    layers: tuple[int, ...] = ()  # How many of the points each plotting call drew, in order.

    @property
    def empty(self) -> bool:
        return not (len(self.points) or self.lines or len(self.bars))


@dataclass(frozen=True)
class Drawing:
    """The panels of a figure that show something."""

    panels: list[Panel]
    # A PNG in base64, for a plot that shows more than its panels hold. Empty if none could be made.
    picture: str | None = None


def axes_of(value: Any) -> list[Any] | None:
    """The axes behind whatever pyplot, pandas or seaborn returned; None if it is no plot."""
    if "matplotlib.figure" not in sys.modules:
        return None
    from matplotlib.artist import Artist
    from matplotlib.container import BarContainer
    from matplotlib.figure import FigureBase

    if isinstance(value, FigureBase):
        return [axes for axes in value.figure.axes if value in (axes.figure, axes.figure.figure)]
    if isinstance(value, Artist):
        return [value.axes] if value.axes else None
    if type(value).__module__.startswith("seaborn") and hasattr(value, "figure"):
        return axes_of(value.figure)
    if type(value).__name__ == "module" and value.__name__ == "matplotlib.pyplot":
        return list(value.gcf().axes)
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    # `plt.plot`, `plt.hist` and `plt.subplots` return their artists in a list or tuple.
    if isinstance(value, list | tuple) and value and isinstance(value[-1], Artist | BarContainer):
        parts = [part for part in value if isinstance(part, Artist | BarContainer)]
        return list(dict.fromkeys(axes for part in parts for axes in axes_of(part) or []))
    return None


def read_drawing(value: object) -> Drawing | None:
    all_axes = axes_of(value)
    if all_axes is None:
        return None
    return Drawing([panel for panel in map(_panel, all_axes) if not panel.empty])


def _panel(axes: Any) -> Panel:
    from matplotlib.collections import PathCollection

    lines = [line for line in axes.lines if line.get_visible() and len(line.get_xydata())]
    in_data = [line for line in lines if line.get_transform() == axes.transData]
    markers = [line.get_xydata() for line in in_data if line.get_marker() not in _NO_STYLE] + [
        np.ma.filled(layer.get_offsets(), np.nan)
        for layer in axes.collections
        if isinstance(layer, PathCollection) and layer.get_visible()
    ]
    markers = list(map(_finite, markers))
    bars, bar_labels = _bars(axes)
    return Panel(
        points=np.vstack([np.empty((0, 2)), *markers]),
        lines=[_finite(line.get_xydata()) for line in in_data if line.get_ls() not in _NO_STYLE],
        bars=np.array(bars or _outline_bars(axes), dtype=float).reshape(-1, 3),
        bar_labels=bar_labels,
        x_label=axes.get_xlabel() or axes.figure.get_supxlabel(),
        y_label=axes.get_ylabel() or axes.figure.get_supylabel(),
        x_scale=axes.get_xscale(),
        y_scale=axes.get_yscale(),
        title=axes.get_title(),
        layers=tuple(map(len, markers)),
    )


_NO_STYLE = (None, "None", "none", "", " ")


def _finite(rows: Any) -> NDArray[np.float64]:
    table = np.array(rows, dtype=float)
    finite: NDArray[np.float64] = table[np.isfinite(table).all(axis=1)]
    return finite


def _bars(axes: Any) -> tuple[list[tuple[float, float, float]], list[str]]:
    from matplotlib.container import BarContainer

    bars, labels = [], []
    for group in (group for group in axes.containers if isinstance(group, BarContainer)):
        upright = group.orientation != "horizontal"
        categories = _categories(axes.xaxis if upright else axes.yaxis)
        for bar in group:
            x, y, width, height = bar.get_x(), bar.get_y(), bar.get_width(), bar.get_height()
            start, breadth, length = (x, width, height) if upright else (y, height, width)
            bars.append((start, breadth, length))
            labels.append(categories.get(round(start + breadth / 2), ""))
    return bars, labels


def _categories(axis: Any) -> dict[int, str]:
    """Tick labels that someone chose. Automatic ones are only numbers, and slow to lay out."""
    if type(axis.get_major_locator()).__name__ not in ("FixedLocator", "StrCategoryLocator"):
        return {}
    places = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(places)
    return {round(place): text for place, text in zip(places, texts, strict=True)}


def _outline_bars(axes: Any) -> list[tuple[float, float, float]]:
    """A histogram drawn as one outline: each level stretch of its top is a bar."""
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Polygon, StepPatch

    paths = [patch.get_path() for patch in axes.patches if isinstance(patch, Polygon | StepPatch)]
    for layer in axes.collections:
        paths += layer.get_paths() if isinstance(layer, PolyCollection) else []
    return sorted(
        (min(left, right), abs(right - left), top)
        for path in paths
        for (left, top), (right, level) in pairwise(np.asarray(path.vertices))
        if top == level != 0 and left != right
    )
