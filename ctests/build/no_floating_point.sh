#!/usr/bin/env bash
# What runs between two readings is counted, so it must hold no floating-point instruction.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"

# These describe the machine or export events, and no reading passes through them.
ELSEWHERE='/(platform/hardware|fortran/machine|sde/lib/export)\.o$'
FLOATING='\s(v?(add|sub|mul|div|sqrt|min|max|u?comi|cmp[a-z]*)[sp][sd]|v?cvt\w+|vfn?m\w+|f(add|sub|mul|div)\w*)\s'

the_library_has_none() {
    local object objects=0
    [[ $(uname -m) == x86_64 && -z ${UNDER_QEMU_USER:-} ]] || skip "it knows only x86's instructions"
    while read -r object; do
        objdump --disassemble --no-show-raw-insn "$object" >"$out" || fail "cannot read $object"
        ! grep -qE "$FLOATING" "$out" || fail "$object has $(grep -E -m1 "$FLOATING" "$out")"
        objects=$((objects + 1))
    done < <(find "$build"/obj/{src,components} -name '*.o' | grep -vE "$ELSEWHERE")
    expect_between "the number of objects" $objects 100 1000
    objdump --disassemble --no-show-raw-insn "$build/obj/src/platform/hardware.o" >"$out"
    expect_line "$FLOATING"
}

run_checks the_library_has_none
