"""Run a student's notebook in a confined process, and ask it for plain data.

This package knows no answers. Importing it loads neither NumPy nor anything particular to Linux.
"""

from .access import ConfinementError, confinement_available
from .launcher import Sandbox
from .limits import Limits
from .program import Program
from .student import Student

__all__ = ["ConfinementError", "Limits", "Program", "Sandbox", "Student", "confinement_available"]
