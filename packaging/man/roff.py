"""Manual pages in the man macros. Text that passes through here is shown as it was given."""

import re
from collections.abc import Iterable
from pathlib import Path

# Left as they are, these would be commands, or become typographic look-alikes.
ESCAPES = {
    "\\": r"\e",
    "-": r"\-",
    "'": r"\(aq",
    '"': r"\(dq",
    "`": r"\(ga",
    "^": r"\(ha",
    "~": r"\(ti",
}


def escape(text: str) -> str:
    return "".join(ESCAPES.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)


def bold(text: str) -> str:
    return rf"\fB{escape(text)}\fR"


def italic(text: str) -> str:
    return rf"\fI{escape(text)}\fR"


def reference(name: str, section: int) -> str:
    return f"{bold(name)}({section})"


def summarize(text: str) -> str:
    """The first clause of a description, for the line that whatis shows."""
    clause = re.split(r"[.:;](?:\s|$)", text)[0]
    return clause[0].lower() + clause[1:]


class Page:
    """Except for code and headings, its methods take text that is escaped already."""

    def __init__(self, name: str, section: int, summary: str, release: str) -> None:
        self.name, self.section = name, section
        self.lines = [
            f'.TH "{escape(name)}" {section} "" "Tally {release}" "Tally Manual"',
            ".nh",
            ".ad l",
            ".SH NAME",
            rf"{escape(name)} \- {escape(summary)}",
        ]

    def heading(self, title: str) -> None:
        self.lines.append(f'.SH "{title}"')

    def subheading(self, title: str) -> None:
        self.lines.append(f'.SS "{escape(title)}"')

    def paragraph(self, text: str) -> None:
        self._begin_block()
        self._add_text(text)

    def item(self, term: str, text: str) -> None:
        self.lines.append(".TP")
        self._add_text(term)
        self._add_text(text)

    def code(self, text: str) -> None:
        self._begin_block()
        self.lines.append(".nf")
        for line in text.split("\n"):
            self._add_text(escape(line))
        self.lines.append(".fi")

    def see_also(self, references: Iterable[str]) -> None:
        self.heading("SEE ALSO")
        self.paragraph(", ".join(references))
        self.paragraph("The manual is installed in share/doc/tally.")

    def write(self, folder: Path, aliases: Iterable[str] = ()) -> None:
        file = f"{self.name}.{self.section}"
        (folder / file).write_text("\n".join(self.lines) + "\n")
        for alias in aliases:
            (folder / f"{alias}.{self.section}").write_text(f".so man{self.section}/{file}\n")

    def _begin_block(self) -> None:
        if not self.lines[-1].startswith((".SH", ".SS")):
            self.lines.append(".PP")

    def _add_text(self, text: str) -> None:
        self.lines.append(rf"\&{text}" if text.startswith(".") else text)
