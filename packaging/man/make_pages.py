"""Writes one section of the manual into a folder, in place of what was there."""

import argparse
import shlex
import shutil
from pathlib import Path

from function_pages import write_function_pages
from program_pages import write_program_pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--emulator", default="", help="a command that runs the programs")
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--source", type=Path, help="document the headers of this source tree")
    subject.add_argument("--programs", nargs="+", help="document these programs")
    options = parser.parse_args()

    shutil.rmtree(options.folder, ignore_errors=True)
    options.folder.mkdir(parents=True)
    if options.source:
        write_function_pages(options.source, options.release, options.folder)
    else:
        emulator = shlex.split(options.emulator)
        write_program_pages(options.programs, emulator, options.release, options.folder)


main()
