"""Finds the functions and types in a public header, and the routines in the Fortran module."""

import re
import textwrap
from dataclasses import dataclass

COMMENT = r"/\*(?:(?!\*/).)*\*/"
FUNCTION = re.compile(
    rf"^(?P<comment>{COMMENT}\n)?(?!typedef)"
    r"(?P<prototype>[a-zA-Z][\w *]*?[ *](?P<name>\w+)\([^;{}#]*\))(?:;|\n\{)",
    re.M | re.S,
)
# A comment with a blank line after it is about all functions up to the next such comment.
GROUP = re.compile(rf"^{COMMENT}(?=\n\n)", re.M | re.S)
TYPE = re.compile(
    rf"^(?:{COMMENT}\n)?(?:"
    r"(?P<tag>(?:struct|enum) \w+) \{.*?^\};"
    r"|typedef [^;{]*\{.*?^\} (?P<record>\w+);"
    r"|typedef [\w ]+[ *(]+(?P<plain>\w+)(?:\)?\([^;]*)?;)",
    re.M | re.S,
)


@dataclass
class Function:
    name: str
    prototype: str
    comment: str
    group_comment: str
    header_comment: str
    header: str
    aliases: list[str]


def text_of(comment: str) -> str:
    """The comment's words, with a line for each paragraph and for each item of a list."""
    text = re.sub(r"^ \* ?", "", comment.strip().removesuffix("*/").lstrip("/*"), flags=re.M)
    blocks = re.split(r"\n\n|\n(?=- )", text.strip())
    return "\n".join(" ".join(block.split()) for block in blocks)


def tidy_prototype(prototype: str) -> str:
    line = " ".join(re.sub(r"^(PAPI_HOT_CALL|static __inline__) ", "", prototype).split()) + ";"
    # Lines may break only after a comma.
    unbreakable = re.sub(r"(?<!,) ", "\0", line)
    return textwrap.fill(
        unbreakable, 70, subsequent_indent=" " * 8, break_long_words=False
    ).replace("\0", " ")


def find_functions(header: str, source: str) -> list[Function]:
    opening = re.match(COMMENT, source, re.S)
    functions = []
    for found in FUNCTION.finditer(source):
        name = found["name"]
        if not found["comment"] or not opening:
            raise SystemExit(f"{header}: {name} and the file each need a comment, for the manual")
        groups = GROUP.findall(source, 0, found.start())
        functions.append(
            Function(
                name,
                tidy_prototype(found["prototype"]),
                text_of(found["comment"]),
                text_of(groups[-1]) if groups else "",
                text_of(opening[0]),
                header,
                re.findall(rf"^#define {name} (\w+)$", source, re.M),
            )
        )
    return functions


def find_types(source: str) -> dict[str, str]:
    return {
        found["tag"] or found["record"] or found["plain"]: found[0]
        for found in TYPE.finditer(source)
    }


def find_fortran_routines(source: str) -> dict[str, str]:
    """Gives each routine's interface, with the forms that several share written out."""
    source = re.sub(r"&\n *", "", source)
    forms = {
        name: (arguments, body)
        for name, arguments, body in re.findall(
            r"^ *subroutine (\w+)\((.*?)\)\n(.*?)^ *end subroutine", source, re.M | re.S
        )
    }
    for form, names in re.findall(r"procedure\((\w+)\) :: (.*)", source):
        forms.update(dict.fromkeys(names.split(", "), forms[form]))

    def write_out(name: str, arguments: str, body: str) -> str:
        lines = [f"subroutine {name}({arguments})"]
        lines += [f"    {line.strip()}" for line in body.splitlines() if "::" in line]
        return "\n".join(
            " &\n".join(textwrap.wrap(line, 68, subsequent_indent=" " * 8)) for line in lines
        )

    return {name: write_out(name, *form) for name, form in forms.items() if "PAPIF_" in name}
