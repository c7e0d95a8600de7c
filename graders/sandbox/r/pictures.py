"""Base graphics return no plot to assign, so a problem gets the page that is drawn beside it."""

from dataclasses import dataclass, field

from .interpreter import Held


@dataclass
class Pictures:
    """That is the last page since the answer before it, or else the first before the next."""

    names: frozenset[str]  # The problems that ask for a plot.
    _pages: dict[str, tuple[int, Held]] = field(default_factory=dict)
    _unclaimed: tuple[int, Held] | None = None
    _open: str | None = None

    def draw(self, page: int, recording: Held) -> None:
        self._unclaimed = page, recording
        if self._open and self._pages.get(self._open, self._unclaimed)[0] == page:
            self.reach(self._open)

    def reach(self, name: str) -> None:
        """The notebook has set or checked this answer."""
        self._open = name if name in self.names else None
        if self._open and self._unclaimed:
            self._pages[name] = self._unclaimed
        self._unclaimed = None

    def page_of(self, name: str) -> Held | None:
        return self._pages[name][1] if name in self._pages else None
