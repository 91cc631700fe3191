#!/usr/bin/env python3
"""Turns the vendors' event lists into Tally's tables. docs/presets.md has the format."""

from __future__ import annotations

import argparse
import collections
import functools
import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

HELP = """\
Usage: tally-event-tables [OPTION...] LISTS [NAME...]
Turns the vendors' event lists into tables for TALLY_DATA_PATH. LISTS is a Linux source tree, or its
tools/perf/pmu-events/arch. Each NAME, such as graniterapids, is a list there; the default is all.

  -o, --output DIR   write DIR/vendor/NAME.txt; the default is the working folder
  -h, --help         show this text"""

ARCHITECTURES = ("x86", "arm64", "powerpc")
ARM_STANDARD = ("common-and-microarch.json", "recommended.json")
X86_VENDORS = {"GenuineIntel": "intel", "AuthenticAMD": "amd"}
X86_FIELDS = {"UMask": 8, "EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24}
LOAD_LATENCY_REGISTER = 0x3F6
# The lists give a fixed counter's number. For these, the kernel wants the architectural code.
FIXED_EVENTS = {"INST_RETIRED.ANY": 0xC0, "CPU_CLK_UNHALTED.CORE": 0x3C,
                "CPU_CLK_UNHALTED.THREAD": 0x3C, "CPU_CLK_UNHALTED.THREAD_ANY": 0x3C}
LAST_PSEUDO_CODE = 0x400
# The kernel's PMUs for the lists' memory controllers, and the fields of their formats.
CONTROLLERS = {"imc": "uncore_imc", "mchbm": "uncore_hbm", "umcpmc": "amd_umc"}
CONTROLLER_FIELDS = {"UMask": "umask", "EdgeDetect": "edge", "Invert": "inv",
                     "CounterMask": "thresh", "RdWrMask": "rdwrmask"}
# The mapfile gives a whole family of AMD's to its newest list, which is wrong for Trento and for
# any later core. These are the models that each list is known to describe.
KNOWN_MODELS = {"amdzen2": "23 0x30-0x4f 0x60-0x7f 0x90-0x91 0xa0-0xaf",
                "amdzen3": "25 0x0-0xf 0x20-0x5f", "amdzen4": "25 0x10-0x1f 0x60-0xaf",
                "amdzen5": "26 0x0-0x2f 0x40-0x4f 0x60-0x7f 0xd0-0xd7"}
# What libpfm4 and PAPI's users call each core PMU.
PMU_NAMES = {
    "haswell": "hsw", "haswellx": "hsw_ep", "broadwell": "bdw", "broadwellde": "bdw bdw_ep",
    "broadwellx": "bdw_ep", "skylake": "skl", "skylakex": "skx", "cascadelakex": "clx",
    "icelake": "icl", "tigerlake": "icl", "rocketlake": "icl", "icelakex": "icx",
    "sapphirerapids": "spr", "emeraldrapids": "emr spr", "graniterapids": "gnr",
    "alderlake": "adl_glc=cpu_core adl_grt=cpu_atom", "amdzen1": "amd64_fam17h_zen1 amd64_fam17h",
    "amdzen2": "amd64_fam17h_zen2", "amdzen3": "amd64_fam19h_zen3", "amdzen4": "amd64_fam19h_zen4",
    "amdzen5": "amd64_fam1ah_zen5", "neoverse-n1": "arm_n1", "neoverse-v1": "arm_v1",
    "neoverse-n2-v2": "arm_n2 arm_v2", "a64fx": "arm_a64fx", "power9": "power9",
    "power10": "power10"}
# Linux 6.12 lists this one with the code of 4_FLOPS on some CPUs.
MISPRINTS = {("FP_ARITH_INST_RETIRED.8_FLOPS", 0x18C7)}

Entry = dict[str, str]


@dataclass
class CoreEvent:
    config: int
    config1: int = 0
    counters: str = ""
    marks: tuple[str, ...] = ()


def number(entry: Entry, key: str) -> int:
    """Of two codes that do the same, as an off-core event has, the first."""
    text = str(entry.get(key) or "0").split(",")[0].strip()
    return int(text, 16 if text.lower().startswith("0x") else 10)


def spans(numbers: Iterable[int], form: str) -> list[str]:
    runs: list[list[int]] = []
    for one in sorted(set(numbers)):
        if runs and runs[-1][1] == one - 1:
            runs[-1][1] = one
        else:
            runs.append([one, one])
    return [f"{first:{form}}" + (f"-{last:{form}}" if last > first else "") for first, last in runs]


def read_entries(file: Path) -> list[Entry]:
    try:
        content = json.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    entries = content.get("Events", []) if isinstance(content, dict) else content
    return [entry for entry in entries if "EventName" in entry or "ArchStdEvent" in entry]


def list_entries(root: Path, path: str) -> Iterator[Entry]:
    """An Arm core's list mostly names events that the architecture defines."""
    files = [root / "arm64" / name for name in ARM_STANDARD if path.startswith("arm64/")]
    standard = {entry["EventName"].upper(): entry for file in files for entry in read_entries(file)
                if "EventName" in entry}
    for file in sorted((root / path).glob("*.json")):
        for entry in read_entries(file):
            whole = {**standard.get(entry.get("ArchStdEvent", "").upper(), {}), **entry}
            if "EventName" in whole:
                yield whole


def core_event(entry: Entry, is_x86: bool) -> CoreEvent:
    code = number(entry, "EventCode")
    marks = ("old",) if number(entry, "Deprecated") else ()
    if not is_x86:
        return CoreEvent(code, marks=marks)
    config = code & 0xFF | code >> 8 << 32 | number(entry, "UMaskExt") << 40
    config |= sum(number(entry, key) << shift for key, shift in X86_FIELDS.items())
    if entry["EventName"] in FIXED_EVENTS:
        config = config & ~0xFFFF | FIXED_EVENTS[entry["EventName"]]
    if number(entry, "PEBS") == 2 or number(entry, "MSRIndex") == LOAD_LATENCY_REGISTER:
        marks = ("pebs-only", *marks)
    elif number(entry, "PEBS"):
        marks = ("pebs", *marks)
    where = entry.get("Counter", "")
    counters = ",".join(spans((int(word) for word in re.findall(r"\d+", where)), "d"))
    return CoreEvent(config, number(entry, "MSRValue"),
                     "fixed" if where.lower().startswith("fixed") else counters, marks)


def controller_event(entry: Entry) -> str | None:
    unit = entry["Unit"].lower()
    pmu = f"uncore_{unit}" if unit.startswith("imc_free_running") else CONTROLLERS.get(unit)
    # Before Zen 4, only the data fabric counts a memory channel's requests.
    if entry["EventName"].startswith("dram_channel_"):
        pmu = "amd_df"
    code = 0xFF if entry.get("Counter", "").upper() == "FIXED" else number(entry, "EventCode")
    terms = [f",{field}={number(entry, key):#x}" for key, field in CONTROLLER_FIELDS.items()
             if number(entry, key)]
    return pmu and f"{pmu}/event={code:#x}{''.join(terms)}/" + " old" * number(entry, "Deprecated")


def event_lines(root: Path, path: str) -> tuple[list[str], list[str]]:
    """The head's lines on counters, and a line for each name."""
    cores: dict[str, dict[str, CoreEvent]] = collections.defaultdict(dict)
    words: dict[str, list[str]] = collections.defaultdict(list)
    head = []
    for entry in list_entries(root, path):
        name, unit = entry["EventName"].replace(":", "."), entry.get("Unit", "")
        if unit in ("", "cpu_core", "cpu_atom"):
            cores[unit][name] = core_event(entry, path.startswith("x86/"))
        elif spelling := controller_event(entry):
            words[name] = [spelling]
    for unit, events in sorted(cores.items(), reverse=True):
        usual = collections.Counter(event.counters for event in events.values()).most_common()[0][0]
        head += [f"counters {unit} {usual}".replace("  ", " ")] if usual else []
        for name, event in events.items():
            # The kernel knows the later fixed counters only by the codes of their general twins.
            if path.startswith("x86/") and event.counters == "fixed" and (
                    not event.config & 0xFF and event.config > LAST_PSEUDO_CODE):
                event.config = events.get(f"{name}_P", event).config
            if (name, event.config) not in MISPRINTS:
                words[name] += [unit, f"{event.config:#x}",
                                f"{event.config1:#x}" if event.config1 else "",
                                f"counters={event.counters}" if event.counters not in (usual, "")
                                else "", *event.marks]
    return head, [" ".join([name, *filter(None, words[name])])
                  for name in sorted(words, key=str.lower)]


def x86_heads(rows: list[tuple[str, str]]) -> dict[str, list[str]]:
    """Each CPU goes to the first row whose pattern fits it, with or without its stepping."""
    found: dict[tuple[str, str], set[tuple[int, int]]] = collections.defaultdict(set)
    families = {"-".join(pattern.split("-")[:2]) for pattern, _ in rows}
    for family in sorted(name for name in families if name.split("-")[0] in X86_VENDORS):
        patterns = [(re.compile(f"(?:{pattern})(-[0-9A-F])?"), folder) for pattern, folder in rows
                    if pattern.startswith(f"{family}-")]
        for model, stepping in (divmod(both, 16) for both in range(256 * 16)):
            identity = f"{family}-{model:X}-{stepping:X}"
            if folder := next((it for pattern, it in patterns if pattern.fullmatch(identity)), ""):
                found[folder, family].add((model, stepping))
    heads: dict[str, list[str]] = collections.defaultdict(list)
    for (folder, family), cpus in found.items():
        vendor, code = family.split("-")
        models = " ".join([code, *spans((model for model, _ in cpus), "#x")])
        steppings = {stepping for _, stepping in cpus}
        heads[folder].append(f"cpu {X86_VENDORS[vendor]} {KNOWN_MODELS.get(folder, models)}")
        if len(steppings) < 16:
            heads[folder].append(f"steppings {min(steppings)} {max(steppings)}")
    return heads


@functools.lru_cache
def heads_of(root: Path) -> dict[str, list[str]]:
    """For each list, by its path below the root, the lines that say which CPUs it is for."""
    heads: dict[str, list[str]] = collections.defaultdict(list)
    for arch in (name for name in ARCHITECTURES if (root / name / "mapfile.csv").exists()):
        text = (root / arch / "mapfile.csv").read_text().replace("[:xdigit:]", "0-9a-fA-F")
        fields = (line.strip().split(",") for line in text.splitlines() if line[:1] != "#")
        rows = [(row[0], row[2]) for row in fields if row[3:] == ["core"]]
        for folder, lines in x86_heads(rows).items():
            heads[f"{arch}/{folder}"] = lines
        for pattern, folder in rows:
            if arch == "arm64":
                midr = int(pattern, 16)
                heads[f"{arch}/{folder}"].append(f"cpu arm {midr >> 24:#x} {midr >> 4 & 0xFFF:#x}")
            elif arch == "powerpc":
                heads[f"{arch}/{folder}"] = [f"cpu power {folder[len('power'):]}"]
    return dict(heads)


def table_text(root: Path, path: str) -> str:
    counters, events = event_lines(root, path)
    names = PMU_NAMES.get(Path(path).name)
    return "\n".join([f"# Generated by tally-event-tables from Linux's pmu-events/arch/{path}.",
                      *heads_of(root)[path], *([f"pmu {names}"] if names else []), *counters, "",
                      *events, ""])


def write_tables(lists: Path, names: list[str], output: Path) -> None:
    places = (lists, lists / "arch", lists / "tools/perf/pmu-events/arch", lists.parent)
    root = next((place for place in places if heads_of(place)), None)
    if not root:
        raise ValueError(f"{lists} has no x86/mapfile.csv; name Linux's tools/perf/pmu-events/arch")
    paths = {Path(path).name: path for path in heads_of(root) if (root / path).is_dir()}
    wanted = [Path(name).name.lower() for name in names] or sorted(paths)
    for name in wanted:
        if name not in paths:
            raise ValueError(f"there is no list {name}, only {', '.join(sorted(paths))}")
    (output / "vendor").mkdir(parents=True, exist_ok=True)
    for name in wanted:
        (output / "vendor" / f"{name}.txt").write_text(table_text(root, paths[name]))
        print(output / "vendor" / f"{name}.txt")


def main() -> int:
    parser = argparse.ArgumentParser("tally-event-tables", usage=argparse.SUPPRESS, add_help=False)
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-o", "--output", type=Path, default=Path())
    parser.add_argument("lists", type=Path, nargs="?")
    parser.add_argument("names", nargs="*")
    options = parser.parse_intermixed_args()
    if options.help:
        print(HELP)
        return 0
    if not options.lists:
        parser.error("name the folder of the lists; --help says more")
    try:
        write_tables(options.lists, options.names, options.output)
    except (OSError, ValueError, re.error) as error:
        sys.exit(f"tally-event-tables: {error}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
