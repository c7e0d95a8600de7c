"""Take the words out of a line of mathematics."""

import re

from .spelling import is_prose

_WORD = re.compile(r"(?<![\w\\.^])[A-Za-z][a-z]+(?![\w(])")
_BRACKETED = re.compile(r"\s[(\[](?:[^()\[\]]|\([^()]{0,80}\)){1,200}[)\]][ .]*$")
_CLAUSE_END = re.compile(r"[,:](?![^(\[{<]{0,200}[)\]}>]|=)|\. ")
_COMMENT = re.compile(r"(?:#|%(?![*\s]*%)(?<!%\*%)|\\text\s*\{\s*\(?[a-zA-Z]{2,} ).*")
_REASON = re.compile(r"(?<=\S) [(\[]?(?:since|because|using|where|as|by(?= \w)) .*")
_LABEL = re.compile(r"^ *(?:\d{1,2}[.):] |(?i:step \d+:?|so|then|hence|thus|therefore)\b[,:]?|∴)")


def without_remarks(row: str, symbols: tuple[str, ...]) -> str:
    """One unknown word is left in, since it may be a misspelt symbol. Two make a sentence."""

    def words(text: str) -> list[re.Match[str]]:
        return [word for word in _WORD.finditer(text) if is_prose(word[0], symbols)]

    row = _LABEL.sub("", _REASON.sub("", _COMMENT.sub("", row)))
    # After a sign, a bracket is a factor or a term.
    last = _BRACKETED.search(row)
    if last and words(last[0]) and not row[: last.start()].rstrip().endswith(tuple("=+-*/@")):
        row = row[: last.start()]
    if len(words(row)) < 2:
        return row
    kept = []
    for clause in _CLAUSE_END.split(row):
        edges = [0, *(edge for word in words(clause) for edge in word.span()), len(clause)]
        pieces = (clause[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        kept += [piece for piece in pieces if "=" in piece]
    return "\n".join(kept)
