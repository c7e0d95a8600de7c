"""An example that the student constructs, of any length, judged by the author's rules."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from graders.checks.base import Known
from graders.checks.tolerance import Standard
from graders.checks.value import ValueCheck, ValueSpec
from graders.checks.verdict import Verdict
from graders.portable.forms import FormError, blanked, flatten
from graders.portable.plain import Plain

# Products of such numbers can underflow or overflow, and then any rule may seem to hold.
SMALLEST, LARGEST = 1e-30, 1e30
MOST_NUMBERS = 10_000


class ExampleCheck(ValueCheck[ValueSpec]):
    @property
    def standard(self) -> Standard:
        return Standard(self.spec.tolerance, any_length=True)

    def judge(self, answer: Plain, known: Known) -> Verdict:
        try:
            example = self.case(known).read(answer)
        except FormError:
            return super().judge(answer, known)
        for part in example if isinstance(example, list) else [example]:
            sizes = np.abs(flatten(part)[0])
            if not isinstance(part, str) and not 0 < sizes.size <= MOST_NUMBERS:
                return Verdict(
                    0, f"Each part of `{self.name}` needs 1 to {MOST_NUMBERS:,} numbers."
                )
            if sizes.any() and not SMALLEST < sizes.max() < LARGEST:
                return Verdict(0, f"`{self.name}` is too tiny or too huge to compute with.")
        return super().judge(answer, known)

    def empty_answers(self, known: Known) -> Iterator[tuple[str, Any]]:
        """Students will send other sizes too, and a rule that raised on one would be an error."""
        yield from super().empty_answers(known)
        template = self.case(known).expected.value
        for longer in range(3):
            yield "zeros of another size", _resized(template, longer)


def _resized(template: Plain, longer: int) -> Plain:
    """Zeros in which one part, or one axis, is longer than the others."""
    if isinstance(template, list):
        return [_resized(part, longer + at) for at, part in enumerate(template)]
    if isinstance(template, np.ndarray):
        return np.zeros([1 + (longer + axis) % 3 for axis in range(template.ndim)])
    return blanked(template)
