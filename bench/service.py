"""The service's sections of the benchmark."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import pages, rush

SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "rush": partial(rush.on_both_databases, kills=False),
    "rush-with-kills": partial(rush.on_both_databases, kills=True),
    "idle": rush.idle,
    "small-class": partial(pages.time_everything, size=30),
    "large-class": partial(pages.time_everything, size=2000),
}
