#!/usr/bin/env bash
# tally roofline, and regions under its roofs.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/reports.inc"
export XDG_CACHE_HOME=$scratch/cache

# Two ranks share a host with 10 GB/s and 100 GFLOP/s, and its memory controllers' count.
write_run() {
    start_with "
import json
metrics = {'ROOFLINE': {'figures': {
    'GFLOP/s': {'unit': 'GFLOP/s', 'formula': 'FP / time'},
    'Arithmetic intensity': {'unit': 'FLOP/byte', 'formula': 'FP / BYTES'}}}}
for rank in range(2):
    report(rank, [path('triad', ns=10**9, FP=4 * 10**8, BYTES=8 * 10**9),
                  path('gemm', ns=10**9, FP=25 * 10**9, BYTES=10**9),
                  path('idle', ns=10**9, FP=0, BYTES=10)], metrics=metrics, host='a')
    name = f'papi_hl_output/rank_{rank:06}.json'
    document = json.load(open(name))
    document['event_definitions']['BYTES']['scope'] = 'machine'
    json.dump(document, open(name, 'w'))
json.dump({'format_version': 1, 'cores': 4, 'roofs': [
    {'name': 'DP', 'unit': 'GFLOP/s', 'one_core': 50, 'all_cores': 190},
    {'name': 'SP', 'unit': 'GFLOP/s', 'one_core': 100, 'all_cores': 380},
    {'name': 'L2', 'unit': 'GB/s', 'one_core': 60, 'all_cores': None},
    {'name': 'memory', 'unit': 'GB/s', 'one_core': 8, 'all_cores': 10}]}, open('roofs.json', 'w'))"
}

each_region_is_told_its_roof() {
    write_run
    run tally report --roofs roofs.json
    expect_line '^triad +2 +0\.10 +0\.80 +1\.00 +80% +memory bandwidth$'
    expect_line '^gemm +2 +50\.00 +50\.00 +100\.00 +50% +compute: the DP peak$'
    run tally report --json --roofs roofs.json
    expect_report "figures('triad', 'Arithmetic intensity', 'total min max') == [0.1] * 3" \
        "at['gemm']['roofline']['bound'] == 'compute'" "'roofline' not in at['idle']"
}

the_page_draws_regions_under_the_roofs() {
    need_no_sanitizer "the page is the same in every build"
    skip_under_qemu_user "the page is the same in every build"
    write_run
    run tally report --roofs roofs.json -o page.html
    run_in_chromium "file://$PWD/page.html"
    expect_line '<title>triad: 0.8 GFLOP/s, 80% of the memory roof</title>'
    expect_line '>DP 100 GFLOP/s<'
}

without_roofs_the_report_says_how_to_get_them() {
    write_run
    run tally report
    expect_line "run 'tally roofline'"
    echo '{}' >roofs.json
    run_with_status 1 tally report --roofs roofs.json
    expect_error 'roofs.json: it is not from'
    expect_line '^triad'
}

# Only their form: ctests/x86/roofline.c checks the rates where each instruction takes a known time.
the_roofs_are_measured_and_found_again() {
    write_run
    run tally roofline --json -t 5
    expect_error '^Measuring memory'
    expect_json "[roof['name'] for roof in doc['roofs']][:2] == ['DP', 'SP']" \
        "doc['roofs'][-1]['name'] == 'memory'" "doc['roofs'][-1]['all_cores'] > 0"
    python3 - "$out" <<'PYTHON'
import json, sys
report = json.load(open("papi_hl_output/rank_000000.json"))
report["cpu_info"] = json.load(open(sys.argv[1]))["cpu"]
json.dump(report, open("papi_hl_output/rank_000000.json", "w"))
PYTHON
    run tally report
    expect_line '^Roofline'
}

run_checks each_region_is_told_its_roof the_page_draws_regions_under_the_roofs \
    without_roofs_the_report_says_how_to_get_them the_roofs_are_measured_and_found_again
