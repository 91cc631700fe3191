#!/usr/bin/env bash
# Tests of --without-libpfm and --without-hwloc. The first check builds what the others examine.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/checks.inc"

small=$scratch/small
export TALLY_QUIET=1

# Stand-ins that come first in every search, and spoil a build that uses them.
hide_libraries() {
    mkdir -p "$scratch/hidden/perfmon"
    for file in hwloc.h perfmon/pfmlib.h libhwloc.so libpfm.so; do
        echo '#error this library is absent' >"$scratch/hidden/$file"
    done
}

# says TEXT PROGRAM ARGUMENT...: whatever its exit status.
says() {
    [[ $("$small/bin/$2" "${@:3}" 2>&1) == *"$1"* ]] || fail "${*:2} does not say \"$1\""
}

builds_and_counts_with_neither() {
    hide_libraries
    configure_with --without-libpfm --without-hwloc --enable-werror FC=no \
        CPPFLAGS="-I$scratch/hidden" LDFLAGS="-L$scratch/hidden"
    ln -s "$PWD" "$small"
    make -s -j"$(nproc)"
    check_program_counts '[a-z_]*' -I"$source/include" -Llib -lpapi -Wl,-rpath,"$PWD/lib"
    check_program_counts '[a-z_]*' -I"$source/include" lib/libpapi.a -ljansson -pthread -ldl
}

nothing_loads_either() {
    readelf --dynamic "$small"/lib/*.so "$small"/bin/* >"$scratch/needed"
    grep 'NEEDED.*libjansson' "$scratch/needed"
    ! grep -E 'NEEDED.*lib(pfm|hwloc)' "$scratch/needed" || fail "it is needed"
}

the_interface_stays_whole() {
    diff <(nm -Dj --defined-only "$build/lib/libpapi.so" | grep '^PAPI_') \
        <(nm -Dj --defined-only "$small/lib/libpapi.so" | grep '^PAPI_')
}

says_that_it_lacks_libpfm() {
    says 'lacks libpfm4' tally doctor
    "$small/bin/papi_avail" | grep -E '^Backend *: perf_event' || skip "perf_event_open is forbidden"
    says 'Partially disabled: this build lacks libpfm4' papi_component_avail
    says 'lacks libpfm4' papi_command_line INST_RETIRED
}

says_that_it_lacks_hwloc() {
    says 'lacks hwloc' tally doctor
    says 'Partially disabled: this build lacks hwloc' papi_component_avail
    says 'lacks hwloc' papi_mem_info
    says 'lacks hwloc' papi_hardware_avail
}

# record PATH TEXT
record() { mkdir -p "$scratch/tree/${1%/*}" && printf '%b\n' "$2" >"$scratch/tree/$1"; }

the_kernel_describes_the_machine() {
    record sys/devices/system/cpu/online 0-23
    record sys/devices/system/cpu/cpu0/topology/thread_siblings_list 0,12
    record sys/devices/system/cpu/cpu0/topology/core_siblings_list 0-5,12-17
    record sys/devices/system/node/online 0-3
    record proc/cpuinfo 'vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85\nmodel name\t: Xeon\nstepping\t: 4'
    TALLY_FS_ROOT=$scratch/tree "$small/bin/papi_avail" | tr -s ' ' >"$scratch/facts"
    for fact in 'Total cores : 24' 'SMT threads per core : 2' 'Cores per socket : 6' 'Sockets : 2' \
        'NUMA regions : 4' 'GenuineIntel (1,' 'Xeon (85,' '6/85/4'; do
        grep -F "$fact" "$scratch/facts" || fail "papi_avail does not say \"$fact\""
    done
}

# check_leaves_out NAME ITS-FLAG OTHER-FLAG
check_leaves_out() {
    configure_with --without-"$1" FC=no
    make -n lib/libpapi.so >plan
    ! grep -F -e "$2" plan || fail "--without-$1 links with $2"
    grep -F -e "$3" plan || fail "--without-$1 leaves out $3 too"
}

each_option_leaves_the_other_library() {
    check_leaves_out libpfm -lpfm -lhwloc
    check_leaves_out hwloc -lhwloc -lpfm
}

a_missing_library_stops_configure() {
    hide_libraries
    ! configure_with LDFLAGS="-L$scratch/hidden" 2>"$scratch/errors" || fail "libpfm4 was not missed"
    grep -e --without-libpfm "$scratch/errors" || fail "the message does not name the option"
    ! PKG_CONFIG_LIBDIR=$scratch PKG_CONFIG_PATH='' configure_with 2>"$scratch/errors" ||
        fail "hwloc was not missed"
    grep -e --without-hwloc "$scratch/errors" || fail "the message does not name the option"
}

run_checks builds_and_counts_with_neither nothing_loads_either the_interface_stays_whole \
    says_that_it_lacks_libpfm says_that_it_lacks_hwloc the_kernel_describes_the_machine \
    each_option_leaves_the_other_library a_missing_library_stops_configure
