"""The service's sections of the benchmark."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import pages, rush

SECTIONS: dict[str, Callable[[Path, Path], None]] = {
    "rush": rush.calm,
    "rush-with-kills": rush.with_kills,
    "idle": rush.idle,
    "small-class": partial(pages.time_everything, size=30),
    "large-class": partial(pages.time_everything, size=2000),
}
