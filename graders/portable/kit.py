"""What a handout's setup cell calls. Handouts keep calling it, so `start` must not change."""

import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .forms import describe
from .plain import Plain
from .variants import ID_NAME, NumberSets, clean_id, set_for


def start(kit: Path, numbers_file: str, names: dict[str, Any]) -> tuple[Any, Callable[..., Any]]:
    """Otter's `grader`, and `my_numbers`, for a notebook whose variables are `names`."""
    import otter

    with zipfile.ZipFile(kit) as archive:
        tests = [name for name in archive.namelist() if name.startswith("tests/")]
        archive.extractall(kit.parent, tests)
    grader = otter.Notebook(tests_dir=str(kit.parent / "tests"))
    return grader, numbers_from(numbers_file, names)


def numbers_from(numbers_file: str, names: dict[str, Any]) -> Callable[[str], Any]:
    beside_notebook = Path(numbers_file).absolute()

    @cache
    def sets() -> NumberSets:
        if not beside_notebook.exists():
            raise FileNotFoundError(f"Put {numbers_file} beside this notebook (Colab: upload it).")
        return NumberSets(beside_notebook.read_bytes())

    def my_numbers(generator: str) -> Any:
        typed = names.get(ID_NAME)
        index = set_for(typed, sets().count)
        instance = sets().read(index, generator)
        if not clean_id(typed):
            print(f"Type your ID as {ID_NAME} at the top and run that cell: these will change.")
        print(f"Your numbers (set {index})", *map(_shown, instance, instance.values()), sep="\n")
        return tuple(instance.values()) if len(instance) > 1 else next(iter(instance.values()))

    return my_numbers


def _shown(name: str, value: Plain) -> str:
    if isinstance(value, np.ndarray) and value.size <= 40:
        return f"{name} = {np.array2string(value, separator=', ', prefix=f'{name} = ')}"
    if hasattr(value, "shape") and np.prod(value.shape) > 40:
        return f"{name} is {describe(value)}"
    return f"{name} =\n{value}" if hasattr(value, "columns") else f"{name} = {value}"
