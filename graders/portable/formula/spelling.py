"""Rewrite LaTeX, Unicode, NumPy and R into one spelling, with a space between tokens."""

import re
import unicodedata
from functools import lru_cache

from .tree import FormulaError, UnknownSymbolError

GREEK = (  # noqa: SIM905
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega"
).split()
SHORT_GREEK = {"lam": "lambda", "lamb": "lambda", "lamda": "lambda", "lmbda": "lambda"} | {
    "lambda_": "lambda",
    "eps": "epsilon",
    "varepsilon": "epsilon",
}
# Each operation's name, then its other spellings.
_FUNCTIONS = (
    "inv inverse,pinv ginv,solve,transpose t,trace tr Tr,diag Diag diagonal,det,norm,abs,sqrt,"
    "exp,log ln,sigmoid expit logistic plogis Lambda sigma,square,mean,total,eye identity,ones,"
    "zeros,len nrow length,ncol,dot inner,matmul,multiply,outer,crossprod,tcrossprod,"
    "matrix_power,E,Var var,Cov cov,range"
)
_WORDS = {name: f"#{names.split()[0]}" for names in _FUNCTIONS.split(",") for name in names.split()}
_WORDS |= {"sum": "∑", "Sum": "∑", "Sigma": "∑", "grad": "∇", "nabla": "∇", "hess": "∇ ^ 2"}
_WORDS |= {"frac": "÷", "dfrac": "÷", "tfrac": "÷", "I": "I", "Id": "I", "T": "'"}
_SPELLING = {"for", "in", "np", "numpy", "scipy", "linalg", "math", "top", "partial", "newaxis"}
_SHORT_WORDS = {"an", "if", "is", "it", "of", "on", "so", "to", "we"}

