#!/usr/bin/env bash
# Tests of tally record, with perf as the independent reader of its files.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"
export PERF_BUILDID_DIR=$scratch/build-ids

# begin clock|timer|any: enters an empty folder, with that source chosen.
begin() {
    cd "$(mktemp -d "$scratch/check.XXXXXX")" || fail "cannot make a folder"
    event=task-clock:1000000:0:0:1
    case $1 in
    clock) need_perf_event ;;
    timer) export TALLY_BACKEND=timer ;;
    esac
}

need_perf() { perf --version >/dev/null 2>&1 || skip "there is no perf to read the file"; }

# report KEYS [OPTION...]: each line of $out is a weight, then the keys.
report() {
    need_perf
    run perf report -i perf.data --stdio -q --no-children -g none -F "period,$1" --sort "$1" "${@:2}"
}

weight_of() { awk -v key="$1" '$3 == key { sum += $1 } END { printf "%.0f\n", sum }' "$out"; }

expect_split() {
    report sym
    local heavy light
    heavy=$(weight_of heavy) light=$(weight_of light)
    [[ $heavy -gt 0 ]] || fail "no sample is in heavy"
    expect_between "heavy's share" $((100 * heavy / (heavy + light))) "$1" "$2"
}

# Sampling is a matter of chance, so the bounds are five standard deviations wide.
splits_three_to_one() {
    need_perf
    run tally record -e "$event" -g -- split 1500
    expect_error "samples of task-clock \($1, period 1000000 ns\) in perf.data$"
    expect_split 65 85
    run perf evlist
    expect_line '^task-clock$'
    skip_under_qemu_user "the split is right, but the timer's call chains need x86-64 or arm64"
    run perf script -F ip,sym
    grep -A1 ' heavy$' "$out" | expect grep -c ' main$'
}
clock_splits_three_to_one() { begin clock && splits_three_to_one "kernel clock"; }
timer_splits_three_to_one() { begin timer && splits_three_to_one "CPU timer"; }

compile() {
    skip_under_qemu_user "the host's programs cannot load this build's timer"
    ${CC:-cc} -O1 "$@" >/dev/null 2>&1 || skip "cannot compile with $*"
}

build_family() {
    cat >spin.h <<'C'
#include <time.h>
#define SPINNER(name) __attribute__((noinline)) void *name(void *unused) { \
    struct timespec now; long long end = 0, ns; \
    do { for (volatile int i = 0; i < 1000000; i++); \
         clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now); \
         ns = now.tv_sec * 1000000000LL + now.tv_nsec; end = end ? end : ns + 150000000; \
    } while (ns < end); return unused; }
C
    cat >family.c <<'C'
#include "spin.h"
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
SPINNER(in_thread) SPINNER(in_child)
int main(void) {
    pthread_t thread;
    for (int i = 1; i < NSIG; i++) signal(i, SIG_DFL);
    for (int fd = 3; fd < 100; fd++) close(fd);
    pthread_create(&thread, 0, in_thread, 0);
    pthread_join(thread, 0);
    if (fork() == 0) _exit(in_child(0) != 0);
    wait(0);
    ((void *(*)(void *))dlsym(dlopen("./plugin.so", RTLD_NOW), "in_plugin"))(0);
    return execlp("split", "split", "150", (char *)0);
}
C
    printf '#include "spin.h"\nSPINNER(in_plugin)\n' >plugin.c
    compile -shared -fPIC plugin.c -o plugin.so
    compile family.c -pthread -ldl -o family
}

follows_the_family() {
    need_perf
    build_family
    run tally record -e "$event" -- sh -c './family; true'
    report comm,sym
    for place in 'family .*in_thread' 'family .*in_child' 'family .*in_plugin' 'split .*heavy'; do
        expect_line " $place *$"
    done
}
clock_follows_threads_fork_dlopen_and_exec() { begin clock && follows_the_family; }
timer_follows_threads_fork_dlopen_and_exec() { begin timer && follows_the_family; }

timer_says_what_it_cannot_sample() {
    begin timer
    run_with_status 1 tally record -p $$
    expect_error '-p and -a need perf_event'
    run_with_status 1 tally record -e page-faults -- true
    expect_error 'only a program.s CPU time'
    echo 'int main(void) { return 0; }' >static.c
    compile -static static.c -o static
    run_with_status 1 tally record -- ./static
    expect_error 'a static or set-user-ID program cannot be sampled'
}

# wait_until COMMAND...
wait_until() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    fail "it never came true that $*"
}

has_grown() { [[ -f perf.data && $(stat -c %s perf.data) -gt $1 ]]; }

start_split() {
    split 100000 >/dev/null 2>&1 &
    workload=$!
    trap 'kill "$workload"' EXIT
    wait_until grep -q '^split$' "/proc/$workload/comm"
}

