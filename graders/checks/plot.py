"""A plot, judged by what it draws and not by how it was made."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from graders.checks.base import Check, Known, Spec
from graders.checks.case import apply_rules
from graders.checks.definition import Function, locate
from graders.checks.verdict import Example, Verdict
from graders.errors import AuthorError
from graders.portable.drawing import Drawing, Panel
from graders.portable.forms import FormError, simplify
from graders.portable.plain import Floats, Plain
from graders.portable.selfcheck import read_plot

# As shares of an axis's range. A curve is drawn through points of the student's choosing.
POINT_TOLERANCE = 1e-3
LINE_TOLERANCE = 1e-2
_MOST_LAYERS = 12
_NEIGHBOURS = [complex(across, up) for across in (-1, 0, 1) for up in (-1, 0, 1)]


class PlotCheck(Check[Spec]):
    def answer_of(self, solution: Function, known: Known) -> Plain:
        import matplotlib

        matplotlib.use("agg")
        try:
            return super().answer_of(solution, known)
        finally:
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")

    def _drawn_by(self, solution: Function, known: Known) -> list[Panel]:
        drawing = self.shared_answer(solution, known)
        if not isinstance(drawing, Drawing) or not drawing.panels:
            raise AuthorError(f"{locate(solution)} must return a plot with points, lines or bars.")
        return drawing.panels

    def judge(self, answer: Plain, known: Known) -> Verdict:
        wanted = self._drawn_by(self.definition.reference, known)
        try:
            drawing = read_plot(answer)
        except FormError as error:
            return Verdict(0, f"`{self.name}` is {error}.")
        verdict = self._judge_panels(drawing.panels, wanted, known)
        if verdict.right or drawing.picture is None:
            return verdict
        lacking = "" if drawing.picture else " No picture could be made, so see the submission."
        message = f"Not yet marked. Staff mark this plot by eye.{lacking}"
        return Verdict(None, message, picture=drawing.picture)

    def _judge_panels(self, panels: list[Panel], wanted: list[Panel], known: Known) -> Verdict:
        if not panels:
            return Verdict(0, f"`{self.name}` is an empty plot.")
        complaint = self._complaint(panels, wanted, known)
        if not complaint:
            return Verdict(1)
        verdict = Verdict(
            0, complaint, example=Example({}, "\n".join(map(_summary, panels[:6])), None)
        )
        for mistake in self.definition.mistakes:
            mistaken = self._drawn_by(mistake.function, known)
            if all(any(_is_copy(panel, one) for panel in panels) for one in mistaken):
                return mistake.named_in(verdict)
        return verdict

    def _complaint(self, panels: list[Panel], wanted: list[Panel], known: Known) -> str:
        """Each wanted panel must be met by one of the student's; the nearest miss is reported."""

        def faults(panel: Panel, model: Panel) -> list[str]:
            found = [_data_fault(panel, model)] if self.definition.unique else []
            if not any(found):
                bound = {**known, "answer": panel, "expected": model}
                found.append(apply_rules(self.definition, bound).rule)
            return [fault for fault in [*found, *_axis_faults(panel, model)] if fault]

        for model in wanted:
            if fewest := min((faults(panel, model) for panel in panels), key=len):
                return " ".join(fewest)
        return ""

    def self_check(self, known: Known) -> dict[str, Plain]:
        return {"kind": "plot"}

    def instructions(self) -> str:
        return f"Assign the Figure or Axes to `{self.name}`. Use pyplot, pandas or seaborn."

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        yield from {"nothing": None, "an empty plot": Drawing([])}.items()
        model = self._drawn_by(self.definition.reference, known)[0]
        dot = replace(model, points=np.zeros((1, 2)), lines=[], bars=np.empty((0, 3)))
        yield "labels and one dot", Drawing([dot])


def _is_copy(panel: Panel, model: Panel) -> bool:
    labelled = [bool(one.x_label and one.y_label) for one in (panel, model)]
    has_fault = _data_fault(panel, model) or any(_axis_faults(panel, model))
    return not has_fault and labelled[0] == labelled[1]


def _data_fault(panel: Panel, model: Panel) -> str:
    if len(model.points) and not any(_same_points(some, model.points) for some in _data_of(panel)):
        if _same_points(panel.points[:, ::-1], model.points):
            return "The axes are the wrong way round: y against x puts x along the bottom."
        if not len(panel.points):
            return "The plot has no points; it needs a marker for each observation."
        return "The points are not those of the data that the problem names."
    if not all(any(_follows(line, curve) for line in panel.lines) for curve in model.lines):
        return "A line that the problem asks for is missing, or runs in the wrong place."
    if len(model.bars) and not _same_bars(panel, model):
        return "The bars do not have the right positions and lengths."
    return ""


