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


MS = 10**6


def timed(name, calls, parent=-1, under=None, each=1, **events):
    """A path of format 2. calls has (begin, length) in ms, and an interval holds "each" of them.
    An event's value is what it counts in a millisecond."""
    calls = [(round(begin * MS), round(length * MS)) for begin, length in calls]
    lengths = [length for _, length in calls]
    intervals, end = [], 0
    for first in range(0, len(calls), each):
        part, times = calls[first:first + each], lengths[first:first + each]
        begin, longest = part[0][0], times.index(max(times))
        intervals.append([begin - end, sum(part[-1]) - begin, len(part), sum(times), min(times), max(times),
                          part[longest][0] - begin, longest + 1,
                          *[rate * sum(times) // MS for rate in events.values()]])
        end = sum(part[-1])
    longest = lengths.index(max(lengths))
    made = path(name, parent, len(calls), sum(lengths),
                events={event: rate * sum(lengths) // MS for event, rate in events.items()})
    made["real_time_nsec"].update(min=min(lengths), max=max(lengths), max_call=longest + 1,
                                  max_begin_nsec=calls[longest][0])
    made.update(begin_nsec=calls[0][0], end_nsec=end, **({"under": under} if under else {}))
    if len(calls) > 1:
        made["timeline"] = ";".join(" ".join(map(str, interval)) for interval in intervals)
    return made


def timed_report(rank, *threads, ms=1000, job="one", **more):
    report(rank, *threads, **{"version": 2, "start_nsec": 10**18, "real_time_nsec": ms * MS, "job": job,
                              "host": f"node{rank // 2}", "command": "./solver <in>", "pid": 100 + rank, **more})


def slow_thread(ranks=4):
    """40 steps of 31 ms. From the 20th, thread 3 of rank 2 needs 30 ms for a sweep, and not 10."""
    def sweeps(rank, thread):
        return [(31 * i, 30 if (rank, thread) == (2, 3) and i >= 19 else 10) for i in range(40)]
    for rank in range(ranks):
        timed_report(rank, [timed("step", [(31 * i, 31) for i in range(40)], E=10),
                            timed("sweep", sweeps(rank, 0), 0, E=10)],
                     *[[timed("sweep", sweeps(rank, thread), under=["step"], E=10)] for thread in (1, 2, 3)],
                     ms=1240)


def report(rank, *threads, file=None, instant=(), numbers=None, version=1, details=None, **more):
    """Each thread is a list of paths. details go into each event's definition, more into totals."""
    events = {event: {"type": "instant" if event in instant else "delta", **(details or {})}
              for paths in threads for item in paths for event in item["events"]}
    series = [item["timeline"] for paths in threads for item in paths if "timeline" in item]
    places = iter(range(len(series)))
    threads = [[{**item, "timeline": next(places)} if "timeline" in item else item for item in paths]
               for paths in threads]
    totals = {"format_version": version, "rank": rank, **more,
              "threads": [{"thread": number, "paths": paths}
                          for number, paths in zip(numbers or range(len(threads)), threads, strict=True)]}
    os.makedirs("papi_hl_output", exist_ok=True)
    with open("papi_hl_output/" + (file or f"rank_{rank:06}.json"), "w", encoding="utf-8") as out:
        json.dump(as_strings({"tally_job": f"{more.get('job', '')} tree", "event_definitions": events, "threads": {},
                              "tally_series": series, "tally": totals}), out, indent=2)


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
