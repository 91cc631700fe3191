#!/usr/bin/env bash
# Tests of configure's choice of components.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/checks.inc"

timer_alone_builds_and_counts() {
    configure_with --with-components=timer --enable-werror
    make -s -j"$(nproc)" lib/libpapi.so
    [[ ! -e obj/components/perf_event ]] || fail "perf_event was built too"
    check_program_counts timer -I"$source/include" -Llib -lpapi -Wl,-rpath,"$PWD/lib"
}

unknown_component_is_refused() {
    ! configure_with --with-components=timer,abacus 2>"$scratch/errors" || fail "it was accepted"
    grep 'abacus.*perf_event' "$scratch/errors" || fail "the message does not give the choices"
}

empty_list_is_refused() {
    ! configure_with --without-components 2>"$scratch/errors" || fail "it was accepted"
    grep 'at least one' "$scratch/errors" || fail "the message does not say why"
}

run_checks timer_alone_builds_and_counts unknown_component_is_refused empty_list_is_refused
