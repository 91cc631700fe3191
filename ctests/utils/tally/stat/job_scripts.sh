#!/usr/bin/env bash
# tally stat and tally record as job scripts use them: signals, ranks, and perf's spellings.
# shellcheck source=ctests/utils/tally/profile/profile.inc
. "$(dirname "$0")/../profile/profile.inc"

begin() {
    skip_under_qemu_user "the programs start each other"
    start_with ''
}

options_end_at_the_command() {
    begin
    echo mesh >mesh.dat
    for subcommand in stat record run; do
        run tally $subcommand /bin/echo hello -o mesh.dat -g
        expect_equal "what $subcommand passed on" "$(cat "$out" mesh.dat | xargs)" 'hello -o mesh.dat -g mesh'
    done
    run_with_status 2 tally record -o - true
    run_with_status 127 tally stat -o mesh.dat ./absent
    expect grep mesh mesh.dat
}

each_signal_arrives_once() {
    begin
    need cc
    run cc -x c - -o program <<'C'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static volatile int caught;
static void count(int number) { caught++; }
int main(int argc, char **argv)
{
    signal(atoi(argv[1]), count);
    usleep(100000);
    kill(*argv[2] == 'g' ? 0 : getppid(), atoi(argv[1]));
    for (int i = 0; i < 3000 && !caught; i++)
        usleep(10000);
    usleep(300000);
    printf("caught %d\n", caught);
}
C
    for subcommand in stat record; do
        for signal in TERM USR1 USR2 RTMIN; do
            for target in group tally; do
                run setsid -w tally $subcommand -e task-clock ./program "$(kill -l $signal)" $target
                expect_line '^caught 1$'
                expect_error task-clock
            done
        done
    done
}

as_rank() { PMI_RANK=$1 PMI_SIZE=$2 run tally "${@:3}"; }

ranks_keep_their_own_recordings() {
    begin
    for rank in 0 1 2; do as_rank $rank 3 record split 20; done
    for rank in 0 1; do as_rank $rank 2 record split $((100 + 200 * rank)); done
    expect_profile '--by rank' 'doc["files"] == 2' '[row["rank"] for row in doc["rows"]] == [1, 0]'
    expect_profile '--rank 2 --by rank perf.1.data perf.2.data' 'list(by("rank")) == [2]'
    expect_profile 'perf.0.data perf.1.data perf.2.data' '"several jobs" in doc["notes"][0]'
    expect_profile perf.0.data '"had 2 ranks" in doc["notes"][0]'
    as_rank 1 2 record -o 'on-%h.%r.%%' true
    as_rank 1 2 record -o run1.data true
    as_rank 1 2 record -o own.1 true
    as_rank 0 1 record true
    expect ls "on-$(uname -n).1.%" run1.1.data own.1 perf.data
}

ranks_counts_are_merged() {
    begin
    for rank in 0 1; do as_rank $rank 2 stat --json -o counts.json -e faults true; done
    sed -i '/"faults"/s/"value": *[0-9]*/"value": 10/' counts.0.json
    sed -i '/"faults"/s/"value": *[0-9]*/"value": 30/' counts.1.json
    run tally report --csv counts.*.json
    expect_line '^faults,,40,10,20,30,1,2,exact$'
    run tally report --csv --by rank counts.*.json
    expect_line "^faults,,1,$(uname -n),30,exact$"
    for rank in 0 1; do as_rank $rank 2 stat --csv --append -o all.csv -e faults true; done
    expect_equal "the ranks in one file" "$(awk -F, '/kind|faults/ { print $(NF - 2) }' all.csv | xargs)" 'rank 0 1'
    expect grep -E ",$(uname -n),20[0-9-]{8}T[0-9:.]{12}Z$" all.csv
}

