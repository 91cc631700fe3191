"""Writes region reports with known numbers, for the tests of tally report."""
import json
import os


def as_strings(value):
    if isinstance(value, dict):
        return {key: as_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_strings(item) for item in value]
    return str(value)


def path(name, parent=-1, calls=1, ns=1000, unclosed=0, events=None, **more_events):
    """An event's value is its sum, or (sum, quality)."""
    readings = {}
    for event, value in {**(events or {}), **more_events}.items():
        total, quality = value if isinstance(value, tuple) else (value, "exact")
        coverage = {"scaled": "0.250000", "not counted": "0.000000"}.get(quality, "1.000000")
        readings[event] = {"sum": total, "quality": quality, "coverage": coverage}
    return {"name": name, "parent": parent, "calls": calls, "unclosed": unclosed,
            "real_time_nsec": {"sum": ns}, "events": readings}


def report(rank, *threads, file=None, instant=(), numbers=None, version=1, details=None, **more):
    """Each thread is a list of paths. details go into each event's definition, more into totals."""
    events = {event: {"type": "instant" if event in instant else "delta", **(details or {})}
              for paths in threads for item in paths for event in item["events"]}
    totals = {"format_version": version, "rank": rank, **more,
              "threads": [{"thread": number, "paths": paths}
                          for number, paths in zip(numbers or range(len(threads)), threads, strict=True)]}
    os.makedirs("papi_hl_output", exist_ok=True)
    with open("papi_hl_output/" + (file or f"rank_{rank:06}.json"), "w", encoding="utf-8") as out:
        json.dump(as_strings({"event_definitions": events, "threads": {}, "tally": totals}), out,
                  indent=2)


def uneven_ranks():
    """In main/solve the slowest threads of four ranks take 1, 2, 3 and 6 ms."""
    for rank, ms in enumerate([1, 2, 3, 6]):
        first = [path("main", ns=10**7, PAPI_TOT_INS=9000, PAPI_TOT_CYC=9000),
                 path("solve", 0, 10, ms * 10**6, PAPI_TOT_INS=ms * 1000, PAPI_TOT_CYC=1000)]
        second = [path("main", ns=10**6, PAPI_TOT_INS=1000, PAPI_TOT_CYC=1000),
                  path("solve", 0, 5, 500000, PAPI_TOT_INS=1000, PAPI_TOT_CYC=1000)]
        if rank == 1:
            first.append(path("save", 0, ns=4000, PAPI_TOT_INS=30, PAPI_TOT_CYC=60))
        report(rank, first, second)


def all_qualities():
    report(0, [path("a", unclosed=1, PAPI_TOT_INS=(800, "scaled"), PAPI_TOT_CYC=(400, "estimated"),
                    LOST=(0, "not counted"), HALF=70)])
    report(1, [path("a", PAPI_TOT_INS=400, PAPI_TOT_CYC=200, LOST=(0, "not counted"),
                    HALF=(0, "not counted"))])


HOSTILE_NAMES = ["\x1b[2J\x07\r\n\x7f\x9b\u202e", "=1+1", " @x", "a;-2", 'q"u,o', "__proto__",
                 "</script><img src=x onerror=\"document.title='run'\"><!--", "é漢" * 9000, ""]


def hostile_names():
    report(0, [path(name, events={"+\x1b<b>": 5}) for name in HOSTILE_NAMES])


def deep(levels):
    report(0, [path("level", depth - 1, ns=levels - depth) for depth in range(levels)])