def _data_of(panel: Panel) -> Iterator[Floats]:
    """The points that may be the data. Another layer may mark the mean or the fitted values."""
    yield panel.points
    if 1 < len(panel.layers) <= _MOST_LAYERS:
        layers = np.split(panel.points, np.cumsum(np.clip(panel.layers, 0, 2**31))[:-1].astype(int))
        for at, layer in enumerate(layers):
            yield layer
            yield np.vstack(layers[:at] + layers[at + 1 :])


def _same_points(got: Floats, wanted: Floats) -> bool:
    """As sets, since a highlighted point is drawn twice. An axis may count in thousands."""
    if not len(got):
        return False
    with np.errstate(all="ignore"):
        ratio = np.abs(got).max(axis=0) / np.abs(wanted).max(axis=0)
        unit = np.nan_to_num(10 ** np.round(np.log10(ratio)), nan=1, posinf=1)
        span = np.where(np.ptp(wanted, axis=0), np.ptp(wanted, axis=0), 1)
        got, wanted = np.nan_to_num(got / np.where(unit, unit, 1) / span), wanted / span
    return _each_is_near(got, wanted) and _each_is_near(wanted, got)


def _each_is_near(points: Floats, others: Floats) -> bool:
    """On a grid as fine as the tolerance, each point's square has one of the others in or by it."""
    with np.errstate(all="ignore"):
        here, there = (np.floor(rows / POINT_TOLERANCE) @ [1, 1j] for rows in (points, others))
    return bool(np.isin(here, np.unique(there)[:, None] + _NEIGHBOURS).all())


def _follows(line: Floats, curve: Floats) -> bool:
    """The line keeps to the curve, over at least half of its extent."""
    if len(line) < 2:
        return False
    line, curve = (rows[np.argsort(rows[:, 0])] for rows in (line, curve))
    low, high = max(line[0, 0], curve[0, 0]), min(line[-1, 0], curve[-1, 0])
    if not high - low >= np.ptp(curve[:, 0]) / 2:
        return False
    places = np.linspace(low, high, 200)
    error = np.abs(np.interp(places, *line.T) - np.interp(places, *curve.T)).max()
    return bool(error <= LINE_TOLERANCE * (np.ptp(curve[:, 1]) or np.abs(curve[:, 1]).max()))


def _same_bars(panel: Panel, model: Panel) -> bool:
    """Bars are paired by their labels where both plots have them, and else by position."""
    plots = (panel, model)
    if len(panel.bars) != len(model.bars):
        return False
    if all(len(one.bar_labels) == len(one.bars) and all(one.bar_labels) for one in plots):
        labels = [[simplify(label) for label in one.bar_labels] for one in plots]
        if sorted(labels[0]) == sorted(labels[1]):
            orders = [np.argsort(names, kind="stable") for names in labels]
            return _same_lengths(panel.bars[orders[0]], model.bars[orders[1]])
    return _same_lengths(*(one.bars[np.argsort(one.bars[:, 0])] for one in plots))


def _same_lengths(got: Floats, wanted: Floats) -> bool:
    error = np.abs(got[:, 2] - wanted[:, 2]).max()
    return bool(error <= POINT_TOLERANCE * np.abs(wanted[:, 2]).max())


def _axis_faults(panel: Panel, model: Panel) -> Iterator[str]:
    for axis in "xy":
        if getattr(model, f"{axis}_label") and not getattr(panel, f"{axis}_label").strip():
            yield f"The {axis} axis has no label."
        scale = getattr(model, f"{axis}_scale")
        if scale not in ("linear", getattr(panel, f"{axis}_scale")):
            yield f"The {axis} axis needs a {scale} scale."
    x, y, model_x, model_y = (
        set(re.findall(r"[^\W\d_]{3,}", label.casefold()))
        for label in (panel.x_label, panel.y_label, model.x_label, model.y_label)
    )
    only_x, only_y = model_x - model_y, model_y - model_x
    if x & only_y and y & only_x and not (x & only_x or y & only_y):
        yield "The two axis labels are swapped."


def _summary(panel: Panel) -> str:
    counts = {"point": len(panel.points), "line": len(panel.lines), "bar": len(panel.bars)}
    drawn = ", ".join(f"{n} {thing}{'s' * (n > 1)}" for thing, n in counts.items() if n)
    return (
        f"{drawn}; x axis {panel.x_label[:60]!r} ({panel.x_scale[:20]}), "
        f"y axis {panel.y_label[:60]!r} ({panel.y_scale[:20]})"
    )
