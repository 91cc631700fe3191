"""Section 1: a page for each program, and for each of its commands, from what --help prints."""

import re
import subprocess
import sys
from pathlib import Path

from roff import Page, bold, escape, italic, reference, summarize

OPTION = re.compile(r"  (?:-\w, |    )--\S+(?: [A-Z]\S*)? ")
COMMAND = re.compile(r"  ([a-z]+) +(.*)")


def mark_up_usage(text: str) -> str:
    """What is typed as it stands is bold, and what stands for something else is italic."""

    def mark(found: re.Match[str]) -> str:
        word = found[0]
        if word.isupper() and not word.startswith("-"):
            return italic(word)
        return bold(word) if re.match(r"[-\w]", word) else escape(word)

    return re.sub(r"[-\w]+|.", mark, text)


def read_help(command: list[str]) -> list[str]:
    try:
        output = subprocess.check_output([*command, "--help"], encoding="utf-8")
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"cannot make the page of {' '.join(command)}: {error}") from None
    return output.splitlines()


def write_program_page(
    name: str, command: list[str], others: list[str], release: str, folder: Path
) -> None:
    usage, *lines = read_help(command)
    purpose = " ".join(lines[: lines.index("")])
    page = Page(name, 1, summarize(purpose), release)
    page.heading("SYNOPSIS")
    page.paragraph(mark_up_usage(usage.removeprefix("Usage: ")))
    page.heading("DESCRIPTION")
    page.paragraph(escape(purpose))

    commands, options = {}, {}
    for line in lines[lines.index("") :]:
        if option := OPTION.match(line):
            options[option[0].strip()] = line[option.end() :].strip()
        elif entry := COMMAND.match(line):
            commands[entry[1]] = entry[2]
        elif line not in ("", "Commands:"):
            raise SystemExit(f"{name} --help: this is neither an option nor a command: {line}")
    for title, entries in ("COMMANDS", commands), ("OPTIONS", options):
        if entries:
            page.heading(title)
        for term, text in entries.items():
            page.item(mark_up_usage(term), escape(text))

    family = [name] + [f"{name}-{word}" for word in commands]
    page.see_also(reference(other, 1) for other in family + others if other != name)
    page.write(folder)
    for word in commands:
        write_program_page(f"{name}-{word}", [*command, word], family, release, folder)


def write_program_pages(paths: list[str], emulator: list[str], release: str, folder: Path) -> None:
    names = [Path(path).name for path in paths]
    for path in paths:
        runner = [sys.executable] if Path(path).read_bytes().startswith(b"#!") else emulator
        write_program_page(Path(path).name, [*runner, path], names, release, folder)
