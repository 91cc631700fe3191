#!/usr/bin/env bash
# Tests of the numbers that tally report works out.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

threads_and_ranks_combine() {
    start_with 'uneven_ranks()'
    run tally report --json
    expect_report '[doc["ranks"], doc["threads"], doc["notes"]] == [4, 8, []]' \
        'list(at) == ["main", "main/solve", "main/save"]' \
        '[at["main/solve"][key] for key in ("calls", "threads", "parent")] == [60, 2, 0]' \
        'figures("main/solve", "time", "min mean max imbalance") == [1e6, 3e6, 6e6, 1]' \
        'figures("main/solve", "time", "min_rank max_rank by_rank") == [0, 3, [1e6, 2e6, 3e6, 6e6]]' \
        'figures("main/solve", "thread_time", "total") == [14e6]' \
        'figures("main/solve", "PAPI_TOT_INS", "total min max imbalance") == [16000, 2000, 7000, .75]' \
        'figures("main/solve", "IPC", "total min max quality") == [2, 1, 3.5, "exact"]' \
        'figures("main/save", "time", "ranks mean by_rank") == [1, 4000, [None, 4000, None, None]]'
}

a_rank_in_several_files_is_one_rank() {
    start_with 'report(0, [path("a", ns=10, E=1)])
report(0, [path("a", ns=30, E=2)], file="rank_000000-2.json")
report(0, [path("a", ns=20, E=4)], file="renamed")
report(3, [path("a", ns=10, E=1)])'
    run tally report --json . papi_hl_output/rank_000003.json
    expect_report '[doc["files"], doc["ranks"], at["a"]["threads"]] == [4, 2, 3]' \
        'figures("a", "time", "by_rank") + figures("a", "E", "by_rank") == [[30, 10], [7, 1]]' \
        '"Rank 1 and 1 more have no report" in doc["notes"][0]' \
        '"Rank 0 has several files" in doc["notes"][1]'
}

items_of_one_thread_add_up() {
    start_with 'report(0, *[[path("a", ns=ns)] for ns in (10, 25, 20)], numbers=[0, 1, 0])'
    run tally report --json
    expect_report 'doc["threads"] == 2' 'figures("a", "time", "max") == [30]'
}

files_may_have_different_events() {
    start_with 'report(0, [path("a", PAPI_TOT_INS=600, PAPI_TOT_CYC=200)])
report(1, [path("a", papi_tot_ins=1000, time=7)])'
    run tally report --json
    expect_report 'figures("a", "PAPI_TOT_INS", "total quality") == [1600, "exact"]' \
        'figures("a", "PAPI_TOT_CYC", "mean ranks quality") == [200, 1, "partial"]' \
        'figures("a", "IPC", "total quality") == [3, "partial"]' \
        'figures("a", "time", "total") == [2000]'
}

instant_events_are_averaged() {
    start_with 'report(0, [path("a", calls=3, T=90)], [path("a", T=10)], instant=["T"])
report(1, [path("a", T=50)], instant=["T"])'
    run tally report --json
    expect_report 'figures("a", "T=instant", "total min max") == [30, 25, 50]'
}

large_sums_do_not_wrap() {
    start_with 'for rank in 0, 1: report(rank, [path("a", E=2**63 - 1 - rank, F=2**63 - 1)])
report(2, [path("a", E=0, F=2**63 - 1)])'
    run tally report --json
    expect_report 'abs(figures("a", "F", "total")[0] / (3 * 2**63) - 1) < 1e-15'
    [[ ${UNDER_QEMU_USER:-$(uname -m)} != arm[hv]* ]] ||
        skip "they do not wrap, but on 32-bit Arm they are exact only up to 2^53"
    expect_report 'figures("a", "E", "total max") == [2**64 - 3, 2**63 - 1]' \
        'abs(figures("a", "F", "total")[0] - 3 * (2**63 - 1)) <= 2'
}

many_ranks_share_groups() {
    start_with 'for rank in range(640): report(rank, [path("a", ns=900 if rank == 333 else 100)])'
    run tally report --json
    expect_report 'doc["rank_groups"][33] == {"first": 330, "last": 339}' \
        'figures("a", "time", "max_rank by_rank") == [333, [100] * 33 + [900] + [100] * 30]'
}

flat_merges_by_name() {
    start_with 'report(0, [path("a", ns=100, E=9), path("b", 0, ns=50, E=5),
    path("a", 1, ns=20, E=2)], [path("b", ns=70, E=1)])'
    run tally report --json --flat
    expect_report 'list(at) == ["a", "b"]' 'at["a"]["calls"] == 2' \
        'figures("a", "time", "max") + figures("a", "E", "total") == [100, 9]' \
        'figures("b", "time", "max") + figures("b", "E", "total") == [70, 6]'
}

