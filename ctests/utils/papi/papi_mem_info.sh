#!/bin/sh
# Tests of papi_mem_info.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

caches_follow_the_topology() {
    run_on_synthetic_machine TALLY_BACKEND=timer papi_mem_info
    expect_equal caches "$(awk '/Cache:$/ { print $1, $2 } /Total size/ { print $3 }' "$out" | xargs)" \
        'L1 Data 48 L1 Instruction 32 L2 Unified 1024 L3 Unified 8192'
    expect_line '^  Line size:             64 B$'
    expect_line '^  Number of Lines:      768$'
    expect_line '^  Associativity: +Unknown$'
}

a_machine_without_caches_says_so() {
    run_with_cpu_model Plain papi_mem_info
    expect_line 'describes no cache'
    expect_no_line 'Cache:'
}

json_has_the_same_caches() {
    run_on_synthetic_machine papi_mem_info --json
    expect_json "[cache['bytes'] for cache in doc['caches']] == [49152, 32768, 1048576, 8388608]" \
        "[cache['level'] for cache in doc['caches']] == [1, 1, 2, 3]" \
        "doc['caches'][0]['type'] == 'Data' and doc['caches'][0]['associativity'] is None"
}

run_checks caches_follow_the_topology a_machine_without_caches_says_so \
    json_has_the_same_caches
