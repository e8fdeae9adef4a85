"""Text for a stream that lacks some characters, as redirected output does on Windows."""

import codecs
import unicodedata

PLAINER = "factorzoo.plainer"
_STAND_INS = {
    **{"−": "-", "–": "-", "—": "-", "≤": "<=", "≥": ">=", "≈": "~", "±": "+/-", "×": "x"},
    **{"√": "sqrt", "∩": "and", "→": "->", "′": "'", "’": "'", "‘": "'", "“": '"', "”": '"'},
    **{"²": "^2", "½": "1/2", "…": "...", "�": "?"},
}


def plainer(character: str) -> str:
    """A stand-in in ASCII. As a last resort, the character's code."""
    name = unicodedata.name(character, "").lower().replace("lamda", "lambda")
    if name.startswith("greek"):
        return name.split()[-1]
    letters = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _STAND_INS.get(character) or letters or ascii(character)[1:-1]


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(plainer, error.object[error.start : error.end])), error.end


codecs.register_error(PLAINER, _stand_in)


def encodable(text: str, stream: object) -> str:
    """The text with plainer stand-ins, such as - for −, for what the stream cannot encode."""
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, PLAINER).decode(encoding)
