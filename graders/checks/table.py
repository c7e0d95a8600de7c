"""A DataFrame. Columns are found by name; rows may come in any order unless `ordered`."""

from dataclasses import replace

from graders.checks.case import Standard
from graders.checks.value import ValueCheck, ValueSpec


class TableSpec(ValueSpec):
    ordered: bool = False


class TableCheck(ValueCheck[TableSpec]):
    spec_type = TableSpec

    @property
    def standard(self) -> Standard:
        return replace(super().standard, ordered=self.spec.ordered)

    def instructions(self) -> str:
        order = "Row order matters" if self.spec.ordered else "Rows may come in any order"
        return f"Assign a DataFrame to `{self.name}`. {order}."
