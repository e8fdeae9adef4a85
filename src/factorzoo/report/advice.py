"""A page without its advice to the user, for readers of a paper, who run no command.

Advice is whatever names a command, a flag, an option of an input or a file of the run, or starts
with an order such as "Give". Write it as a sentence of its own, in brackets, or after a colon or
semicolon, and it is left out here. So a sentence that a reader needs must not name a flag.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from factorzoo.registry import COMMANDS
from factorzoo.report.page import Block, Fact, Page, Section, TableView

_SIGNS = (
    r"(?<![\w-])--[a-z]",
    r"::[a-z-]+=",
    rf"factorzoo(\.[A-Za-z]| ({'|'.join(COMMANDS)})\b)",
    r"(^|\. )(Add|Give|Run) ",
    r"\b[Tt]he (result's (own )?tables?|table \w+ has)\b",
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_CLAUSE_END = re.compile(r"(?<=[:;])\s+")
_INSTRUCTION = re.compile(r"(Add|Check|Choose|For|Give|If|Leave|Name|Pick|Run|Say|To|Use)\b")


def without_advice(page: Page, files: Collection[str] = ()) -> Page:
    """`files` are those of the run, to which a note may point."""
    sign = re.compile("|".join([*_SIGNS, *(rf"(?<![\w/-]){re.escape(name)}" for name in files)]))
    facts = [Fact(fact.label, fact.value, _plain(fact.detail, sign)) for fact in page.facts]
    sections = [
        Section(part.title, [_block(block, sign) for block in part.blocks if block])
        for part in page.sections
    ]
    return replace(
        page,
        finding=_plain(page.finding, sign),
        facts=facts,
        caveats=list(filter(None, (_plain(caveat, sign) for caveat in page.caveats))),
        sections=[section for section in sections if any(section.blocks)],
        methods=_plain(page.methods, sign),
    )


def _block(block: Block, sign: re.Pattern[str]) -> Block:
    if isinstance(block, str):
        return _plain(block, sign)
    if not isinstance(block, TableView):
        return replace(block, caption=_plain(block.caption, sign))
    # Only cells of prose are looked at: a name of the user's stays whatever it looks like.
    advised = [
        cells.replace({text: _plain(text, sign) for text in prose})
        for cells in block.frame.select(pl.col(pl.String))
        if (prose := [x for x in cells.drop_nulls().unique() if x.endswith(".") and sign.search(x)])
    ]
    return replace(block, frame=block.frame.with_columns(advised), note=_plain(block.note, sign))


def _plain(text: str, sign: re.Pattern[str]) -> str:
    if not sign.search(text):
        return text
    text = re.sub(r" \([^()]*\)", lambda aside: "" if sign.search(aside[0]) else aside[0], text)
    kept: list[str] = []
    for sentence in _SENTENCE_END.split(text):
        goes_on_advising = kept and not kept[-1] and _INSTRUCTION.match(sentence)
        kept.append("" if goes_on_advising else _sentence(sentence, sign))
    return " ".join(filter(None, kept))


def _sentence(sentence: str, sign: re.Pattern[str]) -> str:
    """Its clauses up to the first that gives advice, unless they only lead up to that."""
    clauses = _CLAUSE_END.split(sentence)
    advice = next((at for at, clause in enumerate(clauses) if sign.search(clause)), None)
    if advice is None:
        return sentence
    kept = " ".join(clauses[:advice])
    is_a_statement = " " in kept and not _INSTRUCTION.match(kept)
    return f"{kept[:-1]}." if is_a_statement else ""
