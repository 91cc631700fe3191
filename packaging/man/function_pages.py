"""Section 3: a page for each function, from three comments: its own, its group's and its header's.

A sentence goes where its form says:

    Returns ...                 RETURN VALUE, in place of the header's "By default a call returns"
    CODE: cause.                ERRORS
    Fails as FUNCTION does.     ERRORS gets that function's too
    - TERM: text                an item of a list, on a line of its own

The first sentence of a group's or a header's comment is its title. A Fortran routine shares the
page of its namesake, or else of the function whose comment names it.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from declarations import Function, find_fortran_routines, find_functions, find_types
from roff import Page, bold, escape, italic, reference, summarize

ERROR = re.compile(r"((?:(?:[A-Z]+_)?E[A-Z_0-9]+(?:, )?)+): (.*)")
DEFAULT_RESULT = "By default a call returns"
LIBRARIES = {"sde_lib.h": "sde", "libperfctr.h": "perfctr", "perfmon": "perfmon2"}
INCLUDED_BY = {"perfctr_types.h": "libperfctr.h"}


@dataclass
class Comment:
    blocks: list[str] = field(default_factory=list)
    result: str = ""
    errors: list[tuple[str, str]] = field(default_factory=list)
    fails_as: list[str] = field(default_factory=list)


def sort_sentences(text: str, has_title: bool = False) -> Comment:
    comment = Comment()
    if has_title:
        text = "".join(re.split(r"\.\s", text, maxsplit=1)[1:])
    for block in text.splitlines():
        prose = []
        for sentence in re.split(r"(?<=\.) ", block):
            if error := ERROR.match(sentence):
                comment.errors.append((error[1], error[2]))
            elif other := re.fullmatch(r"Fails as (\w+) does\.", sentence):
                comment.fails_as.append(other[1])
            elif sentence.startswith(("Returns ", DEFAULT_RESULT)):
                comment.result = sentence.replace(DEFAULT_RESULT, "Returns")
                if text.startswith(sentence) and not has_title:
                    prose.append(sentence)
            else:
                prose.append(sentence)
        if prose:
            comment.blocks.append(" ".join(prose))
    return comment


class Interface:
    """All that the public headers and the Fortran module declare."""

    def __init__(self, source: Path) -> None:
        self.functions: dict[str, Function] = {}
        self.types: dict[str, str] = {}
        for path in sorted((source / "include").rglob("*.h")):
            header = path.relative_to(source / "include").as_posix().removeprefix("perfmon2/")
            text = path.read_text(encoding="utf-8")
            self.functions.update((found.name, found) for found in find_functions(header, text))
            self.types.update(find_types(text))
        module = (source / "src/bindings/fortran/papi.f90.in").read_text(encoding="utf-8")
        self.routines: dict[str, dict[str, str]] = {name: {} for name in self.functions}
        for routine, declaration in sorted(find_fortran_routines(module).items()):
            self.routines[self.host_of(routine)][routine] = declaration

    def host_of(self, routine: str) -> str:
        hosts = [routine.replace("PAPIF_", "PAPI_")]
        hosts += [name for name, other in self.functions.items() if routine in other.comment]
        for name in hosts:
            if name in self.functions:
                return name
        raise SystemExit(f"{routine} has no namesake in papi.h, and no comment there names it")

    def errors_of(self, function: Function) -> list[tuple[str, str]]:
        own = sort_sentences(function.comment)
        errors = own.errors + sort_sentences(function.group_comment, has_title=True).errors
        for name in own.fails_as:
            errors += self.errors_of(self.functions[name])
        return list(dict.fromkeys(errors))

    def types_in(self, text: str, found: dict[str, str]) -> dict[str, str]:
        """Adds the types that the text names, and those that they need."""
        for name in re.findall(r"(?:struct |enum )?\w+", text):
            if name in self.types and name not in found:
                found[name] = self.types[name]
                self.types_in(found[name], found)
        return found


class FunctionPage(Page):
    def __init__(self, function: Function, interface: Interface, release: str) -> None:
        super().__init__(function.name, 3, summarize(function.comment), release)
        self.function, self.interface = function, interface
        self.arguments = re.findall(r"(\w+)[,)]", function.prototype)
        own = sort_sentences(function.comment)
        group = sort_sentences(function.group_comment, has_title=True)
        header = sort_sentences(function.header_comment, has_title=True)

        self.add_synopsis()
        self.add_prose("DESCRIPTION", own.blocks)
        if group.blocks:
            self.subheading(function.group_comment.split(". ")[0])
            self.add_blocks(group.blocks)
        if not re.match(r"void \w", function.prototype):
            self.add_prose("RETURN VALUE", [own.result or header.result])
        self.add_errors()
        self.add_prose("NOTES", header.blocks)
        self.add_types()
        self.add_neighbours()

    def mark_up(self, text: str) -> str:
        def mark(found: re.Match[str]) -> str:
            word, before = found[0], text[: found.start()]
            if word in self.interface.functions and word != self.name:
                return reference(word, 3)
            if word == self.name or re.fullmatch(r"[A-Z]+_\w+|E[A-Z2]{3,}|NULL", word):
                return bold(word)
            # Elsewhere "set" or "count" may be a plain word.
            starts_sentence = not before or before.endswith(". ")
            if word.lstrip("*") in self.arguments and (starts_sentence or not word.isalpha()):
                return italic(word)
            return escape(word)

        return re.sub(r"\*?\w+|.", mark, text)

    def add_synopsis(self) -> None:
        header = INCLUDED_BY.get(self.function.header, self.function.header)
        library = LIBRARIES.get(header.split("/")[0], "papi")
        self.heading("SYNOPSIS")
        self.code(f"#include <{header}>\n\n{self.function.prototype}")
        if routines := self.interface.routines[self.name]:
            self.paragraph(f"In Fortran, after {bold('use papi')}:")
            self.code("\n\n".join(routines.values()))
        self.paragraph(f"Link with {bold('-l' + library)}.")

    def add_prose(self, title: str, blocks: list[str]) -> None:
        if any(blocks):
            self.heading(title)
        self.add_blocks(blocks)

    def add_blocks(self, blocks: list[str]) -> None:
        for block in filter(None, blocks):
            if block.startswith("- "):
                term, text = block[2:].split(": ", 1)
                self.item(self.mark_up(term), self.mark_up(text))
            else:
                self.paragraph(self.mark_up(block))

    def add_errors(self) -> None:
        if errors := self.interface.errors_of(self.function):
            self.heading("ERRORS")
        for codes, cause in sorted(errors, key=lambda error: error[0]):
            if re.match(r"[a-z]+ ", cause) and cause.split()[0] not in self.arguments:
                cause = cause[0].upper() + cause[1:]
            self.item(bold(codes), self.mark_up(cause))

    def add_types(self) -> None:
        if types := self.interface.types_in(self.function.prototype + self.function.comment, {}):
            self.heading("TYPES")
            self.code("\n\n".join(types.values()))

    def add_neighbours(self) -> None:
        own, words = self.function, re.findall(r"\w+", self.function.comment)
        self.see_also(
            reference(name, 3)
            for name, other in sorted(self.interface.functions.items())
            if other is not own
            and (
                name in words
                or (other.header, other.group_comment) == (own.header, own.group_comment)
            )
        )


def write_function_pages(source: Path, release: str, folder: Path) -> None:
    interface = Interface(source)
    for name, function in interface.functions.items():
        aliases = function.aliases + list(interface.routines[name])
        FunctionPage(function, interface, release).write(folder, aliases)
