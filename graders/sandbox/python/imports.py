"""A library behaves the same whether it was loaded before the fork, after it, or by a classmate."""

import importlib
import importlib.util
from collections.abc import Callable, Collection, Mapping
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from .surroundings import randomness_kept


def watch_imports(packages: Collection[str], adapt: Mapping[str, Callable[[Any], None]]) -> None:
    """`adapt` holds what to do to a module, by its name, once it has been loaded."""
    execute, libraries = SourceFileLoader.exec_module, {name.split(".")[0] for name in packages}

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        if (name := module.__name__).split(".")[0] not in libraries and name not in adapt:
            return execute(loader, module)
        with randomness_kept():
            execute(loader, module)
        if "__path__" in vars(module):
            _load_members_on_use(module)
        return adapt[name](module) if name in adapt else None

    SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]


def _load_members_on_use(package: ModuleType) -> None:
    """Else `import statsmodels` would give `statsmodels.api` only if that had been preloaded."""
    own = vars(package).get("__getattr__")

    def member(name: str) -> object:
        try:
            if own:
                return own(name)
            raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}")
        except AttributeError:
            full_name = f"{package.__name__}.{name}"
            is_public = name.isidentifier() and not name.startswith("_")
            if is_public and importlib.util.find_spec(full_name):
                return importlib.import_module(full_name)
            raise

    vars(package)["__getattr__"] = member
