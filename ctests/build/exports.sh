#!/usr/bin/env bash
# Holds the libraries' symbols against exports.txt. The Fortran ones have a test of their own.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

# expect_exports NM-ARGUMENT...: each must be a function, with no symbol version.
expect_exports() {
    grep '^[^#]' "$source/ctests/build/exports.txt" | sed 's/^/T /' | sort >"$scratch/pinned"
    nm --defined-only --extern-only "$@" |
        awk 'NF == 3 && tolower($3) !~ /^papif_/ { print $2, $3 }' | sort | expect diff "$scratch/pinned" -
}

shared_library_exports_the_pinned_functions() {
    expect_exports --dynamic "$build/lib/libpapi.so"
}

static_library_exports_the_pinned_functions() {
    expect_exports "$build/lib/libpapi.a"
}

run_checks shared_library_exports_the_pinned_functions static_library_exports_the_pinned_functions
