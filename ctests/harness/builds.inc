# shellcheck shell=bash
# Helpers for the tests that compile, configure or install.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "${BASH_SOURCE[0]}")/checks.inc"

read -ra compiler < <(sed -n 's/^CC := //p' "$build/Makefile")
unset MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH
# The programs of the build must not stand in for those that a test builds or installs.
PATH=$callers_path

# configure_with OPTION...: enters a new build folder, which is quick to compile.
configure_with() {
    cd "$(mktemp -d -p "$scratch")" || return
    "$source/configure" --quiet CC="${compiler[*]}" CFLAGS=-O0 "$@"
}

# expect_program_counts BACKEND COMPILER-ARGUMENT...: builds count_faults.c.in and runs it.
expect_program_counts() {
    "${compiler[@]}" -std=c99 -Wall -Wextra -Wpedantic -Werror -o "$scratch/program" \
        -x c "$source/ctests/harness/count_faults.c.in" -x none "${@:2}"
    "$scratch/program" | expect grep -x "$1 100"
}
