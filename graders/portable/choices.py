"""Work out which options a student meant."""

import re
from collections.abc import Mapping

import numpy as np

from .forms import FormError, describe, simplify, unwrap
from .plain import Plain

_TRUTH = {True: ("yes", "true"), False: ("no", "false")}


def read_choices(answer: Plain, options: Mapping[str, str], several: bool) -> set[str]:
    """The keys chosen, each given as the key itself or as its option's wording."""
    answer = unwrap(answer)
    picked = _pick(answer, options)
    if picked is not None:
        return {picked}
    if several and isinstance(answer, str):
        answer = re.split(r"[\s,;]+(?:and\s+)?", answer.strip())
    if several and isinstance(answer, list | np.ndarray):
        entries = answer if isinstance(answer, list) else answer.ravel().tolist()
        keys = [_pick(entry, options) for entry in entries]
        if keys and None not in keys:
            return {key for key in keys if key is not None}
    need = "a list of one or more of" if several else "one of"
    came = "not an option" if isinstance(answer, str | int | float) else describe(answer)
    raise FormError(f"{came}; it needs to be {need}: {', '.join(options)}")


def _pick(answer: Plain, options: Mapping[str, str]) -> str | None:
    if isinstance(answer, bool):
        spellings: tuple[str, ...] = _TRUTH[answer]
    elif isinstance(answer, int | float):
        spellings = (f"{answer:g}",)
    elif isinstance(answer, str):
        bare = re.sub(r"(?i)^\s*(model|option|choice|answer)\b", "", answer)
        spellings = (answer, bare)
    else:
        return None
    keys = {key: key for key in options}
    both = {key: f"{key} {wording}" for key, wording in options.items()}
    # "x + y" and "x - y" simplify alike, so the strict reading goes first, and ties match nothing.
    for clean in (lambda text: "".join(text.casefold().split()), simplify):
        for texts in (keys, options, both):
            wanted = {clean(spelling) for spelling in spellings} - {""}
            matches = [key for key, text in texts.items() if clean(text) in wanted]
            if len(matches) == 1:
                return matches[0]
    return None
