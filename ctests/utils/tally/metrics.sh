#!/usr/bin/env bash
# Metrics in tally list and tally report.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/reports.inc"

# Joules come in halves. Ranks 0 and 2 share a host, and rank 0 has two threads.
energy_reports='
def energy(rank, host, *joules, formula="1e9 * {pkg/} / time", numbers=None):
    metric = {"note": "Mind this", "events": {"pkg/": "E"},
              "figures": {"Power": {"unit": "W", "formula": formula}}}
    report(rank, *[[path("a", ns=2 * 10**9, E=2 * each)] for each in joules], host=host,
           numbers=numbers, metrics={"MINE": metric},
           details={"scale": "5e-1", "unit": "Joules", "scope": "machine"})
'

machine_wide_events_count_once_for_each_host() {
    start_with "$energy_reports"'
energy(0, "x", 100, 90); energy(1, "y", 40); energy(2, "x", 70)'
    run tally report --json
    expect_report 'figures("a", "E [Joules]", "total min max") == [140, 40, 100]' \
        'figures("a", "Power", "total min max") == [35, 20, 50]' \
        'doc["metrics"][-1] == {"name": "Power", "unit": "W", "kind": "derived"}' \
        'doc["notes"].count("MINE: Mind this.") == 1'
    run tally report
    expect_line '^a .* 140.00 +35.00$'
    run tally report --csv
    expect_line '"Power",exact,35,20,'
}

merged_threads_do_not_add_up_the_machine() {
    start_with "$energy_reports"'energy(0, "x", 100, 90, numbers=[0, 0])'
    run tally report --json
    expect_report 'figures("a", "E [Joules]", "total") == [100]' \
        'figures("a", "Power", "total") == [50]'
}

a_broken_formula_is_named() {
    start_with "$energy_reports"'energy(0, "x", 1); energy(1, "x", 1, formula="(time")'
    run_with_status 1 tally report
    expect_error "rank_000001.json: in the figure 'Power', the formula ends"
}

only_a_named_metric_brings_its_own_figures() {
    start_with 'report(0, [path("a", events={"perf::PAGE-FAULTS": 5, "perf::TASK-CLOCK": 500})])'
    run tally report --json
    expect_report 'doc["metrics"][6:] == [{"name": "CPUs busy", "kind": "derived"}]'
    rm -r papi_hl_output
    run env PAPI_EVENTS=Perf::page-faults,os regions 3
    run tally report --json
    expect_report 'all(abs(m["Faults/s"]["total"] * m["time"]["total"] / 1e9 -
                           m["Perf::page-faults"]["total"]) < 1e-3
                       for m in (region["metrics"] for region in doc["regions"]))' 'at'
}

the_list_says_why_a_metric_is_missing() {
    run_on_timer tally list metrics
    expect_line '^  IPC +Instructions per cycle$'
    expect_line 'unavailable: PAPI_TOT_INS: '
    expect_line 'Faults/s = '
    run_on_timer tally list --json
    expect_json '[m["name"] for m in doc["metrics"] if m["available"]] == ["OS"]' \
        'all(m["reason"] for m in doc["metrics"] if not m["available"])' \
        '"perf::PAGE-FAULTS" in named' 'all(p["available"] for p in doc["presets"])'
}

the_list_takes_a_pattern() {
    echo 'EVENT,MY_FAULTS,NOT_DERIVED,perf::PAGE-FAULTS,SDESC,Mine' >"$scratch/events"
    export PAPI_USER_EVENTS_FILE=$scratch/events
    run_on_timer tally list events '*faults'
    expect_line '^  MY_FAULTS +Mine$'
    expect_line '^  perf::PAGE-FAULTS '
    expect_no_line 'TASK-CLOCK|Metrics'
    run_with_status 2 tally list events one two
    run_on_timer papi_avail
    expect_line '^MY_FAULTS +0xc0000000 +Yes +No +Mine$'
}

run_checks machine_wide_events_count_once_for_each_host merged_threads_do_not_add_up_the_machine \
    a_broken_formula_is_named only_a_named_metric_brings_its_own_figures \
    the_list_says_why_a_metric_is_missing the_list_takes_a_pattern
