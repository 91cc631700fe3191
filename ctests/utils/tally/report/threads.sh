#!/usr/bin/env bash
# Tests of what tally report says of threads, ranks, hosts and time, from reports with known times.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

the_slow_thread_and_its_step_are_named() {
    start_with 'slow_thread()'
    run tally report
    expect_line '^\./solver <in>: 1.24 s on node0 and 1 more, job one$'
    expect_line '^- step/sweep: rank 2, thread 3 is the slowest, with 820.00 ms against a mean of 426.25 ms'
    expect_line '^  It slows down at entry 20, after 589.00 ms, from 10.00 ms a call to 30.00 ms'
    expect_equal findings "$(count_lines '^- ')" 1
    run tally report --json
    expect_report 'list(at) == ["step", "step/sweep"]' 'doc["notes"] == []' \
        'at["step/sweep"]["slowest"] == {"rank": 2, "thread": 3, "time": 820e6}' \
        'figures("step", "self_time", "by_rank") == [[840e6, 840e6, 420e6, 840e6]]' \
        'at["step"]["share"] == 1'
}

ranks_that_wait_are_not_blamed() {
    start_with 'for rank, work in enumerate([10, 30]):
    timed_report(rank, [timed("work", [(31 * i, work) for i in range(20)]),
                        timed("exchange", [(31 * i + work, 31 - work) for i in range(20)])])'
    run tally report
    expect_line '^- work: rank 1 is the slowest'
    expect_line '^- exchange: the others seem to wait here for rank 1, 420.00 ms each against its 20.00 ms'
    expect_no_line 'slows down'
}

a_stall_keeps_its_place() {
    start_with 'calls = [(i + 200 * (i >= 25000), 200 if i == 24999 else .5) for i in range(50000)]
timed_report(0, [timed("main", [(0, 50200)], E=1), timed("step", calls, 0, each=1000, E=2)], ms=50200)'
    run tally report
    expect_line '^- main/step: entry 25000 stalled for 200.00 ms, after 25.00 s; the others took 500.00 us'
    run tally report --trace
    expect_json '[(e["ts"], e["args"]["entry"]) for e in doc["traceEvents"] if e.get("dur") == 200e3] == [(24999e3, 25000)]' \
        '[e["args"]["E"] for e in doc["traceEvents"] if e["ph"] == "C"] == [1] * 24 + [1.399] + [1] * 25 + [0]'
}

each_thread_rank_and_host_has_its_row() {
    start_with 'slow_thread()'
    run tally report --by thread --csv
    expect_line '^host,rank,thread,pid,id,path,name,depth,calls,time,thread_time,self_time,"E"$'
    expect_line '^"node1",2,3,102,1,"step/sweep","sweep",1,40,820000000,820000000,820000000,8200$'
    expect_equal rows "$(wc -l <"$out")" $((1 + 4 + 16))
    run tally report --by rank --json
    expect_json '[(r["rank"], r["thread"], r["time"], r["E"]) for r in doc["rows"] if r["depth"]] == \
        [(0, None, 4e8, 16000), (1, None, 4e8, 16000), (2, None, 8.2e8, 20200), (3, None, 4e8, 16000)]'
    run tally report --by HOST --json
    expect_json '[(r["host"], r["calls"], r["time"]) for r in doc["rows"] if r["depth"]] == \
        [("node0", 320, 4e8), ("node1", 320, 8.2e8)]'
    run tally report --by thread
    expect_line '^  sweep +node1 +2 +3 +40 +820.00 ms +820.00 ms +8200$'
}

rows_keep_quality_and_any_name() {
    start_with 'report(0, [path("a", events={"rank": (5, "scaled"), "x,\"y": 1})]); report(1, [path("a", rank=6)])'
    run tally report --by rank --json
    expect_json "[(r['rank'], r[\"rank'\"], r['rank quality'], r['x,\"y']) for r in doc['rows']] == \
        [(0, 5, 'scaled', 1), (1, 6, 'exact', None)]"
    run tally report --by rank --csv
    expect_parsed csv 'len(rows) == 3 and len({len(row) for row in rows}) == 1'
}

text_keeps_the_slowest_of_many() {
    start_with 'for rank in range(200): report(rank, [path("a", ns=1000 + rank * 37 % 200)])'
    run tally report --by rank
    expect_equal rows "$(count_lines '^a ')" 64
    expect_no_line ' 1.(0.|1[0-2]) us'
    expect_line 'the other 136'
    run tally report --by rank --all
    expect_equal rows "$(count_lines '^a ')" 200
}

# expect_time PYTHON-LISTS-OF-CALLS EACH TIME-IN-MS QUALITY
expect_time() {
    start_with "timed_report(0, *[[timed('a', calls, each=$2)] for calls in $1])"
    run tally report --json
    expect_report "figures('a', 'time', 'total quality') == [$3 * 1e6, '$4']"
}

only_threads_side_by_side_count_once() {
    expect_time '[[(3 * i, 2)] for i in range(100)]' 1 200 exact
    expect_time '[[(0, 10)], [(1, 8)], [(2, 3)]]' 1 10 exact
    expect_time '[[(9 * i, 10)] for i in range(10)]' 1 91 exact
    expect_time '[[(20 * (i // 4), 10)] for i in range(12)]' 1 30 exact
    expect_time '[[(10 * i, 2) for i in range(50)]] * 3' 10 100 exact
    # Two that hand work to each other. Where calls were merged, that is only likely.
    expect_time '[[(10 * i + 5 * turn, 4) for i in range(50)] for turn in (0, 1)]' 1 400 exact
    expect_time '[[(10 * i + 5 * turn, 4) for i in range(50)] for turn in (0, 1)]' 10 400 estimated
}

