#!/usr/bin/env python3
"""Merges region reports into the JSON of PAPI's script of this name; see also tally report."""

import argparse
import json
import os
import re
import signal
import statistics
import sys
from typing import Any, Dict, List, Optional, Set, Tuple

# It runs on Enterprise Linux 8's Python 3.6, and so spells its types the old way.
Record = Dict[str, Any]

# In the form of the other programs', from which the manual is made.
HELP = """Usage: {} [OPTION...]
Merges region reports into the JSON of PAPI's script of this name. It goes to stdout,
and to papi_sum.json or papi.json. tally report shows more.

      --source_dir DIR   read the reports in this folder
      --source_file FILE read one report
      --type TYPE        summary (the default), or detail for each entry
      --notation KIND    derived (the default) for times and rates, or raw
      --format FORMAT    json, the only one
  -h, --help             show this text
"""

CPU_BACKENDS = ("perf_event", "timer", "perfmon2", "perfctr")
NOT_VALUES = ("name", "parent_region_id", "region_count")
REAL_TIME, CPU_TIME = "real_time_nsec", "perf::TASK-CLOCK"
RATES = {
    "PAPI_FP_INS": "MFLIPS/s",
    "PAPI_VEC_SP": "Single precision vector/SIMD instructions rate in M/s",
    "PAPI_VEC_DP": "Double precision vector/SIMD instructions rate in M/s",
    "PAPI_FP_OPS": "MFLOPS/s",
    "PAPI_SP_OPS": "Single precision MFLOPS/s",
    "PAPI_DP_OPS": "Double precision MFLOPS/s",
}


def number(text: Any) -> float:
    return int(text) if re.fullmatch(r"-?\d+", str(text)) else float(text)


def part(value: Any, which: str = "region_value") -> float:
    """After PAPI_hl_read, a value is an object with a part for each read."""
    return number(value[which] if isinstance(value, dict) else value)


def read_reports(paths: List[str]) -> Tuple[Record, Record]:
    """Returns the threads of each rank, and the events' definitions."""
    ranks: Record = {}
    definitions: Record = {}
    for position, path in enumerate(paths):
        with open(path, encoding="utf-8") as file:
            report = json.load(file)
        if "partial" in report.get("tally", {}):
            print(f"papi_hl_output_writer: {path} was saved before its process ended", file=sys.stderr)
        named = re.match(r"rank_(\d+)", os.path.basename(path))
        rank = ranks.setdefault(str(int(named.group(1)) if named else position), {"threads": {}})
        # A further file of a rank, such as a forked child's, holds further threads.
        for key, thread in report["threads"].items():
            free = key
            while free in rank["threads"]:
                free = str(int(free) + 1)
            rank["threads"][free] = thread
        definitions.update(report["event_definitions"])
    return ranks, definitions


def derive(values: Dict[str, float]) -> Tuple[Dict[str, float], Set[str]]:
    """Returns the figures, and the values that they stand for."""
    figures = {"Real time in s": values[REAL_TIME] / 1e9}
    used = {"cycles", REAL_TIME, CPU_TIME}
    if CPU_TIME in values:
        figures["CPU time in s"] = values[CPU_TIME] / 1e9
    if "PAPI_TOT_INS" in values and values.get("PAPI_TOT_CYC"):
        figures["IPC"] = values["PAPI_TOT_INS"] / values["PAPI_TOT_CYC"]
        used |= {"PAPI_TOT_INS", "PAPI_TOT_CYC"}
    for event, label in RATES.items():
        if event in values and values[REAL_TIME]:
            figures[label] = values[event] * 1e3 / values[REAL_TIME]
            used.add(event)
    return {label: round(figure, 2) for label, figure in figures.items()}, used


def derive_entry(entry: Record) -> Record:
    def derive_part(which: str) -> Dict[str, float]:
        values = {key: part(value, which) for key, value in entry.items() if key not in NOT_VALUES}
        figures, used = derive(values)
        return {**figures, **{key: float(values[key]) for key in values if key not in used}}

    head = {key: entry[key] for key in ("name", "region_count") if key in entry}
    if not isinstance(entry[REAL_TIME], dict):
        return {**head, **derive_part("")}
    for which in entry[REAL_TIME]:
        for label, figure in derive_part(which).items():
            head.setdefault(label, {})[which] = figure
    return head