# What Python makes of "\beta" or "\top" in a string that is not raw.
_EATEN = re.compile(
    r"[\a\b\f\v]|\t(?=op|imes|ext|heta|ilde|au|frac|r(ace)?\s*[({\\])"
    r"|\r(?=ight|ho|[vV]ert|angle|m\b)|\n(?=abla)"
)
_ESCAPES = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))
_SIGNS = str.maketrans(
    dict.fromkeys("′’‘´ʹʼᵀ", "'")
    | dict.fromkeys("−–—‐", "-")
    | dict.fromkeys("·⋅∙•", "·")
    | dict.fromkeys("∘○", "⊙")
    | dict.fromkeys("‖∥", "‖")
    | dict.fromkeys("$`&~\u200b\ufeff", " ")
    | {"×": "·", "∗": "*", "÷": "/", "⁄": "/", "⊤": "T", "″": "''", "√": " sqrt ", "𝟙": " 1_n "}
    | {"⟨": "<", "⟩": ">", "†": "+", "\u0302": "_hat ", "\u0304": "_bar ", "∂": " partial "}
)
_FONTS = (
    r"math(?:bf|rm|it|sf|bb|cal)|boldsymbol|bm|bf|rm|vec|text(?:bf|rm|it)?|operatorname\*?|boxed"
)
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_PARTIAL = r"(?:partial|d)"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(left|right|[bB]igg?[lr]?|displaystyle|limits|q?quad)(?![a-z])|\\[,;:! ()\[\]]", " "),
        (rf"\\(?:under|over)brace\s*({_BRACED})\s*[_^]\s*(?:{_BRACED}|\w)", r"\1"),
        (rf"\\(?:{_FONTS})\s*\{{\s*(\\?\w+)\s*\}}", r" \1 "),
        (rf"\\(?:{_FONTS})(?![a-z])", " "),
        (r"\\(?:wide)?(hat|bar|tilde)\s*(?:\{\s*(\\?\w+)\s*\}|(\\[a-z]+|\w))", r" \2\3_\1 "),
        (r"\\[dt]?frac\s*(\d)\s*(\w)", r" frac{\1}{\2}"),
        (r"\\\||\|\||\\[lr]?Vert", "‖"),
        (r"\\[lr]?vert", "|"),
        (r"\\(cdot|times)", "·"),
        (r"\\(odot|circ)|\.\*", "⊙"),
        (r"\\langle", "<"),
        (r"\\rangle", ">"),
        (r"\\dagger", "+"),
        (r"\\(top|intercal|prime)", "T "),
        (r"\\", " "),
        (r"%\*%", "@"),
        (r"\*\*|\.\^|%\^%", "^"),
        (r"\b(?:(?:np|numpy|scipy|sp|linalg|la|LA|special|math)\.)+", " "),
        (r"\^\s*[{(]\s*(?:T|t|top|')\s*[})]|\^\s*(?:top|T|t|')|\.T\b|\.'", "'"),
        (r"\^\s*[{(]\s*-\s*T\s*[})]|\^\s*-\s*T", "'^-1 "),
        (r"\^\s*(?:[{(]\s*\+\s*[})]|\+(?!\d))", ".pinv()"),
        (r"\s*\^\s*(?:\*|\{\s*(?:\*|star|ast)\s*\}|star|ast)|\*(?=\s*(?:[)'\]+‖]|$))", "_star "),
        (r"\[\s*:\s*,\s*(?:None|newaxis)\s*\]|\.reshape\(\s*-1\s*,\s*1\s*\)", "↓"),
        (r"\.shape\s*\[\s*0\s*\]|\.size\b", ".len()"),
        (r"\.shape\s*\[\s*1\s*\]", ".ncol()"),
        (rf"frac\s*\{{\s*{_PARTIAL}\s*\}}\s*\{{\s*{_PARTIAL}\s*(\w+)\s*\}}", r" grad_\1 "),
        (r"frac\s*\{\s*partial([^{}]+)\}\s*\{\s*partial\s*(\w+)\s*\}", r" (grad_\2 (\1)) "),
        (r"\bd/d([a-zA-Z]+)|partial\s*/\s*partial\s*(\w+)", r" grad_\1\2 "),
        (r"([‖|])\s*_\s*\{?\s*[2F]\s*\}?", r"\1"),
        (r"([‖|])\s*(\^\s*\{?2\}?)\s*_\s*\{?\s*[2F]\s*\}?", r"\1\2"),
        (r"(?<![a-zA-Z])(I|1)\s*_\s*\{\s*(\w)\s*[·x]\s*\w\s*\}", r"\1_\2 "),
        (r"(?<![\w.])0\s*_\s*(?:\{[^{}]*\}|\w)", "0 "),
        (r"\.\.\.", "…"),
    )
]
_TOKEN = re.compile(r"[A-Za-z][A-Za-z0-9_]*|\d+(?:\.\d+)?|\.\d+|\S")
_INDEX = re.compile(r"(?:_ (?:\{ )?|\[ (?:: , )?)\$([ijkl])")


def restore_backslashes(text: str) -> str:
    return _EATEN.sub(lambda eaten: "\\" + _ESCAPES[eaten[0]], text)


def respell(text: str, symbols: tuple[str, ...]) -> list[str]:
    """Tokens. A symbol is marked `§`, a function `#`, and a letter that may be an index `$`."""
    text = _from_unicode(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    for name in symbols:
        if name.endswith("2"):
            text = re.sub(rf"{name[:-1]}\s*\^\s*(2(?![\d.])|[{{(]\s*2\s*[}})])", f"{name} ", text)
    if "e" not in symbols:
        text = re.sub(r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]?\d+)", r"(\1*10^(\2))", text)
    loops = "".join(re.findall(r"\bfor\s+([a-z])\s+in\b", text))
    text = re.sub(r"\bfor\s+([a-z])\s+in\b", r" ∈ \1 ", text)
    spaced = " ".join(
        _split(token, symbols) if token[0].isalpha() else token
        for token in _TOKEN.findall(re.sub("[§#]", "?", text))
    )
    # A sum that names no index runs over the one that the formula uses, or over entries.
    index = None if loops or "∑ _" in spaced else _INDEX.search(spaced)
    spaced = spaced.replace(". ∑", ". #total")
    spaced = re.sub("∑(?! _)", f"∑ _ ${index[1]}" if index else "#total", spaced)
    return _pair_bars(spaced.split())


