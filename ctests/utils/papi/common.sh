#!/bin/sh
# What all utilities have in common: options, the header, and how they fail.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

listings='papi_avail papi_native_avail papi_component_avail'
other_listings='papi_decode papi_hardware_avail papi_mem_info papi_xml_event_info'
utilities="$listings $other_listings papi_command_line papi_version papi_clockres papi_cost
    papi_error_codes papi_event_chooser papi_multiplex_cost"

help_is_offered() {
    for utility in $utilities; do
        for flag in -h --help; do
            run "$utility" $flag
            expect_line "^Usage: $utility "
            expect_line '^  -h, --help '
        done
    done
}

unknown_flag_is_refused() {
    for utility in $utilities; do
        for flag in -Z --no-such-flag; do
            run_with_status 2 "$utility" $flag
            expect_error "^$utility: .*${flag##*-}"
            expect_error "$utility --help"
            expect_no_line .
        done
    done
}

stray_or_missing_argument_is_refused() {
    run_with_status 2 papi_avail PAPI_TOT_INS
    expect_error "unexpected argument 'PAPI_TOT_INS'"
    run_with_status 2 papi_avail -e
    expect_error 'requires an argument'
}

lost_output_is_a_failure() {
    [ -w /dev/full ] || skip "there is no /dev/full"
    for command in papi_version papi_avail 'papi_avail --json' $other_listings papi_error_codes \
        'papi_cost -t 1' 'papi_event_chooser PRESET'; do
        run_with_status 1 sh -c "$command >/dev/full"
        expect_error 'cannot write'
    done
}

version_is_the_headers() {
    version=$(sed -n 's/^#define PAPI_VERSION PAPI_VERSION_NUMBER(\(.*\))/\1/p' \
        "$(dirname "$0")/../../../include/papi_constants.h" | sed 's/,/./g')
    run papi_version
    expect_equal output "$(cat "$out")" "PAPI Version: $version"
}

header_describes_this_machine() {
    for utility in $listings; do
        run "$utility"
        expect_equal system "$(sed -n 's/^Operating system         : //p' "$out")" "$(uname -sr)"
        expect_line "^Total cores              : $(grep -c '^cpu[0-9]' /proc/stat)\$"
        expect_line '^Fast counter read \(rdpmc\): (yes|no)$'
    done
}

json_describes_this_machine() {
    for utility in $listings $other_listings; do
        run_on_timer "$utility" --json
        expect_json "doc['machine']['operating_system'] == '$(uname -sr)'" \
            "doc['machine']['cpus'] == $(grep -c '^cpu[0-9]' /proc/stat)" \
            "doc['machine']['backend'] == 'timer'"
    done
}

# A quote, a valid character and two stray bytes.
json_keeps_any_bytes_as_text() {
    run_with_cpu_model "$(printf '&quot;\303\251\377x\303')" papi_component_avail --json
    expect_json "doc['machine']['model'] == '\"\\u00e9\\ufffdx\\ufffd'"
}

a_backend_that_cannot_work_is_explained() {
    for utility in $listings $other_listings; do
        run_with_status 1 env TALLY_BACKEND=no_such_backend "$utility" --json
        expect_error 'TALLY_BACKEND=no_such_backend: .'
        expect_no_line .
    done
}

a_disabled_backend_is_explained() {
    for utility in $listings; do
        run_on_timer PAPI_DISABLE_COMPONENTS=timer sh -c "$utility 2>&1"
        expect_line PAPI_DISABLE_COMPONENTS
    done
}

run_checks help_is_offered unknown_flag_is_refused stray_or_missing_argument_is_refused \
    lost_output_is_a_failure version_is_the_headers header_describes_this_machine \
    json_describes_this_machine json_keeps_any_bytes_as_text \
    a_backend_that_cannot_work_is_explained a_disabled_backend_is_explained
