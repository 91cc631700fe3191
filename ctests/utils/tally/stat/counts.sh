#!/usr/bin/env bash
# Tests tally stat against a program whose page faults are known, and under a terminal.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

PAGES=2000
SLACK=400 # the faults of starting a program, its threads and its child
faulter=$scratch/faulter

# The main thread, two more threads and a child touch 1, 2, 3 and 4 times PAGES pages.
# With a second argument, it first says that it is ready and waits for a byte.
read -ra compiler < <(sed -n 's/^CC := //p' "$build/Makefile")
"${compiler[@]}" -pthread -x c - -o "$faulter" <<'C' || exit 2
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static long pages;
static pthread_barrier_t start;

static void touch(long times)
{
    long page = sysconf(_SC_PAGESIZE), size = times * pages * page;
    char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, size, MADV_NOHUGEPAGE);
    for (long offset = 0; offset < size; offset += page)
        ((volatile char *)memory)[offset] = 1;
}

static void *early(void *unused) { pthread_barrier_wait(&start); touch(2); return unused; }
static void *late(void *unused) { prctl(PR_SET_NAME, "=\"a,\n\033\xff"); touch(3); return unused; }

int main(int argc, char **argv)
{
    pthread_t threads[2];
    char byte;

    pages = atol(argv[1]);
    pthread_barrier_init(&start, 0, 2);
    pthread_create(&threads[0], 0, early, 0);
    if (argc > 2 && (write(1, "\n", 1) != 1 || read(0, &byte, 1) != 1))
        return 1;
    pthread_barrier_wait(&start);
    pthread_create(&threads[1], 0, late, 0);
    touch(1);
    pthread_join(threads[0], 0);
    pthread_join(threads[1], 0);
    if (fork() == 0)
        touch(4);
    wait(0);
    return 0;
}
C

faults() { awk -F, '$6 == "page-faults" { sum += $7 } END { printf "%d", sum }' "$out"; }
expect_faults() { expect_between faults "$(faults)" $(($1 * PAGES)) $(($1 * PAGES + SLACK)); }
need_python() { command -v python3 >/dev/null || skip "there is no python3"; }

need_ptrace() {
    tally stat --per-thread true 2>"$err" || ! grep -q 'ptrace: Operation not permitted' "$err" ||
        skip "ptrace is forbidden here"
}

threads_and_children_are_counted() {
    need_perf_event
    run tally stat -o - --csv -e page-faults "$faulter" $PAGES
    expect_faults 10
    expect_no_line rusage
}

the_timer_backend_counts_them_too() {
    run_on_timer tally stat -o - --csv "$faulter" $PAGES
    expect_faults 10
    expect_line "^,,,,note,.*wait4's rusage"
    expect_line '^,,,,event,PAPI_TOT_INS,,,unavailable,.*timer backend'
}

counts_agree_with_perf() {
    need_perf_event
    command -v perf >/dev/null || skip "there is no perf"
    perf stat -x, -o "$scratch/perf" -e page-faults "$faulter" $PAGES || skip "perf cannot count here"
    theirs=$(awk -F, '$3 ~ /^page-faults/ { print $1 }' "$scratch/perf")
    run tally stat -o - --csv -e page-faults "$faulter" $PAGES
    expect_between faults "$(faults)" $((theirs - 30)) $((theirs + 30))
}

oprofile_fields_choose_the_mode() {
    need_perf_event
    [[ $paranoid -le 1 || $EUID -eq 0 ]] || skip "this user may not count kernel mode"
    run tally stat -o - --json -e faults:0:0:1,faults:0:1:0,faults:0 "$faulter" $PAGES
    expect_json "named['faults:0:0:1']['value'] >= 10 * $PAGES > $SLACK > named['faults:0:1:0']['value']" \
        "named['faults:0']['value'] == sum(named['faults:0:' + m]['value'] for m in ('0:1', '1:0'))"
}

each_thread_has_its_own_count() {
    need_ptrace
    for backend in '' timer; do
        run env TALLY_BACKEND=$backend tally stat -o - --json -t -e page-faults "$faulter" $PAGES
        expect_json "sorted(row['value'] // $PAGES for row in doc['events']) == [1, 2, 3, 4]" \
            "all(row['quality'] == 'exact' for row in doc['events'])"
    done
}

a_traced_command_gets_its_signals() {
    need_ptrace
    run_with_status 7 tally stat -t sh -c 'trap "exit 7" USR1; kill -USR1 $$'
    run_with_status 143 tally stat -t sh -c 'sleep 60 & kill -STOP $!; kill $!; kill -CONT $!; wait $!'
}

