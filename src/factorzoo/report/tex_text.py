"""Plain text as LaTeX sets it: how to write it, and how much room it takes at most.

Widths are in ems. They are those of Computer Modern, rounded up; Times is narrower.
"""

import re
import unicodedata
from functools import cache, lru_cache

from factorzoo.report.terminal import plainer

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATH = {
    **{"−": "-", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq", "±": r"\pm"},
    **{"×": r"\times", "·": r"\cdot", "√": r"\surd", "∩": r"\cap", "∞": r"\infty", "′": "'"},
    **{"→": r"\to", "⌊": r"\lfloor", "⌋": r"\rfloor", "½": r"\frac12", "µ": r"\mu", "⁻": "^-"},
    **{"<": "<", ">": ">", "|": "|", "°": r"^\circ"},
    **{mark: f"^{unicodedata.normalize('NFKC', mark)}" for mark in "⁰¹²³⁴⁵⁶⁷⁸⁹"},
    **{mark: f"_{unicodedata.normalize('NFKC', mark)}" for mark in "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₜ"},
}
_COMMANDS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"–": "--", "—": "---", "`": r"\`{}", "\N{NO-BREAK SPACE}": "~"},
    # After a line break these would be read as its options.
    **{"[": "{[}", "*": "{*}"},
    "\N{COMBINING MACRON}": r"\llap{\={}}",
    "\N{COMBINING CIRCUMFLEX ACCENT}": r"\llap{\^{}}",
}
# What pdfLaTeX sets in any font encoding.
_NATIVE = (
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž“”‘’…£€§©"
)
_WIDTHS = {
    0.28: "il.,'`|[]",
    0.34: " fj-",
    0.39: "()t",
    0.4: "I:;!rs",
    0.45: "cez",
    0.5: "0123456789ag/*$–",
    0.53: "Jkoqvxy",
    0.59: "Sbdhnpu",
    0.7: "EFLPZ",
    0.79: "ABCDGHKNOQRTUVXYw_&+−=<>@",
    0.84: "m%#",
}
_WIDTH_OF = {character: width for width, group in _WIDTHS.items() for character in group}
# A line may end here, short of the margin if need be.
_BREAK = r"\hfil\penalty500\hfilneg{}"
_WIDEST, _KERNING = 1.03, 1.02


@cache
def _character(character: str) -> tuple[str, float]:
    """A character's LaTeX and its width."""
    room = _WIDTH_OF.get(character, _WIDEST)
    if character in _COMMANDS:
        return _COMMANDS[character], room
    if character in _MATH:
        return f"${_MATH[character]}$", room
    if character in _GREEK:
        name = plainer(character)
        return rf"$\{name.title() if character.isupper() else name}$", room
    if character.isspace() or unicodedata.category(character) == "Cc":
        return " ", _WIDTH_OF[" "]
    if character.isascii() or character in _NATIVE:
        return character, room
    # XeLaTeX and LuaLaTeX get the character itself. pdfLaTeX would stop at it.
    stand_in = plainer(character)
    either = rf"\ifdefined\Umathchar {character}\else {escape(stand_in)}\fi{{}}"
    return either, max(room, width(stand_in))


@lru_cache(maxsize=1 << 14)
def width(text: str) -> float:
    stops = len(re.findall(r"[.:;!?,]\W? ", text))  # The space after one is wider.
    return _KERNING * sum(_character(character)[1] for character in text) + 0.12 * stops


def escape(text: str, line: float = 14.0) -> str:
    """The text as LaTeX, in which words wider than `line` may break."""
    words = unicodedata.normalize("NFC", text).split(" ")
    return " ".join(_BREAK.join(map(_escaped, _pieces(word, line))) for word in words)


def _escaped(text: str) -> str:
    parts = re.split(r"(?<=[-–,'])(?=[-–,'])", text)  # Two of these would fuse into one sign.
    return "{}".join("".join(_character(character)[0] for character in part) for part in parts)


def _pieces(word: str, line: float) -> list[str]:
    """A word in pieces that fit: cut where a name's parts meet, or else where the line ends."""
    if width(word) <= line:
        return [word]
    pieces = []
    for part in re.split(r"(?<=[_/,+])|(?<=[a-z])(?=[A-Z])", word):
        pieces.append("")
        for character in part:
            if pieces[-1] and width(pieces[-1] + character) > line:
                pieces.append("")
            pieces[-1] += character
    return [piece for piece in pieces if piece]


def wrapped(text: str, line: float) -> list[str]:
    """The lines that the text takes, at most. Joined, they are the text and a space."""
    if width(text) <= line:
        return [f"{text} "]
    lines = [""]
    for word in text.split(" "):
        for piece in _pieces(word, line):
            if lines[-1] and width(lines[-1] + piece) > line:
                lines.append("")
            lines[-1] += piece
        lines[-1] += " "
    return lines
