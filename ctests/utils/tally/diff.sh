#!/usr/bin/env bash
# Tests of tally diff.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/reports.inc"

two_runs() {
    start_with 'for name, solve, tiny, last in ("a", 1000, 1, "old"), ("b", 1020, 5, "<b>fresh"):
    report(0, [path("solve", PAPI_TOT_INS=solve), path("tiny", PAPI_TOT_INS=(tiny, "scaled")), path(last, PAPI_TOT_INS=9)])
    os.rename("papi_hl_output", name)'
}

regions_change_largest_first() {
    two_runs
    run tally diff a b
    expect_line '^solve +PAPI_TOT_INS +1000 +1020 +20 +\+2.0%$'
    expect_line '^tiny +PAPI_TOT_INS +1\* +5\* +4 +\+400.0%$'
    expect_line '^old +calls +1 +- +-1 +gone$'
    expect_line '^\* +scaled'
    run tally diff --json a b
    expect_json '[(r["name"], r["verdict"]) for r in doc["rows"] if r["metric"] == "PAPI_TOT_INS"] == [
        ("solve", "more"), ("old", "gone"), ("<b>fresh", "new"), ("tiny", "more")]'
    run tally diff --csv a b
    expect_line '^"solve","PAPI_TOT_INS",1000,1020,20,0.02,more,exact,exact,0$'
    run tally diff a a
    expect_line 'nothing has changed'
}

a_limit_decides_the_status() {
    two_runs
    run_with_status 0 tally diff a b --fail-above papi_tot_ins=400% --fail-above 'time = 0 %'
    run_with_status 1 tally diff a b --fail-above time=5% --fail-above PAPI_TOT_INS=2%
    expect_equal "the rows over it" "$(awk '/over the limit/ { print $1 }' "$out")" tiny
    run_with_status 0 tally diff b a --fail-above PAPI_TOT_INS=0%
    for limit in PAPI_TOT_CYC=2% time=2 time time=-1% time=x%; do
        run_with_status 2 tally diff a b --fail-above "$limit"
    done
    echo '{' >b/rank_000001.json
    run_with_status 2 tally diff a b
    run_with_status 2 tally diff a absent
    run_with_status 2 tally diff a
}

# write_counts FILE VALUE DEVIATION CPU
write_counts() {
    printf '{"runs": 10, "cpu_model": "%s", "elapsed": {"name": "elapsed", "value": 5, "unit": "ns"}, "events": [
        {"name": "instructions", "value": %s, "deviation": %s, "quality": "exact"}]}' "$4" "$2" "$3" >"$1"
}

noise_is_called_so() {
    start_with ''
    write_counts a 1000 100 Xeon
    write_counts near 1090 100 Xeon
    write_counts far 1100 100 EPYC
    # The least that differs is 2.101 * 100 * sqrt(2 / 10), or 94.
    run_with_status 0 tally diff a near --fail-above instructions=2%
    expect_line 'instructions .* within the noise'
    run_with_status 1 tally diff a far --fail-above instructions=2%
    expect_line 'different CPUs: Xeon, and EPYC'
}

real_counts_and_recordings_are_read() {
    skip_under_qemu_user "the programs start each other"
    two_runs
    run tally stat --json -o counts -e faults -r 2 true
    run tally diff --json counts counts
    expect_json '{r["metric"]: r["verdict"] for r in doc["rows"]} == {"elapsed": "same", "faults": "same"}'
    run_with_status 2 tally diff counts a
    expect_error 'cannot be compared with region reports'
    run tally record -e task-clock -o short.data -- split 100
    run tally record -e task-clock -o long.data -- split 500
    run_with_status 1 tally diff --json short.data long.data --fail-above task-clock=50%
    expect_json 'doc["rows"][0]["name"] == "all" and doc["rows"][0]["relative"] > 1 and len(doc["rows"]) > 1'
    head -c 50 short.data >torn.data
    run_with_status 2 tally diff torn.data long.data
}

the_page_shows_the_rows_as_text() {
    need_no_sanitizer "the page is the same in every build"
    two_runs
    run tally diff a b -o page.html
    run_in_chromium "file://$PWD/page.html"
    expect_line '<span class="name">&lt;b&gt;fresh</span>'
    expect_line '>\+2.0%</td>'
}

run_checks regions_change_largest_first a_limit_decides_the_status noise_is_called_so \
    real_counts_and_recordings_are_read the_page_shows_the_rows_as_text
