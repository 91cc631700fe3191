#!/usr/bin/env bash
# Tests of programs and libraries that were linked against another PAPI, and then find Tally.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../../harness/builds.inc"

served=(0x7000000/6680/old 0x7010000/6680/old 0x7020000/23068/new 0x7030000/23068/new)

# An empty stand-in for PAPI gives each client its soname, as the real one did.
clients_link_against_each_soname() {
    for name in library_init num_counters get_opt get_event_info get_component_info; do
        echo "void PAPI_$name(void) {}"
    done >"$scratch/stub.c"
    "${compiler[@]}" -fPIC -c "$scratch/stub.c" -o "$scratch/stub.o"
    "${compiler[@]}" -fPIC -O2 -I"$here" -x c -c "$here/probe.c.in" -o "$scratch/probe.o"
    "${compiler[@]}" -fPIC -x c -c "$here/loader.c.in" -o "$scratch/loader.o"
    cd "$scratch"
    for minor in 0 1 2 3; do
        "${compiler[@]}" -shared stub.o -Wl,-soname,"libpapi.so.7.$minor" -o stub.so
        "${compiler[@]}" -shared probe.o stub.so -o "tool$minor.so"
        "${compiler[@]}" loader.o probe.o stub.so -ldl -o "program$minor"
        readelf -d "program$minor" | expect grep -F "[libpapi.so.7.$minor]"
    done
}

# expect_served 'MINOR...' PROGRAM STEP...: the steps are served as these versions of PAPI 7.
expect_served() {
    local minor
    cd "$scratch"
    for minor in $1; do echo "${served[minor]}"; done >expected
    LD_LIBRARY_PATH=$build/lib TALLY_QUIET=1 "./$2" "${@:3}" | expect diff expected -
}

each_soname_loads() {
    for minor in 0 1 2 3; do expect_served "$minor" "program$minor" "=0x070${minor}0000"; done
}

without_a_version_the_soname_decides() {
    for minor in 0 1 2 3; do expect_served "$minor" "program$minor" =0; done
}

a_version_outranks_the_soname() {
    expect_served 0 program2 =0x07000000
    expect_served 2 program0 =0x07020000
}

two_versions_share_a_process() {
    expect_served '0 2 0 2' program0 =0x07000000 ./tool2.so=0x07020000 =0 ./tool2.so=0
    expect_served '3 1 3 1' program3 =0x07030000 ./tool1.so=0x07010000 =0 ./tool1.so=0
}

a_library_need_not_follow_the_programs_version() {
    expect_served '2 0' program2 =0x07020000 ./tool0.so=0
    expect_served '0 2' program0 =0x07000000 ./tool2.so=0
}

# The loader puts the second library where the first one was.
an_unloaded_library_leaves_no_version_behind() {
    expect_served '2 0' program2 ./tool2.so=0x07020000 close ./tool0.so=0
}

run_checks clients_link_against_each_soname each_soname_loads without_a_version_the_soname_decides \
    a_version_outranks_the_soname two_versions_share_a_process \
    a_library_need_not_follow_the_programs_version an_unloaded_library_leaves_no_version_behind
