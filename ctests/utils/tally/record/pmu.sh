#!/bin/sh
# Tests of tally record on counter overflow, throttling and loss. They suit the guest's busybox.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../../harness/checks.inc"
file=$scratch/perf.data
rate=/proc/sys/kernel/perf_event_max_sample_rate

# number_after TEXT: from the closing line; 0 if it has no such part.
number_after() { sed -n "s/.*$1 \([0-9][0-9]*\).*/\1/p" "$err" | grep . || echo 0; }

# Reads a file of one event with no call chains, as 32-bit words, and sets the variables it prints.
read_file() {
    [ "${UNDER_QEMU_USER:-$(uname -m)}" != s390x ] || skip "this check reads little-endian files only"
    eval "$(od -An -v -t u4 "$file" | awk '
        { for (i = 1; i <= NF; i++) word[n++] = $i }
        END {
            for (at = word[10] / 4; at < (word[10] + word[12]) / 4; at += size) {
                size = int(word[at + 1] / 65536) / 4
                if (!size) exit
                kinds[word[at]]++
                if (word[at] == 2) lost += word[at + 4]
                if (word[at] != 9) continue
                last = word[at + 8]
                first = first ? first : last
                weight += last
            }
            printf "samples=%d throttles=%d unthrottles=%d lost=%d ", kinds[9], kinds[5], kinds[6], lost
            printf "first_period=%d last_period=%d weight=%.0f", first, last, weight
        }')"
}
samples='' throttles='' unthrottles='' lost='' first_period='' last_period='' weight=''

need_guest() {
    [ -n "${PMU_VM:-}" ] || skip "this needs the emulated PMU"
    need_instruction_counter
}

samples_cycles_by_default() {
    need_guest
    run tally record -o "$file" -- split 20
    expect_error 'samples of cycles \(counter overflow, 1000 Hz\)'
    read_file
    expect_equal "the samples in the file" "$samples" "$(number_after record:)"
    expect_between "the samples" "$samples" 20 1000
}

# A step of split is three to five instructions, and the emulator takes a cycle for each, or on x86 two.
periods_add_up_to_the_count() {
    need_guest
    run tally record -o "$file" -e CPU_CYCLES:200000:0:0:1 -- split 10
    expect_error 'samples of cycles \(counter overflow, period 200000\) in [^;]*$'
    read_file
    expect_equal "the weight" "$weight" $((samples * 200000))
    ! is_x86_guest || weight=$((weight / 2))
    expect_between "the weight" "$weight" 29000000 52000000
}

stacks_are_unwound() {
    need_guest
    need_library libdw
    run tally record -o "$file" -g -e cycles:u -c 2000000 -- split 20
    run tally report --folded "$file"
    expect_line '^split;_start;.*;main;heavy '
}

events_give_each_functions_ipc() {
    need_guest
    need_library libdw
    run tally record -o "$file" -e cycles:u,instructions:u -c 500000 -- split 20
    run tally report --csv "$file"
    expect_line ',IPC$'
    if is_x86_guest; then ipc=50; else ipc=100; fi
    expect_between "100 times heavy's IPC" "$(awk -F, '$1 == "heavy" { print int(100 * $NF) }' "$out")" \
        $((ipc - 10)) $((ipc + 10))
}

lengthens_a_throttled_period() {
    need_guest
    [ -w $rate ] || skip "this user may not lower the sample rate"
    usual_rate=$(cat $rate)
    trap 'echo "$usual_rate" >$rate' EXIT
    echo 1000 >$rate
    run tally record -o "$file" -e "$1:200000:0:0:1" -- split 200
    read_file
    expect_between "the throttles" "$throttles" 3 100000
    expect_between "the releases" "$unthrottles" $((throttles - 1)) "$throttles"
    expect_equal "the throttles told" "$(number_after throttled)" "$throttles"
    expect_equal "the first period" "$first_period" 200000
    expect_between "the last period" "$last_period" 400000 6400000
    expect_equal "the period told" "$(number_after 'lengthened to')" "$last_period"
}
lengthens_a_throttled_counter() { lengthens_a_throttled_period cycles; }
lengthens_a_throttled_clock() { lengthens_a_throttled_period task-clock; }

# The command stops the recorder, so that the buffer must overflow.
tells_of_lost_records() {
    need_perf_event
    # shellcheck disable=SC2016 # for the command's shell
    run tally record -o "$file" -m 1 -c 100000 -- sh -c 'kill -STOP $PPID; split 40; kill -CONT $PPID'
    read_file
    expect_between "the lost records" "$lost" 1 100000000
    expect_equal "the losses told" "$(number_after lost)" "$lost"
}

falls_back_with_no_counter() {
    if (need_instruction_counter) >/dev/null; then skip "this machine has counters"; fi
    run tally record -o "$file" -- split 100
    expect_error 'samples of task-clock \((kernel clock|CPU timer), period 1000000 ns\)'
    read_file
    expect_between "the samples" "$samples" 1 100000
}

the_timer_works_here() {
    run_on_timer tally record -o "$file" -- split 100
    expect_error 'samples of task-clock \(CPU timer'
    read_file
    expect_between "the samples" "$samples" 1 100000
}

run_checks samples_cycles_by_default periods_add_up_to_the_count lengthens_a_throttled_counter \
    lengthens_a_throttled_clock tells_of_lost_records falls_back_with_no_counter the_timer_works_here \
    stacks_are_unwound events_give_each_functions_ipc
