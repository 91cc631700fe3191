#!/usr/bin/env bash
# Tests that clang builds the project as gcc does, and that the headers suit any program.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

clang_builds_everything_without_a_warning() {
    need clang
    configure_with CC=clang FC=no --enable-werror
    make -s -j"$(nproc)" tests
    expect_program_counts '[a-z_]*' -I"$source/include" -Llib -lpapi -Wl,-rpath,"$PWD/lib"
    testbin/unit_tests | sed "/^PASS /d"
}

# expect_headers COMPILER FLAG...: each header alone and twice, then all of them in one file.
expect_headers() {
    local header units
    need "$1"
    units=$(mktemp -d -p "$scratch")
    while read -r header; do
        printf '#include <%s>\n' "$header" "$header" | tee -a "$units/all" >"$units/${header##*/}.in"
    done < <(find "$source/include" -name '*.h' -printf '%P\n' | sed 's|^perfmon2/||')
    # ISO C wants a declaration, and some headers have only macros.
    echo 'extern int declared;' | tee -a "$units"/* >/dev/null
    expect "$@" -I"$source/include" -I"$source/include/perfmon2" -fsyntax-only -Werror -Wall -Wextra \
        -Wpedantic -Wconversion -Wundef -Wcast-qual "$units"/*
}

# check_c STANDARD
check_c() {
    for name in gcc clang; do expect_headers $name -x c -std="$1" -Wshadow -Wstrict-prototypes; done
}

headers_are_clean_in_c99() { check_c c99; }
headers_are_clean_in_c23() { check_c c2x; }

# No -Wshadow: perfctr's interface gives functions the names of structures.
headers_are_clean_in_cxx() {
    for name in g++ clang++; do
        for standard in c++11 c++20; do expect_headers $name -x c++ -std=$standard; done
    done
}

# A header that lacked extern "C" would compile, and fail only here.
cxx_links_with_every_function() {
    need g++
    find "$source/include" -name '*.h' -printf '#include "%p"\n' >"$scratch/program.cc"
    g++ -E -P -I"$source/include" -I"$source/include/perfmon2" "$scratch/program.cc" |
        grep -oE '\w+ ?\(' | tr -d ' (' | sort -u >"$scratch/declared"
    nm -Dj --defined-only "$build"/lib/lib{papi,sde,perfmon2,perfctr}.so | sort -u |
        comm -12 - "$scratch/declared" | sed 's/.*/auto *use_& = \&&;/' >>"$scratch/program.cc"
    for name in PAPI_read papi_sde_init pfm3_initialize vperfctr_open; do
        grep "use_$name " "$scratch/program.cc" || fail "$name was not found in the headers"
    done
    echo 'int main() {}' >>"$scratch/program.cc"
    expect g++ -I"$source/include" -I"$source/include/perfmon2" "$scratch/program.cc" -L"$build/lib" \
        -lpapi -lsde -lperfmon2 -lperfctr -o "$scratch/program"
}

run_checks clang_builds_everything_without_a_warning headers_are_clean_in_c99 \
    headers_are_clean_in_c23 headers_are_clean_in_cxx cxx_links_with_every_function
