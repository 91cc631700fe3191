#!/bin/sh
# Tests of papi_avail.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

row='^PAPI_[A-Z0-9_]+ +0x8[0-9a-f]{7}  '

footer_counts_the_rows() {
    run papi_avail
    expect_between rows "$(count_lines "$row")" 108 128
    expect_line '^    Name        Code    Avail Deriv Description \(Note\)$'
    available=$(count_lines "${row}Yes") derived=$(count_lines "${row}Yes   Yes")
    expect_line "^Of $(count_lines "$row") possible events, $available are available, of which $derived are derived\.$"
    for flag in -a -c; do
        run papi_avail $flag
        expect_equal "rows of $flag" "$(count_lines "$row")" "$available"
        expect_line "^Of $available available events, $derived are derived\.$"
    done
}

every_missing_preset_has_a_reason() {
    run papi_avail
    explained=0
    sed -n 's/^\[\([0-9]*\)\] *\([0-9]*\) missing: [^ ].*/\1 \2/p' "$err" >"$scratch/reasons"
    while read -r reason presets; do
        expect_equal "rows of reason $reason" "$(count_lines "${row}No .* \[$reason\]$")" "$presets"
        explained=$((explained + presets))
    done <"$scratch/reasons"
    expect_equal "explained presets" $explained "$(count_lines "${row}No ")"
}

scripts_find_only_what_papi_prints() {
    run papi_avail
    expect_line '^Number Hardware Counters : [0-9]+$'
    expect_equal "lines that name a preset" "$(count_lines PAPI_)" "$(count_lines "$row")"
    run sh -c 'papi_avail -a 2>&1'
    expect_equal "names of presets" "$(grep -o 'PAPI_[A-Z0-9_]*' "$out" | wc -l)" "$(count_lines "$row")"
}

estimates_are_marked() {
    run_on_timer papi_avail -a
    expect_line '^PAPI_TOT_CYC 0x8000003b  No   \[ESTIMATE\] .*\(Estimated'
    expect_error '^Estimates, not counts: 2\.'
    expect_no_line PAPI_TOT_INS
    run_on_timer TALLY_ESTIMATES=0 papi_avail -a
    expect_line '^Of 0 available events'
    expect_no_line '\[ESTIMATE\]'
}

real_counters_are_not_marked() {
    need_instruction_counter
    run papi_avail
    expect_line '^PAPI_TOT_INS 0x80000032  Yes   No   [^[]*$'
    expect_line '^PAPI_TOT_CYC 0x8000003b  Yes   No   [^[]*$'
}

classes_filter_and_add_up() {
    run papi_avail --tlb
    expect_line '^PAPI_TLB_DM '
    expect_no_line '^PAPI_(BR_INS|TOT_CYC) '
    run papi_avail --tlb --br
    expect_line '^PAPI_TLB_DM '
    expect_line '^PAPI_BR_INS '
    expect_no_line '^PAPI_TOT_CYC '
}

detail_shows_the_definition() {
    run_on_timer papi_avail -a -d
    expect_line "^PAPI_TOT_CYC${tab}0x8000003b${tab}1${tab}\|.+\|$"
    expect_line '^ \|NOT_DERIVED\|$'
    expect_line '^ Native Code\[0\]: 0x4[0-9a-f]{7} \|perf::TASK-CLOCK\|$'
}

one_event_is_described() {
    run_on_timer papi_avail -e PAPI_TOT_INS
    expect_line '^Event Code: +0x80000032$'
    expect_line '^Number of Native Events: +0$'
    expect_line '^Available: +No: .*timer backend'
    expect_line 'PAPI_TOT_INS is NOT available'
    run papi_avail -e perf::TASK-CLOCK
    expect_line '^Event name: +perf::TASK-CLOCK$'
    expect_line '^Available: +Yes$'
    run_with_status 1 papi_avail -e NO_SUCH_EVENT
    expect_error '^papi_avail: NO_SUCH_EVENT: .'
}

json_agrees_with_the_text() {
    run_on_timer papi_avail
    rows=$(count_lines "$row")
    run_on_timer papi_avail --json
    expect_json "len(named) == $rows" \
        "all(event['available'] != bool(event['reason']) for event in doc['events'])" \
        "named['PAPI_TOT_INS']['code'] == 0x80000032" \
        "named['PAPI_TOT_CYC']['estimate'] and not named['PAPI_TOT_INS']['estimate']" \
        "named['PAPI_TOT_CYC']['terms'] == ['perf::TASK-CLOCK']"
    run_on_timer papi_avail --json -a
    expect_json "sorted(named) == ['PAPI_REF_CYC', 'PAPI_TOT_CYC']"
    run_on_timer papi_avail --json -e PAPI_TOT_INS
    expect_json "'timer backend' in doc['event']['reason']"
}

run_checks footer_counts_the_rows every_missing_preset_has_a_reason \
    scripts_find_only_what_papi_prints estimates_are_marked \
    real_counters_are_not_marked classes_filter_and_add_up detail_shows_the_definition \
    one_event_is_described json_agrees_with_the_text
