"""Figures that open and close as under Jupyter's inline backend, but are never rendered."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...portable.drawing import axes_of
from .shell import do_nothing

_PYPLOT = "matplotlib.pyplot"


def font_cache(cache: Path) -> dict[str, bytes]:
    """matplotlib's list of fonts, which takes a second or more to make, and is made once."""
    folder = cache / f"matplotlib-{version('matplotlib')}"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp())
    os.environ["MPLCONFIGDIR"] = str(folder)
    if not any(folder.glob("fontlist*.json")):
        subprocess.run([sys.executable, "-c", "import matplotlib.font_manager"], check=True)
    return {path.name: path.read_bytes() for path in folder.glob("fontlist*.json")}


class Plots:
    def __init__(self) -> None:
        self.last_shown: Any = None
        self.adaptations = {"matplotlib": _keep_backend, _PYPLOT: self._adapt_pyplot}

    def _adapt_pyplot(self, plt: Any) -> None:
        current_figure = plt.gcf

        def gcf() -> Any:
            fresh = not plt.get_fignums()
            figure = current_figure()
            if fresh:
                figure.stands_for = self.last_shown
            return figure

        plt.switch_backend("agg")
        plt.gcf, plt.show = gcf, lambda *_, **__: self.show()
        plt.switch_backend = plt.pause = do_nothing
        for method in ("draw", "savefig", "show", "tight_layout", "waitforbuttonpress"):
            setattr(plt.Figure, method, do_nothing)

    def show(self) -> None:
        if (plt := sys.modules.get(_PYPLOT)) and (numbers := plt.get_fignums()):
            drawn = [figure for figure in map(plt.figure, numbers) if _has_data(figure)]
            self.last_shown = drawn[-1] if drawn else self.last_shown
            plt.close("all")

    def current(self, value: object) -> Any:
        """The figure that `answer = plt` means at this moment. None for any other value."""
        plt = sys.modules.get(_PYPLOT)
        return plt.gcf() if plt and value is plt else None

    def meant_by(self, value: Any) -> object:
        """After `plt.show()`, `plt.gcf()` is a new, empty figure. The student means the old one."""
        value = self.current(value) or value
        if _PYPLOT not in sys.modules or not type(value).__module__.startswith("matplotlib"):
            return value
        axes = axes_of(value)
        figure = axes[0].figure if axes else value
        shown = getattr(figure, "stands_for", None)
        return shown if shown and not _has_data(figure) else value


def _keep_backend(matplotlib: Any) -> None:
    matplotlib.use = do_nothing


def _has_data(figure: Any) -> bool:
    return any(axes.has_data() for axes in figure.axes)
