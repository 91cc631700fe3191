#!/usr/bin/env bash
# Tests of make install, and of what users link against.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

prefix=$scratch/stage$(sed -n 's/^prefix := //p' "$build/Makefile")

installs() {
    make -s -C "$build" install DESTDIR="$scratch/stage"
    ls "$prefix"/include/{papi,papiStdEventDefs,tally}.h "$prefix"/lib/libpapi.{so,so.7.2,a}
    readelf -d "$prefix/lib/libpapi.so" | expect grep -F 'soname: [libpapi.so.7.2]'
}

programs_find_their_library() {
    for program in "$prefix"/bin/*; do
        [[ $program != */papi_hl_output_writer* && $program != */tally-event-tables ]] || continue
        ldd "$program" | grep "libpapi.so.7.2 => $prefix/" || fail "$program looks elsewhere"
    done
    "$prefix/bin/papi_version" | expect grep -F 7.2
}

program_counts_with_the_shared_library() {
    expect_program_counts '[a-z_]*' -I"$prefix/include" -L"$prefix/lib" -lpapi \
        -Wl,-rpath,"$prefix/lib"
}

program_counts_with_the_static_library() {
    expect_program_counts '[a-z_]*' -I"$prefix/include" "$prefix/lib/libpapi.a" \
        -lpfm -lhwloc -pthread
    [[ $(ldd "$scratch/program") != *libpapi* ]] || fail "it needs the shared library"
}

# As many FindPAPI modules do.
the_static_library_needs_no_other_flag() {
    expect_program_counts '[a-z_]*' -I"$prefix/include" "$prefix/lib/libpapi.a"
    expect_program_counts '[a-z_]*' -I"$prefix/include" -L"$prefix/lib" -l:libpapi.a -lpfm
    [[ $(ldd "$scratch/program") != *libpapi* ]] || fail "it needs the shared library"
}

build_scripts_find_all_in_papi_h_itself() {
    local header=$prefix/include/papi.h text
    [[ $(sed -n 's/.*define[ \t]*PAPI_VERSION[ \t].*(\(.*\))/\1/p' "$header" | tr , .) == 7.2.0.0 ]]
    for text in 'define PAPI_VER_CURRENT' 'define PAPI_ENOEVNT' 'define PAPI_MAX_STR_LEN' \
        'PAPI_component_info_t;' cpu_max_mhz PAPI_hl_region_begin; do
        expect grep -F "$text" "$header"
    done
    [[ $(grep '#include "' "$header") == '#include "papiStdEventDefs.h"' ]]
}

headers_compile_as_cxx() {
    echo '#include <tally.h>' | expect c++ -x c++ -Wall -Wextra -Werror -I"$prefix/include" -fsyntax-only -
}

# expect_exports NM-ARGUMENT...: ftests/interface.sh checks the Fortran names.
expect_exports() {
    echo '#include <tally.h>' | "${compiler[@]}" -E -P -I"$prefix/include" - | grep -v '^typedef' |
        grep -oE '\b(PAPI|tally)_[a-z_]+\(' | tr -d '(' | sort -u >"$scratch/declared"
    expect grep -x PAPI_read "$scratch/declared"
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | grep -vi '^papif_' |
        sort | expect diff "$scratch/declared" -
}

shared_library_exports_what_the_headers_declare() {
    expect_exports --dynamic "$prefix/lib/libpapi.so"
}

static_library_exports_what_the_headers_declare() {
    expect_exports "$prefix/lib/libpapi_objects.a"
}

run_checks installs programs_find_their_library program_counts_with_the_shared_library \
    program_counts_with_the_static_library the_static_library_needs_no_other_flag \
    build_scripts_find_all_in_papi_h_itself headers_compile_as_cxx \
    shared_library_exports_what_the_headers_declare static_library_exports_what_the_headers_declare
