#!/bin/sh
# Tests of papi_decode.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

every_preset_has_a_record() {
    run papi_decode
    expect_equal header "$(head -n 1 "$out")" \
        'name,derived,postfix,short_descr,long_descr,note,[native,...]'
    expect_equal records "$(count_lines '^PAPI_')" 108
}

available_presets_name_their_terms() {
    run_on_timer papi_decode -a
    expect_line '^PAPI_TOT_CYC,NOT_DERIVED,N0\|[^,]*,"[^"]+","[^"]+","Estimated[^"]+",perf::TASK-CLOCK$'
    expect_no_line '^PAPI_L1_DCM'
    run papi_decode -a
    expect_equal presets "$(grep -o '^PAPI_[A-Z0-9_]*' "$out")" \
        "$(papi_avail -a | grep -o '^PAPI_[A-Z0-9_]*')"
}

commas_in_a_note_start_no_column() {
    run_on_timer papi_decode
    expect_parsed csv "{len(row) for row in rows[1:]} == {6, 7}" \
        "all(',' in row[5] and row[6] == 'perf::TASK-CLOCK' for row in rows[1:] if len(row) == 7)"
}

json_has_the_same_definitions() {
    run_on_timer papi_decode -a --json
    expect_json "named['PAPI_TOT_CYC']['terms'] == ['perf::TASK-CLOCK']" "'PAPI_L1_DCM' not in named"
}

run_checks every_preset_has_a_record available_presets_name_their_terms \
    commas_in_a_note_start_no_column json_has_the_same_definitions
