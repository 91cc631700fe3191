#!/usr/bin/env bash
# Tests of make install, and of what users link against.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/checks.inc"

prefix=$scratch/stage$(sed -n 's/^prefix := //p' "$build/Makefile")

installs() {
    make -s -C "$build" install DESTDIR="$scratch/stage"
    ls "$prefix"/include/{papi,papiStdEventDefs,tally}.h "$prefix"/lib/libpapi.{so,so.7.2,a}
    readelf -d "$prefix/lib/libpapi.so" | grep -F 'soname: [libpapi.so.7.2]'
}

programs_find_their_library() {
    for program in "$prefix"/bin/*; do
        ldd "$program" | grep "libpapi.so.7.2 => $prefix/" || fail "$program looks elsewhere"
    done
    "$prefix/bin/papi_version" | grep -F 7.2
}

program_counts_with_the_shared_library() {
    check_program_counts '[a-z_]*' -I"$prefix/include" -L"$prefix/lib" -lpapi \
        -Wl,-rpath,"$prefix/lib"
}

program_counts_with_the_static_library() {
    check_program_counts '[a-z_]*' -I"$prefix/include" "$prefix/lib/libpapi.a" \
        -lpfm -lhwloc -ljansson -pthread
    [[ $(ldd "$scratch/program") != *libpapi* ]] || fail "it needs the shared library"
}

headers_compile_as_cxx() {
    echo '#include <tally.h>' | c++ -x c++ -Wall -Wextra -Werror -I"$prefix/include" -fsyntax-only -
}

# check_exports NM-ARGUMENT...: ftests/interface.sh checks the Fortran names.
check_exports() {
    echo '#include <tally.h>' | "${compiler[@]}" -E -P -I"$prefix/include" - | grep -v '^typedef' |
        grep -oE '\b(PAPI|tally)_[a-z_]+\(' | tr -d '(' | sort -u >"$scratch/declared"
    grep -x PAPI_read "$scratch/declared"
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | grep -vi '^papif_' |
        sort | diff "$scratch/declared" -
}

shared_library_exports_what_the_headers_declare() {
    check_exports --dynamic "$prefix/lib/libpapi.so"
}

static_library_exports_what_the_headers_declare() {
    check_exports "$prefix/lib/libpapi.a"
}

run_checks installs programs_find_their_library program_counts_with_the_shared_library \
    program_counts_with_the_static_library headers_compile_as_cxx \
    shared_library_exports_what_the_headers_declare static_library_exports_what_the_headers_declare