def _from_unicode(text: str) -> str:
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴-⁹⁻⁺ⁿ]+", r"^{\g<0>}", text)
        text = re.sub("[₀-₉ᵢⱼₖₙₚ₌]+", r"_{\g<0>}", text)
        text = unicodedata.normalize("NFKD", text.translate(_SIGNS))
        text = re.sub("[Α-ω]", _greek_name, text)
    return text.translate(_SIGNS).replace(" _hat", "_hat").replace(" _bar", "_bar")


def _greek_name(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0], "?").split()[-1].lower().replace("lamda", "lambda")
    return f" {name.capitalize() if letter[0].isupper() else name} "


@lru_cache(maxsize=64)
def _vocabulary(symbols: tuple[str, ...]) -> dict[str, str]:
    """Every word that may be typed, longest first, with its tokens."""
    words = {letter: f"${letter}" for letter in "abcdefghijklmnopqrsuvwxyzN"} | _WORDS
    words |= {"_": "_", "e": "#exp"}
    for name in symbols:
        stem, _, accent = name.partition("_")
        long = SHORT_GREEK.get(stem, stem)
        for spelling in {long, *(short for short in SHORT_GREEK if SHORT_GREEK[short] == long)}:
            if accent:
                words |= dict.fromkeys((f"{spelling}_{accent}", spelling + accent), f"§{name}")
            else:
                words |= {spelling: f"§{name}", f"{spelling}_star": f"§{name}"}
                words[f"{spelling}2"] = f"§{name} ^ 2"
        if name.endswith("2"):
            words[name[:-1]] = f"#sqrt ( §{name} )"
            words |= dict.fromkeys((f"{name[:-1]}_sq", f"{name[:-1]}_squared"), f"§{name}")
            words[f"{name[:-1]}_2"] = f"§{name}"
    words |= {name: f"§{name}" for name in symbols}
    return dict(sorted(words.items(), key=lambda word: -len(word[0])))


@lru_cache(maxsize=4096)
def _split(word: str, symbols: tuple[str, ...]) -> str:
    """Part run-together names, such as `VDU`. Stray letters are for indices only."""
    vocabulary, rest = _vocabulary(symbols), word
    tokens: list[str] = []
    while rest:
        known = next((name for name in vocabulary if rest.startswith(name)), None)
        digits = re.match(r"\d+", rest)
        if known is None and digits and (rest == "1" or tokens[-1:] == ["_"]):
            known = digits[0]
        if known is None:
            raise unknown_symbol(word, symbols)
        tokens.append(vocabulary.get(known, known))
        rest = rest[len(known) :]
    strays = re.sub(r"_( [$§]\w){1,2}", "", " ".join(tokens))
    if len(word) > 2 and "$" in strays and "_" not in tokens[1:2]:
        raise unknown_symbol(word, symbols)
    return " ".join(tokens)


def is_prose(word: str, symbols: tuple[str, ...]) -> bool:
    """Whether it is English, and not symbols run together or part of a formula's spelling."""
    if word in symbols or word in _SPELLING or word in GREEK or word in SHORT_GREEK:
        return False
    try:
        _split(word, symbols)
    except UnknownSymbolError:
        return True
    return word.lower() in _SHORT_WORDS


def unknown_symbol(name: str, symbols: tuple[str, ...]) -> FormulaError:
    offered = ", ".join(f"`{symbol}`" for symbol in symbols)
    return UnknownSymbolError(f"`{name[:30]}` is not a symbol of this problem. Use {offered}.")


def _pair_bars(tokens: list[str]) -> list[str]:
    """A bar closes a norm if one is open and an operand has just ended. Else it opens one."""
    paired: list[str] = []
    opened = 0
    for token in tokens:
        if token not in ("‖", "|"):
            paired.append(token)
        elif opened and paired[-1] not in tuple("([{+-*/@·⊙"):
            paired.append(")")
            opened -= 1
        else:
            paired += ["#norm", "("]
            opened += 1
    return paired