intervals_add_up() {
    need_perf_event
    run tally stat -o - --csv -e page-faults -I 2 sh -c "sleep 0.05; exec $faulter $PAGES"
    expect_faults 10
    expect_line "^[0-9.]+,,,,event,page-faults,"
}

repeats_give_mean_and_spread() {
    echo 0 >"$scratch/pages"
    run tally stat -o - --json -e page-faults -r 3 sh -c \
        "read n <$scratch/pages; echo \$((n + $PAGES)) >$scratch/pages; exec $faulter \$n"
    expect_json "doc['runs'] == 3" \
        "[round(named['page-faults'][key] / $PAGES) for key in ('min', 'value', 'max', 'deviation')] == [0, 10, 20, 10]"
}

# count_running OPTION...: the workload goes on once the first interval shows that counting has begun.
count_running() {
    coproc workload { exec "$faulter" $PAGES wait; }
    read -r -u "${workload[0]}"
    : >"$out"
    # shellcheck disable=SC2154 # set by coproc
    tally stat -o "$out" --csv -e page-faults -I 10 -p "$workload_PID" "$@" &
    counter=$!
    while [[ ! -s $out ]] && kill -0 $counter; do sleep 0.01; done
    echo >&"${workload[1]}"
    wait $counter || fail "tally ended with $?"
}

a_running_process_is_counted_to_its_end() {
    need_perf_event
    count_running
    expect_faults 10
}

a_running_process_has_a_row_for_each_thread() {
    need_perf_event
    count_running --per-thread
    expect_faults 3
    expect_equal threads "$(awk -F, '$5 == "event" { print $3 }' "$out" | sort -u | wc -l)" 2
    expect_line '^,,,,note,.*existed at the start'
}

hostile_text_stays_text() {
    need_ptrace
    hostile=$'=1+\e[2J\xff'
    run tally stat -o - --csv -t -e "page-faults,$hostile" "$faulter" 1
    sed -i 's/\xef\xbf\xbd/?/g' "$out"
    expect_parsed csv "{len(row) for row in rows} == {20}" \
        "'\\'=\"a,\\n\\x1b?' in [row[3] for row in rows]" "rows[2][5] == '\\'=1+\\x1b[2J?'"
    run tally stat -o - --json -t -e "page-faults,$hostile" sh -c "$faulter 1" "$hostile"
    expect_json "doc['command'][3] == '=1+\\x1b[2J\\ufffd' in named" \
        "'=\"a,\\n\\x1b\\ufffd' in [row['thread_name'] for row in doc['events']]"
    run tally stat -o - -t -e "page-faults,$hostile" sh -c "$faulter 1" "$hostile"
    expect_no_line $'\e'
}

death_by_a_signal_passes_through() {
    need_python
    run python3 -c 'import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)' \
        tally stat sh -c 'kill -TERM $$'
    expect_line '^-15$'
    expect_error page-faults
}

# press_ctrl_c COMMAND...: in a terminal, once it has printed something. Adds its status to the output.
press_ctrl_c() {
    need_python
    run python3 - "$@" <<'PYTHON'
import contextlib, os, pty, signal, sys
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
os.read(terminal, 1)
os.write(terminal, b"\x03")
with contextlib.suppress(OSError):
    while text := os.read(terminal, 4096):
        sys.stdout.write(text.decode())
print("\nstatus", os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
PYTHON
}

ctrl_c_ends_the_command_and_still_prints() {
    press_ctrl_c tally stat -r 5 sh -c 'echo ready; exec sleep 60'
    expect_line 'page-faults +exact'
    expect_line '^status -2$'
}

ctrl_c_ends_the_counting_of_a_process() {
    press_ctrl_c tally stat -I 10 -p $$
    expect_line 'page-faults +exact'
    expect_line '^status 0$'
}

run_checks threads_and_children_are_counted the_timer_backend_counts_them_too counts_agree_with_perf \
    oprofile_fields_choose_the_mode each_thread_has_its_own_count a_traced_command_gets_its_signals \
    intervals_add_up repeats_give_mean_and_spread a_running_process_is_counted_to_its_end \
    a_running_process_has_a_row_for_each_thread hostile_text_stays_text \
    death_by_a_signal_passes_through ctrl_c_ends_the_command_and_still_prints \
    ctrl_c_ends_the_counting_of_a_process
