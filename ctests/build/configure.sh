#!/usr/bin/env bash
# Tests of configure's choice of components.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

timer_alone_builds_and_counts() {
    configure_with --with-components=timer --enable-werror
    make -s -j"$(nproc)" lib/libpapi.so
    [[ ! -e obj/components/perf_event ]] || fail "perf_event was built too"
    expect_program_counts timer -I"$source/include" -Llib -lpapi -Wl,-rpath,"$PWD/lib"
}

unknown_component_is_refused() {
    expect_failure configure_with --with-components=timer,abacus 2>"$err"
    expect_error 'abacus.*perf_event'
}

empty_list_is_refused() {
    expect_failure configure_with --without-components 2>"$err"
    expect_error 'at least one'
}

run_checks timer_alone_builds_and_counts unknown_component_is_refused empty_list_is_refused