the_librarys_union_is_taken() {
    for case in 200:exact 100:estimated; do
        start_with "first, second = (timed('a', [(20 * i, 1 + 18 * ((i + turn) % 2)) for i in range(10)]) for turn in (0, 1))
first['team_nsec'] = {'sum': 200 * MS, 'listed': ${case%:*} * MS, 'covered': ${case%:*} * MS * 19 // 20}
timed_report(0, [first], [second])"
        run tally report --json
        expect_report "figures('a', 'time', 'total quality') == [190e6, '${case#*:}']"
    done
}

a_slowdown_of_the_whole_run_is_found() {
    start_with 'timed_report(0, [timed("step", [(2 * i, 1.5 if i >= 250 else .5) for i in range(500)], each=10)])'
    run tally report
    expect_line '^- step: it slows down near entry 251, after 500.00 ms, from 500.00 us a call to 1.50 ms'
}

# expect_shared PYTHON-LISTS-OF-CALLS TOTAL QUALITY
expect_shared() {
    start_with "timed_report(0, *[[timed('a', calls, E=1)] for calls in $1], details={'scope': 'process'})"
    run tally report --json
    expect_report "figures('a', 'E', 'total quality') == [$2, '$3']"
}

a_shared_event_is_counted_once() {
    expect_shared '[[(0, 10)]] * 4' 10 exact
    expect_shared '[[(20 * (i // 4), 10)] for i in range(12)]' 30 exact
    expect_shared '[[(10 * i + 5 * turn, 4) for i in range(5)] for turn in (0, 1)]' 40 exact
    expect_shared '[[(0, 10)], [(5, 10)]]' 10 estimated
    for scope in process:20 machine:10; do
        start_with "for file in 'rank_000000.json', 'rank_000000-2.json':
    timed_report(0, [timed('a', [(0, 10)], E=1)], file=file, details={'scope': '${scope%:*}'})"
        run tally report --json
        expect_report "figures('a', 'E', 'total') == [${scope#*:}]"
    done
}

# expect_of_host 'BEGIN, DEVICES' 'BEGIN, DEVICES' TOTAL QUALITY: two ranks of a host count 10 each, in 10 ms.
expect_of_host() {
    start_with "for rank, (begin, devices) in enumerate([($1), ($2)]):
    timed_report(rank, [timed('a', [(begin, 10)], E=1)], details={'scope': 'machine', 'devices': devices})"
    run tally report --json
    expect_report "figures('a', 'E', 'total quality') == [$3, '$4']"
}

ranks_add_up_only_what_they_did_not_read_together() {
    expect_of_host "0, ''" "0, ''" 10 exact
    expect_of_host "50, ''" "0, ''" 20 exact
    expect_of_host "0, ''" "5, ''" 10 estimated
    expect_of_host "0, 'a b'" "0, 'a b'" 10 exact
    expect_of_host "0, 'a b'" "0, 'c d'" 20 exact
    expect_of_host "0, 'a b'" "0, 'c b'" 10 estimated
}

what_is_mixed_or_missing_is_said() {
    start_with 'timed_report(0, [timed("a", [(0, 1)])], ranks=4, partial="yes", cpu_time_nsec=10**9)
timed_report(1, [timed("a", [(0, 1)])], job="two")'
    run tally report
    expect_line 'partial, the first 1.00 s'
    expect_line '^a +2\? '
    expect_line 'reports of 2 different runs'
    expect_line '^Rank 0 has only a partial report'
    expect_line '^Rank 2 and 1 more have no report'
    expect_line '^100% of the CPU time .* TALLY_REGION_SCOPE=process'
    for format in --csv --json --trace; do
        run tally report $format
        expect_error '2 different runs'
    done
}

format_1_opens_with_the_same_values() {
    start_with ''
    run tally report --csv "$here/format_1"
    expect diff <(grep -v ',"self_time",' "$out") "$here/format_1.csv"
}

papi_6_is_read() {
    start_with 'json.dump({"cpu in mhz": "2000", "threads": [{"id": str(id), "regions": [
    {"solve": {"region_count": "3", "cycles": "8000", "PAPI_TOT_INS": "6000"}},
    {"save": {"region_count": "1", "cycles": {"total": "200", "read_1": "9"},
              "PAPI_TOT_INS": {"total": "50", "read_1": "7"}}}]} for id in (41, 42)]},
    open("rank_0003", "w"))'
    run tally report --json rank_0003
    expect_report '[doc["threads"], at["solve"]["calls"]] == [2, 6]' \
        'figures("solve", "time", "max max_rank") == [4000, 3]' \
        'figures("save", "PAPI_TOT_INS", "total") == [100]'
}

run_checks the_librarys_union_is_taken a_slowdown_of_the_whole_run_is_found \
    the_slow_thread_and_its_step_are_named ranks_that_wait_are_not_blamed \
    a_stall_keeps_its_place each_thread_rank_and_host_has_its_row rows_keep_quality_and_any_name \
    text_keeps_the_slowest_of_many only_threads_side_by_side_count_once \
    a_shared_event_is_counted_once ranks_add_up_only_what_they_did_not_read_together \
    what_is_mixed_or_missing_is_said \
    format_1_opens_with_the_same_values papi_6_is_read
