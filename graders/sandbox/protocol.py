"""What both ends of the channel agree on. The messages are listed in docs/sandbox.md."""

from .limits import MB

READY = b"ready\n"
PACKET_BYTES = 8192
MAX_MESSAGE_BYTES = 24 * MB
MAX_FAULTS = 50
MAX_REASON = 500
MAX_OUTPUT = MB  # Characters, over all cells.
OUT_OF_MEMORY = 86  # The exit status of a runner that was refused memory.

_MAX_ITEMS = 500_000


def fits(message: bytes) -> bool:
    """Items are counted too: once parsed, `[]` takes thirty times its length."""
    return len(message) <= MAX_MESSAGE_BYTES and sum(map(message.count, b",[{")) <= _MAX_ITEMS


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
