"""What the audit found about one problem."""

import math
from dataclasses import dataclass, field

from graders.checks.verdict import Verdict


@dataclass
class Report:
    name: str
    findings: list[str] = field(default_factory=list)
    survivors: list[str] = field(default_factory=list)  # Other answers that the rules accept.
    worst_right: float | None = None
    nearest_wrong: float | None = None
    mutants: int = 0  # Those that change the answer.
    caught: int = 0

    def find(self, finding: str) -> None:
        if finding not in self.findings:
            self.findings.append(finding)

    def catch(self, verdict: Verdict) -> None:
        self.mutants += 1
        self.caught += 1
        self.measure(verdict, meant_right=False)

    def measure(self, verdict: Verdict, meant_right: bool) -> None:
        distance = verdict.distance
        if distance is None or not math.isfinite(distance):
            return
        if meant_right:
            self.worst_right = max(distance, self.worst_right or 0)
        else:
            self.nearest_wrong = min(distance, self.nearest_wrong or math.inf)
