#!/bin/sh
# Tests of papi_error_codes.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

every_code_has_a_text_of_its_own() {
    run papi_error_codes
    expect_equal codes "$(sed -n 's/^Error code *\(-*[0-9]*\): .*/\1/p' "$out" | xargs)" \
        "$(seq 0 -1 -28 | xargs)"
    expect_equal texts "$(sed -n 's/^Error code[^:]*: \(..*\)/\1/p' "$out" | sort -u | wc -l)" 29
    expect_line '^There are 29 error codes defined$'
    expect_no_line null
}

it_needs_no_working_backend() {
    run env TALLY_BACKEND=no_such_backend papi_error_codes
    expect_line '^Error code   -7: .'
}

json_has_the_same_codes() {
    run papi_error_codes --json
    expect_json "[error['code'] for error in doc['errors']] == list(range(0, -29, -1))" \
        "all(error['text'] for error in doc['errors'])"
}

run_checks every_code_has_a_text_of_its_own it_needs_no_working_backend \
    json_has_the_same_codes
