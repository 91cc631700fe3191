#!/usr/bin/env bash
# tally run on programs with no MPI or OpenMP, which must behave as they do without it.
# shellcheck source=ctests/utils/tally/run/run.inc
. "$(dirname "$0")/run.inc"

# compile_toucher FLAG...: it faults 2,000 pages, prints its arguments and ends as the first says.
compile_toucher() {
    compile cc solver.c "$@" <<'C'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    long page = getpagesize(), size = 2000 * page, end = atoi(argv[1]);
    volatile char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((char *)memory, size, MADV_NOHUGEPAGE);
    for (long at = 0; at < size; at += page)
        memory[at] = 1;
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    fflush(stdout);
    if (end < 0)
        raise(-end);
    _exit(chdir("/") + end);
}
C
}

the_process_is_a_region_and_all_passes_through() {
    compile_toucher
    run_with_status 7 tally run -e faults -o out ./solver 7 -o mesh.dat
    expect_equal output "$(xargs <"$out")$(cat "$err")" '7 -o mesh.dat'
    run tally report --json out
    expect_report 'list(at) == ["solver"] and not doc["partial"] and doc["notes"] == []' \
        '2000 <= figures("solver", "faults", "total")[0] < 2100' '"efficiency" not in doc'
    run_with_status $((128 + 15)) tally run ./solver -15
}

a_static_program_is_measured_as_a_whole() {
    need_perf_event
    compile_toucher -static
    for end in 3:3 -15:143; do
        run_with_status "${end#*:}" tally run -e faults ./solver "${end%:*}"
        expect_error 'linked statically'
        run tally report --json
        expect_report '2000 <= figures("solver", "faults", "total")[0] < 2300'
    done
}

a_scripts_programs_stay_together() {
    compile_toucher
    mkdir below
    run tally run -e faults bash -c './solver 0; cd below && ../solver 0; :'
    run tally report --json
    expect_report 'sorted(at) == ["bash", "solver"] and at["solver"]["calls"] == 2' \
        '[doc["runs"], doc["ranks"]] == [1, 1]'
}

the_programs_own_regions_nest() {
    compile_toucher
    run tally run -m os regions 3
    run tally report --json
    expect_report 'len(at) > 1 and all(path.startswith("regions") for path in at)' \
        '"Faults/s" in at["regions"]["metrics"]'
}

a_script_may_use_its_descriptors() {
    need_perf_event
    compile_toucher
    run tally run -e faults bash -c 'exec 3>a 4>b 9>c'
    run tally report --json
    expect_report 'figures("bash", "faults", "total")[0] > 0'
}

a_program_may_enter_a_user_namespace() {
    unshare -U true 2>/dev/null || skip "user namespaces are not allowed here"
    compile_toucher
    run tally run unshare -U echo inside
    expect_line inside
}

an_early_death_leaves_no_old_report_in_place() {
    compile_toucher
    run tally run ./solver 0
    run_with_status $((128 + 9)) tally run ./solver -9
    [[ -z $(ls papi_hl_output) ]] || run_with_status 2 tally diff papi_hl_output papi_hl_output --fail-above time=1%
}

a_renamed_program_is_compared() {
    compile_toucher
    run tally run -o before -e faults true
    run tally run -o after -e faults ./solver 0
    run_with_status 1 tally diff before after --fail-above faults=100%
    expect_line 'true is called solver'
}

mistakes_stop_it_before_the_job() {
    compile_toucher
    run_with_status 2 tally run -m flosp ./solver 0
    expect_error flosp
    expect_no_line .
    run_with_status 2 tally run
    run_with_status 127 tally run ./absent
}

run_checks the_process_is_a_region_and_all_passes_through a_static_program_is_measured_as_a_whole \
    a_scripts_programs_stay_together the_programs_own_regions_nest a_script_may_use_its_descriptors \
    a_program_may_enter_a_user_namespace an_early_death_leaves_no_old_report_in_place \
    a_renamed_program_is_compared mistakes_stop_it_before_the_job
