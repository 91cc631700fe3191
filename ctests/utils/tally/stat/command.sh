#!/bin/sh
# Tests how tally stat treats its command, its options and its output. Needs only a shell.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../../harness/checks.inc"

# field NAME COLUMN: from each row of that event in the CSV output.
field() { awk -F, -v name="$1" -v column="$2" '$6 == name { print $column }' "$out"; }

need_whole_cpus() {
    need_perf_event
    [ "$paranoid" -le 0 ] || [ "$(id -u)" -eq 0 ] || skip "this user may not count whole CPUs"
}

results_go_to_stderr_and_the_command_keeps_its_streams() {
    echo hello >"$scratch/in"
    run tally stat cat -u <"$scratch/in"
    expect_equal stdout "$(cat "$out")" hello
    expect_error '^ +[0-9.,]+ ms +task-clock +exact$'
    expect_error '^ +[0-9,]+ +page-faults +exact$'
    expect_error '^ +[0-9.]+ +CPUs busy '
    expect_error ' s +elapsed$'
}

the_command_inherits_nothing_extra() {
    # shellcheck disable=SC2016 # for the inner shell
    show='env | grep -v ^_= | sort; ls /proc/$$/fd; grep "open files" /proc/$$/limits'
    unset TALLY_QUIET
    run sh -c "$show; grep ^SigIgn /proc/self/status; :"
    cat "$out" "$out" >"$scratch/twice"
    run tally stat --csv -r 2 sh -c "$show; grep ^SigIgn /proc/self/status; :"
    cmp "$out" "$scratch/twice" || fail "the command's surroundings differ"
    expect_equal "the first column" "$(head -n 1 "$err" | cut -d, -f1)" time
}

exit_status_passes_through() {
    run_with_status 42 tally stat sh -c 'exit 42'
    expect_error page-faults
    run_with_status 127 tally stat "$scratch/absent"
    expect_error "cannot run .*absent.*No such file"
    run_with_status 126 tally stat "$scratch"
    expect_error 'Permission denied'
}

a_signal_to_tally_ends_the_command_and_still_prints() {
    # shellcheck disable=SC2016 # for the inner shell
    run_with_status 143 tally stat sh -c 'kill -TERM $PPID; exec sleep 60'
    expect_error page-faults
}

an_unavailable_event_is_a_row() {
    run tally stat -o - --csv -e 'page-fautls; page-faults' -e ' "task-clock" ,' true
    expect_line '^,,,,event,page-fautls,,,unavailable,.*there is no event'
    expect_line '^,,,,event,page-faults,[0-9]+,,exact,1,'
    expect_line '^,,,,event,task-clock,[0-9]+,ns,exact,1,'
}

the_command_does_not_run_if_nothing_counts() {
    run_with_status 1 tally stat -e nonesuch touch "$scratch/ran"
    expect_error 'no event can be counted'
    [ ! -e "$scratch/ran" ] || fail "it ran"
}

a_metric_brings_events_and_figures() {
    run tally stat -o - --csv -m os true
    expect_line '^,,,,event,perf::PAGE-FAULTS,[1-9]'
    expect_line '^,,,,figure,Faults/s,[1-9][0-9.]*,1/s,exact'
}

intervals_stop_at_their_limit() {
    # It waits with no timer, since an idle guest's clock can leap past the end of a sleep.
    mkfifo "$scratch/silent"
    cat "$scratch/silent" >/dev/null 2>&1 &
    sleeper=$!
    status=0
    tally stat -o "$out" --csv -e task-clock -I 20:3 -p "$sleeper" || status=$?
    kill "$sleeper"
    expect_equal status $status 0
    expect_equal intervals "$(count_lines '^[0-9.]+,,,,event,task-clock,')" 3
    expect_equal headers "$(count_lines '^time,')" 1
}

repeats_end_at_a_failure() {
    run_with_status 1 tally stat -o - --csv -r 5 mkdir "$scratch/once"
    expect_equal runs "$(field page-faults 11)" 2
    expect_line '^,,,,note,.*ended early'
}

an_interrupted_repeat_is_left_out() {
    run_with_status 143 tally stat -o - --csv -r 5 sh -c \
        "mkdir $scratch/first || { kill -TERM \$PPID; exec sleep 60; }"
    expect_equal runs "$(field page-faults 11)" 1
}

all_cpus_have_a_row_each() {
    need_whole_cpus
    run tally stat -o - --csv -a --per-cpu -e cpu-clock true
    expect_equal rows "$(count_lines '^,[0-9]+,,,event,cpu-clock,[1-9]')" \
        "$(grep -c '^cpu[0-9]' /proc/stat)"
    run tally stat -o - --csv -C 0 --per-cpu -e cpu-clock true
    expect_equal "the CPU" "$(field cpu-clock 2)" 0
}

# The counters run from before the elapsed time's beginning to after its end.
all_cpus_are_summed() {
    need_whole_cpus
    run tally stat -o - --csv -a -e cpu-clock sleep 0.1
    least=$(($(field elapsed 7) * $(grep -c '^cpu[0-9]' /proc/stat) * 99 / 100))
    expect test "$(field cpu-clock 7)" -ge $least
}

missing_targets_are_named() {
    run_with_status 1 tally stat -p 2147483647
    expect_error 2147483647
    run_with_status 1 env TALLY_BACKEND=timer tally stat -a true
    expect_error 'timer backend cannot count whole CPUs'
    need_whole_cpus
    run_with_status 1 tally stat -C 65535 true
    expect_error 'no CPU 65535'
}

lost_output_is_a_failure() {
    run_with_status 1 tally stat -o /dev/full true
    expect_error 'cannot write the results: No space'
    run_with_status 1 tally stat -o "$scratch/no/folder" true
    expect_error 'cannot write .*no/folder'
}

bad_options_are_refused() {
    for options in '' --nonesuch -e '-e , true' '-m nonesuch true' '-p 0' '-p 1,' '-p 1-2' '-p x' \
        '-C 3-1' '-C 0-99999999999' '-p 1 -a' '--per-cpu true' '-t -a' '--csv --json true' \
        '-r 0 true' '-r 2 -a' '-r 2 -I 5 true' '-r 2 -t true' '-I 0 true' '-I 5: true' '-I 5:0 true'; do
        # shellcheck disable=SC2086 # several words
        run_with_status 2 tally stat $options
        expect_error "^Try 'tally stat --help'"
    done
}

run_checks results_go_to_stderr_and_the_command_keeps_its_streams \
    the_command_inherits_nothing_extra exit_status_passes_through \
    a_signal_to_tally_ends_the_command_and_still_prints an_unavailable_event_is_a_row \
    the_command_does_not_run_if_nothing_counts a_metric_brings_events_and_figures \
    intervals_stop_at_their_limit repeats_end_at_a_failure an_interrupted_repeat_is_left_out \
    all_cpus_have_a_row_each all_cpus_are_summed missing_targets_are_named \
    lost_output_is_a_failure bad_options_are_refused
