#!/usr/bin/env bash
# Tests of builds that lack a library. The first check builds what the others examine.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

small=$scratch/small

# Stand-ins that come first in every search, and spoil a build that uses them.
hide_libraries() {
    mkdir -p "$scratch"/hidden/{perfmon,elfutils,libiberty,pkgconfig}
    for file in hwloc.h perfmon/pfmlib.h elfutils/libdwfl.h {libiberty/,}{demangle,hashtab}.h \
        lib{hwloc,pfm,dw,iberty}.so; do
        echo '#error this library is absent' >"$scratch/hidden/$file"
    done
    cp "$(pkg-config --variable=pcfiledir jansson)/jansson.pc" "$scratch/hidden/pkgconfig"
}

# configure_with_none OPTION...: where jansson and yajl are the only libraries.
configure_with_none() {
    hide_libraries
    PKG_CONFIG_LIBDIR=$scratch/hidden/pkgconfig PKG_CONFIG_PATH='' configure_with \
        --without-libpfm --without-hwloc FC=no \
        CPPFLAGS="-I$scratch/hidden" LDFLAGS="-L$scratch/hidden" "$@"
}

# says TEXT PROGRAM ARGUMENT...: whatever its exit status.
says() {
    "$small/bin/$2" "${@:3}" >"$out" 2>&1 || :
    expect grep -F -e "$1" "$out"
}

builds_and_counts_with_none() {
    configure_with_none --enable-werror 2>"$scratch/warnings"
    ln -s "$PWD" "$small"
    make -s -j"$(nproc)"
    expect_program_counts '[a-z_]*' -I"$source/include" -Llib -lpapi -Wl,-rpath,"$PWD/lib"
    expect_program_counts '[a-z_]*' -I"$source/include" lib/libpapi.a -pthread -ldl -lrt
}

nothing_loads_any() {
    readelf --dynamic "$small"/lib/*.so "$small"/bin/{tally,papi_[!h]*,papi_hardware_avail} >"$scratch/needed"
    expect grep 'NEEDED.*libjansson' "$scratch/needed"
    ! grep -E 'NEEDED.*lib(pfm|hwloc|dw|elf)' "$scratch/needed" || fail "it is needed"
}

the_interface_stays_whole() {
    expect diff <(nm -Dj --defined-only "$build/lib/libpapi.so" | grep '^PAPI_') \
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

configure_says_what_it_left_out() {
    expect grep 'libdw is missing.*no functions or source lines' "$scratch/warnings"
    expect grep 'libiberty is missing.*mangled' "$scratch/warnings"
}

only_the_tally_command_loads_libdw() {
    readelf --dynamic "$build"/lib/lib{papi,sde,perfmon2,perfctr,tally_timer}.so "$build"/bin/{papi_[!h]*,papi_hardware_avail} >"$scratch/needed"
    expect grep 'NEEDED.*libjansson' "$scratch/needed"
    ! grep -E 'NEEDED.*lib(dw|elf|iberty)' "$scratch/needed" || fail "it is needed"
}

# Writes perf.data in a new folder, for a program whose time goes to a function with a C++ name.
record_mangled_program() {
    cd "$(mktemp -d -p "$scratch")"
    "${compiler[@]}" -x c - -o program <<'C'
void _Z5relaxv(void) { for (volatile long i = 0; i < 100000000; i++) {} }
int main(void) { _Z5relaxv(); }
C
    "$small/bin/tally" record -- ./program
}

without_libdw_a_profile_has_programs_only() {
    says 'lacks libdw' tally doctor
    says 'page-faults' tally stat -e page-faults true
    record_mangled_program
    says 'lacks libdw' tally report
    says '[program]' tally report
}

# relink_tally CONFIGURE-OPTION...: like small/bin/tally, whose other objects stay as they are.
relink_tally() {
    cd "$(mktemp -d -p "$scratch")"
    "$source/configure" --quiet CC="${compiler[*]}" CFLAGS=-O0 --without-libpfm --without-hwloc \
        --enable-werror FC=no "$@"
    cp -R "$small/obj" .
    rm obj/utils/tally/{profile/summary,doctor/findings}.o
    make -s -j"$(nproc)" bin/tally
    tally=$PWD/bin/tally
}

without_libiberty_names_stay_mangled() {
    pkg-config --exists libdw || skip "libdw is not installed"
    relink_tally --with-libdw --without-libiberty
    record_mangled_program
    "$tally" report >shown
    expect grep _Z5relaxv shown
    expect grep 'lacks libiberty' shown
}

the_demangler_is_found_where_red_hat_has_it() {
    local headers=/usr/include/libiberty
    pkg-config --exists libdw || skip "libdw is not installed"
    [[ -f $headers/demangle.h ]] || skip "there is no $headers to move"
    mkdir -p "$scratch/moved/libiberty"
    cp "$headers"/*.h "$scratch/moved"
    echo '#error this header is elsewhere' >"$scratch/moved/libiberty/demangle.h"
    relink_tally --with-libdw --with-libiberty CPPFLAGS="-isystem $scratch/moved"
    record_mangled_program
    "$tally" report >shown
    expect grep -F 'relax()' shown
    ! grep 'lacks' shown || fail "it claims to lack something"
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
        expect grep -F "$fact" "$scratch/facts"
    done
}

# expect_leaves_out NAME ITS-FLAG OTHER-FLAG
expect_leaves_out() {
    configure_with --without-"$1" FC=no
    make -n lib/libpapi.so >plan
    expect_failure grep -F -e "$2" plan
    expect grep -F -e "$3" plan
}

each_option_leaves_the_other_library() {
    expect_leaves_out libpfm -lpfm -lhwloc
    expect_leaves_out hwloc -lhwloc -lpfm
}

a_missing_library_stops_configure() {
    hide_libraries
    ! configure_with LDFLAGS="-L$scratch/hidden" 2>"$scratch/errors" || fail "libpfm4 was not missed"
    expect grep -e --without-libpfm "$scratch/errors"
    ! PKG_CONFIG_LIBDIR=$scratch PKG_CONFIG_PATH='' configure_with 2>"$scratch/errors" ||
        fail "hwloc was not missed"
    expect grep -e --without-hwloc "$scratch/errors"
}

a_library_that_was_asked_for_stops_configure() {
    for name in libdw libiberty; do
        ! configure_with_none --with-$name 2>"$scratch/errors" || fail "$name was not missed"
        expect grep "error: $name is missing" "$scratch/errors"
    done
}

run_checks builds_and_counts_with_none nothing_loads_any the_interface_stays_whole \
    says_that_it_lacks_libpfm says_that_it_lacks_hwloc the_kernel_describes_the_machine \
    each_option_leaves_the_other_library a_missing_library_stops_configure \
    configure_says_what_it_left_out only_the_tally_command_loads_libdw \
    without_libdw_a_profile_has_programs_only without_libiberty_names_stay_mangled \
    the_demangler_is_found_where_red_hat_has_it a_library_that_was_asked_for_stops_configure
