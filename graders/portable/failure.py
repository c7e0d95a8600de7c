"""What stands in for an answer when the student's code gave none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    """Why a statement or a call gave no result, and where."""

    reason: str  # "ZeroDivisionError: division by zero", or "it ran for more than 10 seconds".
    cell: int | None = None  # Counted from 1 over all the notebook's cells.
    line: int | None = None  # Counted from 1 within the cell.
    source: str = ""  # The text of that line.
    chunk: str = ""  # In Quarto or R Markdown, the cell's number among the chunks, and its label.

    @property
    def place(self) -> str:
        parts = (("chunk", self.chunk) if self.chunk else ("cell", self.cell), ("line", self.line))
        return ", ".join(f"{word} {number}" for word, number in parts if number)
