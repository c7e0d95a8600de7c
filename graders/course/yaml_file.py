"""Read an author's YAML, and report each fault with its file, line and remedy."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from graders.errors import AuthorError

Model = TypeVar("Model", bound=BaseModel)
Keys = Sequence[str | int]

LARGEST_FILE = 1_000_000
# What double quotes make of \top, \beta, \frac, \rho, \vec, \alpha, \epsilon, \Lambda and \Phi.
_EATEN_BACKSLASH = re.compile(r"[\a\b\f\v\x1b]|[\u2028\u2029][a-z]|\$[^$]*[\t\r][a-z]")


@dataclass(frozen=True)
class YamlFile:
    path: Path
    contents: Any

    @classmethod
    def read(cls, path: Path) -> "YamlFile":
        try:
            if path.stat().st_size > LARGEST_FILE:
                raise AuthorError(f"{path}: it is over {LARGEST_FILE:,} bytes. Put data in a CSV.")
            contents = YAML().load(path)
        except OSError as error:
            raise AuthorError(f"{path}: {error.strerror}.") from None
        except RecursionError:
            raise AuthorError(f"{path}: it is nested too deeply.") from None
        except (YAMLError, ValueError) as error:
            raise AuthorError(_syntax_fault(path, error)) from None
        if not isinstance(contents, dict):
            raise AuthorError(f"{path}:1: it needs `key: value` lines, starting with `title:`.")
        return cls(path, contents)

    def fault(self, keys: Keys, message: str) -> AuthorError:
        """An error at the deepest of `keys` that the file has."""
        node, line = self.contents, 0
        for key in keys:
            try:
                line = node.lc.data[key][0]
                node = node[key]
            except (AttributeError, LookupError, TypeError):
                break
        return AuthorError(f"{self.path}:{line + 1}: {message}")

    def validate(self, model: type[Model], *keys: str) -> Model:
        node = self.contents
        for key in keys:
            node = node[key]
        try:
            valid = model.model_validate(node)
        except ValidationError as error:
            faults = [
                str(self.fault([*keys, *each["loc"]], _explain(each, model)))
                for each in error.errors()[:10]
            ]
            raise AuthorError("\n".join(dict.fromkeys(faults))) from None
        for key, text in node.items():
            if isinstance(text, str) and _EATEN_BACKSLASH.search(text):
                remedy = "Use single quotes, or a `|` block."
                raise self.fault([*keys, key], f"double quotes ate a backslash. {remedy}")
        return valid


def suggest(word: object, words: Iterable[str]) -> str:
    known = list(words)
    near = difflib.get_close_matches(str(word).lower(), known, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Choose from: {', '.join(known) or '(none)'}."


def _syntax_fault(path: Path, error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).splitlines()[0]
    if "duplicate key" in problem:
        problem, remedy = problem.partition(" with value")[0], "Rename or remove one of them."
    elif hasattr(error, "encoding"):
        remedy = "Save the file as UTF-8."
    else:
        remedy = "Indent with spaces, and put text with `:` or `\\` in it in a `|` block."
    return f"{path}:{mark.line + 1 if mark else 1}: {problem}. {remedy}"


def _explain(error: Any, model: type[BaseModel]) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        for key in error["loc"][:-1]:
            inner: Any = model.model_fields[key].annotation if key in model.model_fields else None
            inner = next(iter(getattr(inner, "__args__", ())), inner)
            model = inner if hasattr(inner, "model_fields") else model
        return f"unknown key `{name}`. {suggest(error['loc'][-1], model.model_fields)}"
    if error["type"] == "missing":
        return f"`{name}` is missing. Add a line `{error['loc'][-1]}: ...`."
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"`{name}`: {message}." if name else f"{message}."
