"""The kinds of answer, by the word that names each in YAML."""

from typing import Any

from graders.checks.base import Check
from graders.checks.choice import ChoiceCheck, TextCheck
from graders.checks.derivation import Derivation
from graders.checks.example import ExampleCheck
from graders.checks.formula import Formula
from graders.checks.function import FunctionCheck
from graders.checks.plot import PlotCheck
from graders.checks.value import TableCheck, ValueCheck
from graders.checks.written import WrittenCheck

KINDS: dict[str, type[Check[Any]]] = {
    "function": FunctionCheck,
    "value": ValueCheck,
    "table": TableCheck,
    "example": ExampleCheck,
    "choice": ChoiceCheck,
    "text": TextCheck,
    "formula": Formula,
    "derivation": Derivation,
    "plot": PlotCheck,
    "written": WrittenCheck,
}
