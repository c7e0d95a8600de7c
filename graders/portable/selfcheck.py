"""The checks that a student runs in the handout. Each otter test there calls `run`."""

import copy
from collections.abc import Callable
from typing import Any

from . import wire
from .choices import read_choices
from .compare import Expected, read
from .drawing import Drawing
from .forms import FormError, describe
from .formula import check_derivation_form, check_formula_form
from .plain import BLANK, Plain, to_plain
from .show import show

FORM_ONLY = "It has the right form. That is all this check tries: it may still be wrong."


class NotYet(Exception):
    """Otter shows this name and the message to the student."""


def run(names: dict[str, Any], name: str, packed: bytes) -> None:
    public = wire.loads(packed)
    if name not in names or to_plain(names[name]) is BLANK:
        raise NotYet(f"`{name}` has no answer yet. Write it in the cell above, and run that cell.")
    try:
        _KINDS[public.pop("kind")](name, names[name], **public)
    except FormError as error:
        raise NotYet(f"`{name}` is {error}.") from None


def scope(public: dict[str, Plain]) -> str:
    """What passing does and does not mean."""
    examples = public.get("examples", [])
    if examples and "tolerance" in examples[0]:
        return (
            f"It is right on {len(examples)} worked examples. That is all this check tries: "
            "grading uses other inputs, of other sizes."
        )
    return FORM_ONLY


def _function(name: str, function: Any, examples: list[dict[str, Plain]]) -> None:
    if not callable(function):
        raise FormError(f"{describe(to_plain(function))}; it needs to be a function")
    for example in examples:
        given = "".join(f"\n{key} =\n{show(value)}" for key, value in example["inputs"].items())
        try:
            got = to_plain(function(*copy.deepcopy(list(example["inputs"].values()))))
            read(got, example["value"])
        except FormError as error:
            raise NotYet(f"The result of `{name}` is {error}. The input was:{given}") from None
        except Exception as error:
            raise NotYet(f"`{name}` raised {type(error).__name__}: {error}{given}") from None
        if "tolerance" in example:
            expected = Expected(example["value"], example["tolerance"], ordered=example["ordered"])
            if expected.distance(got) > 1:
                raise NotYet(
                    f"With{given}\n`{name}` returned\n{show(got)}\n"
                    f"but should return\n{show(expected.value)}"
                )


def _value(name: str, answer: Any, forms: list[Plain], any_length: bool, finite: bool) -> None:
    """Students' own numbers can differ in size, so any of their forms will do."""
    complaints = []
    for form in forms:
        try:
            read(to_plain(answer), form, any_length, finite)
        except FormError as error:
            complaints.append(error)
    if len(complaints) == len(forms):
        raise complaints[0]


def _choice(name: str, answer: Any, options: dict[str, str], several: bool) -> None:
    read_choices(to_plain(answer), options, several)


def _plot(name: str, answer: Any) -> None:
    if not read_plot(to_plain(answer)).panels:
        print(f"`{name}` is empty. If you set it after plt.show(), the plot last shown will count.")


def read_plot(answer: Plain) -> Drawing:
    if not isinstance(answer, Drawing):
        raise FormError(f"{describe(answer)}; it needs to be a matplotlib Figure or Axes")
    return answer


def _typeset(check_form: Callable[..., tuple[str | None, list[str]]]) -> Callable[..., None]:
    def check(name: str, answer: Any, /, **public: Plain) -> None:
        from IPython import display

        complaint, lines = check_form(to_plain(answer), **public)
        shown: Any = display
        for line in lines:
            shown.display(shown.Math(line))
        if complaint:
            raise NotYet(complaint)

    return check


_KINDS: dict[str, Callable[..., None]] = {
    "function": _function,
    "value": _value,
    "choice": _choice,
    "plot": _plot,
    "formula": _typeset(check_formula_form),
    "derivation": _typeset(check_derivation_form),
}
