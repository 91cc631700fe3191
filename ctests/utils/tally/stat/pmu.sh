#!/bin/sh
# Tests tally stat against a program whose instructions are known, on the emulated PMU.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../../harness/checks.inc"

PASSES_PER_UNIT=65536
BEFORE_EXEC=200 # at most this many instructions lie between the start of counting and the exec

field() { awk -F, -v name="$1" -v column="$2" '$6 == name { print $column }' "$out"; }

print_words() {
    for word; do
        for shift in 0 8 16 24; do printf %b "\\0$(printf %o $((word >> shift & 255)))"; done
    done
}

# print_elf MACHINE: the header of a program, and that of its one segment, for five words of code.
print_elf() {
    print_words 0x464c457f 0x10102 0 0 $(($1 << 16 | 2)) 1 0x400078 0 64 0 0 0 0 0x380040 1 0
    print_words 1 5 0 0 0x400000 0 0x400000 0 140 0 140 0 0x10000 0
}

# make_loop UNITS: writes the program $loop, and its instructions to $known. The guest has no compiler.
make_loop() {
    [ "${PMU_VM:-}" ] || skip "only the emulated PMU counts exactly"
    need_instruction_counter
    loop=$scratch/loop known=$((2 * $1 * PASSES_PER_UNIT + 3))
    if is_x86_guest; then
        print_elf 0x3e
        print_words 0xb8909090 $(($1 << 16)) # three nops; mov eax, UNITS << 16
        print_words 0xfc75c8ff               # 1: dec eax; jnz 1b
        print_words 0x3cb0ff31 0x050f        # xor edi, edi; mov al, SYS_exit; syscall
    else
        print_elf 0xb7
        print_words $((0xd2a00000 | $1 << 5)) # mov x0, UNITS << 16
        print_words 0xf1000400 0x54ffffe1     # 1: subs x0, x0, 1; b.ne 1b
        print_words 0xd2800ba8 0xd4000001     # mov x8, SYS_exit; svc 0
    fi >"$loop"
    chmod +x "$loop"
}

instructions_are_exact() {
    make_loop 10
    run tally stat -o - --csv -u -m ipc "$loop"
    expect_line '^,,,,figure,IPC,[0-9.]+,instructions/cycle,exact'
    expect_between instructions "$(field PAPI_TOT_INS 7)" $known $((known + BEFORE_EXEC))
    make_loop 30
    run tally stat -o - --csv -u -e PAPI_TOT_INS -r 3 "$loop"
    expect_between "the least" "$(field PAPI_TOT_INS 13)" $known $((known + BEFORE_EXEC))
    expect_between "the most" "$(field PAPI_TOT_INS 14)" $known $((known + BEFORE_EXEC))
}

oprofile_names_choose_the_mode() {
    make_loop 10
    run tally stat -o - --csv -e INST_RETIRED:0:0:1 "$loop"
    expect_between instructions "$(field INST_RETIRED:0:0:1 7)" $known $((known + BEFORE_EXEC))
}

a_child_has_its_own_exact_row() {
    make_loop 10
    run tally stat -o - --csv -u --per-thread -e instructions sh -c "$loop; :"
    # Between fork and exec the child runs the shell's code.
    expect_between instructions "$(awk -F, '$4 == "loop" { print $7 }' "$out")" $known $((known + 50000))
}

events_that_do_not_fit_take_turns() {
    make_loop 1000
    code=8 events=instructions
    ! is_x86_guest || code=c0
    for zeros in '' 0 00 000 0000 00000 000000 0000000 00000000 000000000; do events="$events r$zeros$code"; done
    run tally stat -o - --csv -u -e "$(echo "$events" | tr ' ' ,)" "$loop"
    for event in $events; do
        expect_line "^,,,,event,$event,[0-9]+,,scaled,0\\.[0-9]+,"
        expect_between "$event" "$(field "$event" 7)" $((known * 95 / 100)) $((known * 105 / 100))
    done
}

run_checks instructions_are_exact oprofile_names_choose_the_mode a_child_has_its_own_exact_row \
    events_that_do_not_fit_take_turns