papi_records_are_summed() {
    start_with ''
    run tally report --json "$here/../papi_report.json"
    expect_report 'list(at) == ["main", "main/step", "main/step/inner", "step"]' \
        '[region["calls"] for region in doc["regions"]] == [1, 2, 8, 1]' \
        'figures("main/step", "time", "total") == [400]' \
        'figures("main/step", "PAPI_TOT_INS", "total") == [600]' \
        'figures("main/step", "LEVEL=instant", "total") == [15]'
}

# Rank r touches 1000 * (r + 1) fresh pages in each of three calls.
build_real_program() {
    command -v "${CC:-cc}" >/dev/null || skip "there is no C compiler"
    # shellcheck disable=SC2086 # CC may hold options
    ${CC:-cc} -x c - -I"$here/../../../../include" -L"$build/lib" -Wl,-rpath,"$build/lib" -lpapi \
        -o program <<'C' || fail "the program does not build"
#include <papi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
    size_t page = getpagesize(), size = 1000 * page * (atoi(getenv("OMPI_COMM_WORLD_RANK")) + 1);

    PAPI_hl_region_begin("main");
    for (int call = 0; call < 3; call++) {
        char *memory = mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(memory, size, MADV_NOHUGEPAGE);
        PAPI_hl_region_begin("touch");
        for (size_t at = 0; at < size; at += page)
            memory[at] = 1;
        PAPI_hl_region_end("touch");
    }
    for (int call = 0; call < 12000; call++) {
        PAPI_hl_region_begin("often");
        PAPI_hl_region_end("often");
    }
    return 0;
}
C
}

a_real_program_is_reported() {
    skip_under_qemu_user "the host's programs cannot link with this build"
    start_with ''
    build_real_program
    for rank in 0 1 2; do
        run env -u PAPI_OUTPUT_DIRECTORY OMPI_COMM_WORLD_RANK=$rank PAPI_EVENTS=perf::PAGE-FAULTS \
            ./program
    done
    run tally report --json
    expect_report '[region["calls"] for region in doc["regions"]] == [3, 9, 36000]' \
        'at["main"]["unclosed"] == 3' \
        'all(0 <= faults - 3000 * (rank + 1) < 50 for rank, faults in
            enumerate(figures("main/touch", "perf::PAGE-FAULTS", "by_rank")[0]))' \
        'abs(figures("main/touch", "perf::PAGE-FAULTS", "imbalance")[0] - .5) < .02'
    # Without the totals, the same must follow from the single entries.
    tally report --csv | cut -d, -f1-6,8- >from-totals
    python3 -c 'import glob, json
for name in glob.glob("papi_hl_output/*"):
    report = json.load(open(name))
    del report["tally"]
    json.dump(report, open(name, "w"), sort_keys=True)'
    tally report --csv | cut -d, -f1-6,8- | diff from-totals - || fail "the entries differ"
}

# The program runs another, and is then replaced by it. Its threads begin in reverse order.
a_team_and_its_family_are_one_run() {
    skip_under_qemu_user "the host's programs cannot link with this build"
    start_with ''
    # shellcheck disable=SC2086 # CC may hold options
    ${CC:-cc} -fopenmp -x c - -I"$here/../../../../include" -L"$build/lib" -Wl,-rpath,"$build/lib" \
        -lpapi -o program <<'C' || skip "there is no C compiler with OpenMP"
#include <glob.h>
#include <omp.h>
#include <papi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    PAPI_hl_region_begin(argc > 1 ? argv[1] : "step");
    if (argc > 1)
        return PAPI_hl_region_end(argv[1]);
#pragma omp parallel num_threads(4)
    {
        usleep(1000 * (4 - omp_get_thread_num()));
        for (int call = 0; call <= omp_get_thread_num(); call++) {
            PAPI_hl_region_begin("sweep");
            PAPI_hl_region_end("sweep");
        }
    }
    PAPI_hl_region_end("step");
    for (glob_t found; glob("papi_hl_output/rank*", 0, NULL, &found) != 0;)
        usleep(50000);
    return system("./program child") || execl("./program", "program", "successor", NULL);
}
C
    run ./program
    expect_equal folders "$(echo papi_hl_output*)" papi_hl_output
    run tally report --json
    expect_report 'sorted(at) == ["child", "step", "step/sweep", "successor"]' \
        '[doc["files"], doc["runs"], doc["ranks"], doc["partial"]] == [3, 1, 1, True]'
    run tally report --by thread --json
    expect_json '[(r["thread"], r["calls"]) for r in doc["rows"] if r["depth"]] == [(0, 1), (1, 2), (2, 3), (3, 4)]'
    run tally report --trace
    expect_json 'len({e["tid"] for e in doc["traceEvents"] if e["name"] == "sweep"}) == 4'
}

run_checks a_team_and_its_family_are_one_run threads_and_ranks_combine a_rank_in_several_files_is_one_rank items_of_one_thread_add_up \
    files_may_have_different_events instant_events_are_averaged large_sums_do_not_wrap \
    many_ranks_share_groups flat_merges_by_name papi_records_are_summed a_real_program_is_reported
