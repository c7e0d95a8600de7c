"""What one submission may use."""

from pydantic import BaseModel, ConfigDict, Field

MB = 2**20


class Limits(BaseModel):
    """Seconds are CPU time over all the student's processes, plus the time that they all sleep."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    cell_seconds: float = Field(default=10, gt=0)  # For each statement of a cell.
    call_seconds: float = Field(default=5, gt=0)  # For each call of an answer.
    notebook_seconds: float = Field(default=60, gt=0)
    memory_mb: int = Field(default=1024, gt=0, le=2**30)  # Above what the warm parent holds.
    processes: int = Field(default=32, gt=0, le=10_000)  # Threads count too.
    output_kb: int = Field(default=16, gt=0, le=1024)  # Kept from each cell.
    disk_mb: int = Field(default=100, gt=0, le=2**30)  # Above the files that the run starts with.
