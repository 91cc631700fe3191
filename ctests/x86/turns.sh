#!/bin/sh
# tally stat and tally record with more events than fit beside the NMI watchdog, in the x86 guest.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"
file=$scratch/perf.data
generic=instructions,cycles,branches,branch-misses,cache-references,cache-misses
more=$generic,branch-instructions,cpu/branch-misses/,cpu/cache-misses/,cpu/cache-references/,cpu/branches/

field() { awk -F, -v name="$1" -v column="$2" '$6 == name { print $column }' "$out"; }

# Sets $truth to the instructions of the command in $work, counted alone.
need_work() {
    is_x86_guest || skip "it needs the emulated x86 PMU"
    work="split ${1:-15}"
    # shellcheck disable=SC2086 # a command and its argument
    run tally stat -o - --csv -u -e instructions $work
    truth=$(field instructions 7)
}

need_hybrid() {
    grep -qs . /sys/bus/event_source/devices/cpu_atom/cpus || skip "it needs two kinds of core"
}

expect_truth() { expect_between "$1" "$2" $((truth * 95 / 100)) $((truth * 105 / 100)); }

# Some length of this list needs exactly the counter that the watchdog has.
stat_counts_lists_of_every_length() {
    need_work
    for length in 5 6 7 8 9 10; do
        # shellcheck disable=SC2086
        run tally stat -o - --csv -u -e "$(echo $more | cut -d, -f1-$length)" $work
        expect_no_line '^,,,,event,.*(not counted|unavailable)'
        expect_truth "instructions among $length events" "$(field instructions 7)"
    done
    expect_line '^,,,,event,cache-misses,[0-9]+,,scaled,0\.'
    expect_equal "the coverage of IPC's cycles" "$(field cycles 10)" "$(field instructions 10)"
    expect_line '^,,,,figure,IPC,0\.(5|49)'
}

stat_says_why_it_counted_nothing() {
    need_work
    need_hybrid
    run_with_status 1 taskset -c 0 tally stat -e cpu_atom/instructions/ true
    expect_error 'nothing was counted: .*one kind of core'
    run_with_status 3 taskset -c 0 tally stat -e cpu_atom/instructions/ sh -c 'exit 3'
    run taskset -c 0 tally stat -e cpu_atom/instructions/,instructions true
    expect_error 'not counted +cpu_atom/instructions/'
}

recorded_events() { sed -n 's/.*samples of [^ ]* (\([0-9]*\) events).*/\1/p' "$out"; }

record_scales_events_that_took_turns() {
    # A turn is a tick of 4 ms, and the first also has the exec, in which little is counted.
    need_work 60
    # shellcheck disable=SC2086
    run tally record -o "$file" -c 500000 -e "instructions:u,${more#*,}" $work
    expect_error 'took turns'
    run tally report "$file" --event instructions:u --top 1
    expect_line 'took turns.* scaled up'
    expect_truth "the recorded instructions" "$(recorded_events)"
}

record_leaves_alone_events_that_fit() {
    need_work
    # shellcheck disable=SC2086
    run tally record -o "$file" -c 100000 -e instructions:u,branches:u -- sh -c "taskset -c 0 true; $work"
    ! grep turns "$err" || fail "the events fit"
    run tally report "$file" --top 1
    expect_no_line turns
    expect_truth "the recorded instructions" "$(recorded_events)"
}

pebs_only_events_are_refused_here() {
    need_work
    ls /sys/bus/event_source/devices/cpu*/format/ldlat >/dev/null 2>&1 || skip "this CPU has no PEBS"
    for event in r1cd cpu/event=0xcd,umask=1,ldlat=4/; do
        run_with_status 1 tally stat -e $event true
        expect_error PEBS
    done
    run tally stat -o - --csv -e instructions:pp true
    expect_line '^,,,,event,instructions:pp,[1-9][0-9]+,,exact'
}

run_checks stat_counts_lists_of_every_length stat_says_why_it_counted_nothing \
    record_scales_events_that_took_turns record_leaves_alone_events_that_fit pebs_only_events_are_refused_here
