#!/usr/bin/env bash
# The linters. The build folder need only be configured.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"
cd "$source" || exit 2

folders=(.ci bench components ctests examples ftests include packaging scripts src utils)

# expect_clean COMMAND...: all its findings are shown, not only the last lines as for other checks.
expect_clean() {
    count_assertion
    "$@" 2>&1 | sed '/ generated\.$/d' >&3 || fail "see the messages above"
}

format() {
    find "${folders[@]}" \( -name '*.[ch]' -o -name '*.hpp' \) -print0 | expect_clean xargs -0 clang-format --dry-run --Werror
}

tidy() {
    local flags
    read -ra flags < <(make -s -C "$build" source-flags)
    find "${folders[@]}" -name '*.c' ! -path 'ctests/harness/x86-pmu/*' -print0 |
        expect_clean xargs -0 -P "$(nproc)" -I '{}' scripts/tidy-file '{}' "${flags[@]}" -I"$build/generated"
}

# The x86 PMU compiles only within QEMU, so clang-tidy reads the copies there.
emulator() {
    local qemu
    [[ $(uname -m) == x86_64 ]] || skip "the x86 emulator is built only on x86-64"
    qemu=$(ctests/harness/pmu-vm-x86 build)
    expect_clean clang-tidy --quiet -p "$qemu" --config-file=.clang-tidy --header-filter='tcg/' \
        --line-filter='[{"name":"pmu.c"},{"name":"count.h"},{"name":"tallies.h"}]' \
        --extra-arg=-w --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=30000} \
        "$qemu"/../qemu/target/i386/tcg/{sysemu/pmu.c,translate.c}
}

layers() { expect_clean scripts/check-layers; }

shell() {
    grep -rlZE '^(#!/bin/sh|#!/usr/bin/env bash|# shellcheck shell=.*)$' "${folders[@]}" |
        expect_clean xargs -0 shellcheck --external-sources
}

python_files() { grep -rlE '^#!/usr/bin/env python3$' "$@"; find "$@" -name '*.py'; }

# Debian 12 has no ruff, so it comes from conda-forge where micromamba is at hand.
ruff() {
    local tools=${XDG_CACHE_HOME:-$HOME/.cache}/tally/ruff
    PATH=$PATH:$tools/bin
    type -P ruff || micromamba create -q -y -p "$tools" --override-channels -c conda-forge ruff ||
        skip "there is no ruff, and micromamba could not fetch it"
    python_files "${folders[@]}" | sort -u | expect_clean xargs ruff check --quiet --no-cache
}

mypy() {
    { python_files scripts bench utils && printf '%s\n' packaging/man/make_pages.py src/bindings/python/tally; } | sort -u |
        expect_clean xargs -n 1 mypy --strict --no-error-summary --cache-dir="$build/mypy"
}

configure() { autoconf --force --output=- | expect cmp -s - configure || fail "configure is out of date; run autoconf"; }

run_checks format tidy emulator layers shell ruff mypy configure 3>&2
