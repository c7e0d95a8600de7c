"""An example that the student constructs, of any length, judged by the author's rules."""

import numpy as np

from graders.checks.base import Known
from graders.checks.case import Standard
from graders.checks.value import ValueCheck, ValueSpec
from graders.checks.verdict import Verdict
from graders.portable.forms import FormError, flatten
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