# record_until_terminated OPTION...
record_until_terminated() {
    tally record "$@" 2>"$err" &
    local recorder=$! size
    wait_until has_grown 0
    size=$(stat -c %s perf.data)
    wait_until has_grown $((size + 20000))
    kill -TERM $recorder
    wait $recorder || fail "it ended with $?: $(cat "$err")"
}

attaches_to_a_running_process() {
    begin clock
    start_split
    record_until_terminated -e "$event" -p "$workload"
    expect_split 60 90
    report comm
    expect_line ' split *$'
}

samples_all_cpus() {
    begin clock
    [[ $(id -u) -eq 0 || $paranoid -le 0 ]] || skip "this user may not sample whole CPUs"
    start_split
    run tally record -a -- sh -c 'split 300'
    report pid,sym
    expect_line " $workload:split .*heavy *$"
}

survives_a_kill() {
    # shellcheck disable=SC2016 # the command's own pid
    tally record -e "$event" -- sh -c 'echo $$ >pid; exec split 100000' >/dev/null 2>&1 &
    local recorder=$!
    trap 'kill "$(cat pid)"' EXIT
    wait_until has_grown 8000
    kill -KILL $recorder
    wait $recorder 2>/dev/null || :
    expect_split 50 95
}
clock_file_survives_a_kill() { begin clock && survives_a_kill; }
timer_file_survives_a_kill() { begin timer && survives_a_kill; }

a_full_disk_ends_the_recording_but_not_the_command() {
    begin clock
    run_with_status 1 bash -c "ulimit -f 8 && exec tally record -e $event -- split 1500"
    expect_line '^[0-9a-f]+$'
    expect_error 'cut short: File too large$'
    local samples
    samples=$(sed -n 's/^tally record: \([0-9]*\) samples.*/\1/p' "$err")
    expect_between "the number of samples" "$samples" 100 204
    need_perf
    run perf script -F ip
    expect_equal "the number of samples that perf reads" "$(count_lines .)" "$samples"
}

several_events_keep_their_periods() {
    need_exact_faults
    begin clock
    need_perf
    run tally record -e page-faults:100:0:0:1,task-clock:2000000 -- sample_format
    run perf script -F event,period
    expect_between "the samples of page faults" "$(count_lines '^ *100 +page-faults')" 38 45
    expect_no_line '^ *1 '
}

the_example_format_finds_both_places() {
    begin clock
    run sample_format
    expect_between "the writes" "$(awk 'NR == 1 { print $1 }' "$out")" 2900 3100
    expect_between "the reads" "$(awk 'NR == 2 { print $1 }' "$out")" 900 1100
    expect_line '^ *0 records lost'
}

passes_the_status_on() {
    run_with_status 7 tally record -- sh -c 'exit 7'
    # shellcheck disable=SC2016 # the command's own pid
    run_with_status 143 tally record -- sh -c 'kill -TERM $$'
    expect_error ' samples of '
    [[ -s perf.data.old ]] || fail "the earlier recording is gone"
    earlier=$(cksum perf.data*)
    run_with_status 127 tally record -- ./missing
    [[ $(cksum perf.data*) == "$earlier" ]] || fail "a command that never ran changed the recordings"
    run_with_status 1 tally record -o missing/perf.data -- touch ran
    expect_error 'cannot write missing/perf.data'
    [[ ! -e ran ]] || fail "the command ran with no recording"
}
clock_passes_the_status_on() { begin clock && passes_the_status_on; }
timer_passes_the_status_on() { begin timer && passes_the_status_on; }

repeated_event_options_add_up() {
    begin clock
    run tally record -c 100000 -e task-clock -e minor-faults,major-faults -- true
    expect_error 'samples of task-clock \(.*\), minor-faults \(.*\), major-faults \('
}

refuses_mistakes() {
    begin any
    for options in '-c 0' '-c 1x' '-F 0' '-m 3' '-c 5 -F 5' '-a -p 1' '-e cycles:0' '-e cycles,' \
        '-e cycles:9:0:0:0' '-e cycles:9:0:2' '-e cycles:9:0:1:1:1'; do
        # shellcheck disable=SC2086 # several words
        run_with_status 2 tally record $options -- true
    done
    run_with_status 2 tally record
    run_with_status 1 tally record -e no-such-event -- true
    [[ ! -e perf.data ]] || fail "a file was written"
}

run_checks {clock,timer}_{splits_three_to_one,follows_threads_fork_dlopen_and_exec} \
    {clock,timer}_{file_survives_a_kill,passes_the_status_on} timer_says_what_it_cannot_sample \
    attaches_to_a_running_process samples_all_cpus several_events_keep_their_periods \
    a_full_disk_ends_the_recording_but_not_the_command the_example_format_finds_both_places \
    repeated_event_options_add_up refuses_mistakes