perfs_spellings_are_taken() {
    begin
    need_perf_event
    run tally stat -x';' -o - -e '{page-faults/name=mine/,minor-faults}:u,task-clock,duration_time,user_time' true
    for row in '[0-9]+;;mine' '[0-9]+;;minor-faults:u' '[0-9.]+;msec;task-clock' '[0-9]+;ns;duration_time' '[0-9]+;ns;user_time'; do
        expect_line "^$row;;100.00;;$"
    done
    run tally stat -x, --log-fd 1 -e duration_time true
    expect_equal "the rows" "$(count_lines .)" 1
    run tally record -F max --call-graph fp -m 1M --sample-cpu -e '{page-faults/period=7,name=mine/,task-clock/freq=100/}:u' true
    expect_error 'page-faults:u \(kernel event, period 7\), task-clock:u \(kernel clock, period 10000000 ns\)'
    expect_profile '-i perf.data --stdio -n --no-children --sort dso,sym --cpu 0-4095' 'doc["event"] == "mine" and doc["samples"]'
    for mistake in 'stat -d true' 'stat --per-die true' 'stat -e {faults true' 'record --call-graph lbr true' 'record -b true'; do
        # shellcheck disable=SC2086 # several words
        run_with_status 2 tally $mistake
    done
}

a_sum_of_events_is_sampled_through_its_terms() {
    begin
    need_exact_faults
    need_perf_event
    echo 'EVENT,WEIGHTED,DERIVED_POSTFIX,N0|N1|3|*|+|,perf::PAGE-FAULTS,perf::MINOR-FAULTS' >events
    PAPI_USER_EVENTS_FILE=events run tally record --all-user -e WEIGHTED -c 10 sample_format
    expect_profile '' 'doc["event"] == "WEIGHTED"' '15000 < doc["weight"] < 20000'
}

need_whole_cpus() {
    begin
    need_perf_event
    [[ $(id -u) -eq 0 || $paranoid -le 0 ]] || skip "this user may not count whole CPUs"
}

sockets_and_cores_have_rows() {
    need_whole_cpus
    for place in socket:SOCKET core:CORE; do
        run tally stat -a "--per-${place%:*}" -x, -o - -e cpu-clock sleep 0.1
        expect_equal "the rows" "$(count_lines cpu-clock)" "$(lscpu -p="${place#*:}" | grep -v '#' | sort -u | wc -l)"
        expect_equal "their CPUs" "$(awk -F, '{ sum += $2 } END { print sum }' "$out")" "$(getconf _NPROCESSORS_ONLN)"
    done
}

a_cgroup_is_counted_alone() {
    need_whole_cpus
    need_exact_faults
    group=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)/tally-test-$$
    if [[ $group == /tally* ]] || grep -q 'cgroup .*perf_event' /proc/mounts || ! mkdir "$group" 2>/dev/null; then
        skip "no cgroup can be made"
    fi
    trap 'rmdir "$group"' EXIT
    run tally stat -G "$group" -x, -o counts -e faults sh -c "sample_format; echo 0 >$group/cgroup.procs; exec sample_format"
    expect_between "the faults of one of the two" "$(head -1 counts | cut -d, -f1)" 4000 6500
}

a_busy_server_is_attached_to() {
    begin
    need_perf_event
    need cc
    run cc -x c - -o server -pthread <<'C'
#include <pthread.h>
#include <unistd.h>
static void *serve(void *unused) { return usleep(300000), unused; }
int main(void)
{
    for (pthread_t thread;; usleep(1000))
        if (pthread_create(&thread, 0, serve, 0) == 0)
            pthread_detach(thread);
}
C
    ./server &
    server=$!
    trap 'kill $server' EXIT
    sleep 0.3
    run timeout 60 tally stat --json -o - -p $server -e task-clock,faults sleep 0.2
    expect_json 'doc["events"][0]["value"] > 0'
    run timeout 60 tally record -p $server sleep 0.1
}

run_checks options_end_at_the_command each_signal_arrives_once ranks_keep_their_own_recordings \
    ranks_counts_are_merged perfs_spellings_are_taken a_sum_of_events_is_sampled_through_its_terms \
    sockets_and_cores_have_rows a_cgroup_is_counted_alone a_busy_server_is_attached_to
