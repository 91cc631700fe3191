# shellcheck shell=bash
# Shared by the tests of the build. A check is a function that ends at its first failed command.

build=$(realpath "${1:?usage: $0 BUILD}")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
group=build script=$(basename "$0" .sh)
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
read -ra compiler < <(sed -n 's/^CC := //p' "$build/Makefile")
unset MAKEFLAGS MAKELEVEL LD_LIBRARY_PATH
export LC_ALL=C

fail() { echo "$*"; exit 1; }
skip() { echo "$*"; exit 77; }

# configure_with OPTION...: enters a new build folder, which is quick to compile.
configure_with() {
    cd "$(mktemp -d -p "$scratch")" || return
    "$source/configure" --quiet CC="${compiler[*]}" CFLAGS=-O0 "$@"
}

# check_program_counts BACKEND COMPILER-ARGUMENT...: builds count_faults.c.in and runs it.
check_program_counts() {
    "${compiler[@]}" -std=c99 -Wall -Wextra -Wpedantic -Werror -o "$scratch/program" \
        -x c "$source/ctests/build/count_faults.c.in" -x none "${@:2}"
    "$scratch/program" | grep -x "$1 100" || fail "it did not count 100 faults with $1"
}

# run_checks FUNCTION...
run_checks() {
    local failed=0 check name
    for check; do
        name=$group/$script/$check
        # In a condition, bash would ignore set -e.
        (set -eo pipefail; "$check") >"$scratch/log" 2>&1
        case $? in
        0) echo "PASS $name" ;;
        77) echo "SKIP $name: $(tail -n 1 "$scratch/log")" ;;
        *) echo "FAIL $name: $(tail -n 5 "$scratch/log" | tr '\n' ' ')"; failed=1 ;;
        esac
    done
    return $failed
}