def detail(ranks: Record, is_derived: bool) -> Record:
    for rank in ranks.values() if is_derived else ():
        for thread in rank["threads"].values():
            thread["regions"] = {key: derive_entry(each) for key, each in thread["regions"].items()}
    return {"ranks": ranks}


def calls_of(entry: Record) -> int:
    """Past a thread's first entries, one record stands for many."""
    return int(entry.get("region_count", 1))


def spread(entries: List[Record], key: str, definition: Optional[Record]) -> Any:
    entries = [entry for entry in entries if key in entry]
    values = [part(entry[key]) for entry in entries]
    if sum(map(calls_of, entries)) == 1:
        return values[0]
    is_instant = definition is not None and definition["type"] != "delta"
    singles = [
        part(entry[key]) / calls_of(entry) if calls_of(entry) > 1 and not is_instant else values[i]
        for i, entry in enumerate(entries)
    ]
    shape = {"min": min(singles), "median": statistics.median(singles), "max": max(singles)}
    # Threads may each have seen the same events of a process or a machine.
    if is_instant or (definition is not None and definition["component"] not in CPU_BACKENDS):
        return shape
    return {"total": sum(values), **shape}


def summarise_region(
    threads: Dict[Tuple[str, str], List[Record]], definitions: Record, is_derived: bool
) -> Record:
    entries = [entry for thread in threads.values() for entry in thread]
    keys = {key: None for entry in entries for key in entry if key not in NOT_VALUES}
    summary: Record = {
        "Region count" if is_derived else "region_count": sum(map(calls_of, entries))
    }
    used: Set[str] = set()
    if is_derived:
        figures, used = derive({key: sum(part(e.get(key, 0)) for e in entries) for key in keys})
        # Threads run side by side.
        slowest = max(sum(part(e[REAL_TIME]) for e in thread) for thread in threads.values())
        summary.update(figures, **{"Real time in s": round(slowest / 1e9, 2)})
    for key in keys:
        if key not in used:
            summary[key] = spread(entries, key, definitions.get(key))
    if len(threads) > 1:
        rank_count = len({rank for rank, _ in threads})
        summary["Number of ranks"] = rank_count
        summary["Number of threads per rank"] = len(threads) // rank_count
    return summary


def summarise(ranks: Record, definitions: Record, is_derived: bool) -> Record:
    regions: Record = {}
    for rank, content in ranks.items():
        for key, thread in content["threads"].items():
            for entry in thread["regions"].values():
                regions.setdefault(entry["name"], {}).setdefault((rank, key), []).append(entry)
    return {name: summarise_region(each, definitions, is_derived) for name, each in regions.items()}


def parse_arguments() -> argparse.Namespace:
    if {"-h", "--help"} & set(sys.argv):
        print(HELP.format(os.path.basename(sys.argv[0])), end="")
        sys.exit()
    parser = argparse.ArgumentParser(add_help=False)
    source = parser.add_mutually_exclusive_group(required=True)
    # Debian's PAPI 7.0 knows only --source.
    source.add_argument("--source_dir", "--source")
    source.add_argument("--source_file")
    parser.add_argument("--format", choices=["json"], default="json")
    parser.add_argument("--type", choices=["summary", "detail"], default="summary")
    parser.add_argument("--notation", choices=["derived", "raw"], default="derived")
    return parser.parse_args()


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    asked = parse_arguments()
    is_derived, is_detail = asked.notation == "derived", asked.type == "detail"
    try:
        paths = [asked.source_file]
        if asked.source_dir is not None:
            names = sorted(name for name in os.listdir(asked.source_dir) if name[0] != ".")
            paths = [os.path.join(asked.source_dir, name) for name in names]
        ranks, definitions = read_reports(paths)
        if is_detail:
            result = detail(ranks, is_derived)
        else:
            result = summarise(ranks, definitions, is_derived)
        text = json.dumps(result, indent=4)
        with open("papi.json" if is_detail else "papi_sum.json", "w", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        sys.exit(f"papi_hl_output_writer: {error}")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        sys.exit(f"papi_hl_output_writer: the input is no region report: {error!r}")
    print(text)


if __name__ == "__main__":
    main()
