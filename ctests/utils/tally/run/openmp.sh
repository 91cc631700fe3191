#!/usr/bin/env bash
# tally run on OpenMP programs, with GCC's runtime and LLVM's.
# shellcheck source=ctests/utils/tally/run/run.inc
. "$(dirname "$0")/run.inc"

# In each of 5 steps, thread t faults 100 * (t + 1) pages, and thread 2 takes 40 ms longer.
compile_solver() {
    need_library libdw
    compile "$@" -fopenmp <<'C'
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static __attribute__((noinline)) void sweep(void)
{
#pragma omp parallel num_threads(3)
    {
        long page = getpagesize(), size = 100 * (omp_get_thread_num() + 1) * page;
        char *memory = (char *)mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(memory, size, MADV_NOHUGEPAGE);
#pragma omp for
        for (int i = 0; i < 3; i++)
            for (long at = 0; at < size; at += page)
                *(volatile char *)(memory + at) = 1;
        usleep(omp_get_thread_num() == 2 ? 40000 : 0);
    }
}

int main(void)
{
    long sum = 0, tasks = 0;

    for (int step = 0; step < 5; step++)
        sweep();
#pragma omp parallel for schedule(dynamic) num_threads(3)
    for (int i = 0; i < 100; i++)
        __atomic_add_fetch(&sum, i, __ATOMIC_RELAXED);
#pragma omp parallel num_threads(3) reduction(task, + : tasks)
    if (getenv("TASKS")) {
#pragma omp task in_reduction(+ : tasks)
        tasks++;
    }
    usleep(300000);
    printf("%ld %ld\n", sum, tasks);
}
C
}

expect_threads_and_waits() {
    run tally run -e faults ./solver
    expect_equal output "$(cat "$out" "$err")" '4950 0'
    run tally report --json
    expect_report 'sorted(set(at) - {"solver/main [omp 2]/barrier [omp]"}) == sorted(["solver", "solver/sweep [omp]/barrier [omp]"] + [f"solver/{name}{wait}]" for wait in ("", " wait")
        for name in ("sweep [omp", "main [omp", "main [omp 2")])' \
        'at["solver/sweep [omp]"]["slowest"]["thread"] == 2' \
        '0 < doc["efficiency"]["parallel"] <= doc["efficiency"]["load_balance"] < .75'
    run tally report --json --by thread
    # The serial time at the end is no thread's wait. A loop's barrier is within its region's time already.
    expect_json '[r["faults"] // 500 for r in doc["rows"] if r["name"] == "sweep [omp]"] == [1, 2, 3]' \
        'all(r["calls"] == 5 for r in doc["rows"] if r["name"].startswith("sweep"))' \
        '(lambda work: sum(r["time"] for r in work if r["thread"] == 1) > 195e6)(
            [r for r in doc["rows"] if r["name"].startswith("sweep")])' \
        'sum(r["time"] for r in doc["rows"] if r["thread"] == 1 and r["depth"] == 1) < doc["rows"][0]["time"] - 290e6'
    # Tasks run at barriers, so a figure would take them for waiting.
    run env TASKS=1 tally run ./solver
    expect_line '^4950 3$'
    run tally report --json
    expect_report '"efficiency" not in doc and "tasks" in doc["findings"][0]'
}

a_loop_within_a_region_shows_its_imbalance() {
    for compiler in gcc clang; do
        compile "$compiler" solver.c -fopenmp <<'C'
#include <unistd.h>

int main(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2; i++)
            usleep(i * 400000);
        usleep(1);
    }
}
C
        run tally run ./solver
        run tally report --json
        expect_report '.4 < doc["efficiency"]["load_balance"] < .75'
    done
}

gccs_runtime() {
    compile_solver gcc solver.c
    expect_threads_and_waits
}

gccs_runtime_from_cxx() {
    compile_solver g++ solver.cc
    expect_threads_and_waits
}

llvms_runtime() {
    compile_solver clang solver.c
    expect_threads_and_waits
}

# As Python loads a module: its runtime is not among the program's libraries.
a_privately_loaded_library() {
    need_library libdw
    compile gcc solver.c -fopenmp -shared -fPIC <<'C'
int team_size(void)
{
    int size = 0;
#pragma omp parallel num_threads(2) reduction(+ : size)
    size++;
    return size;
}
C
    run tally run "$(python3 -c 'import sys; print(sys.executable)')" -c 'import ctypes; print(ctypes.CDLL("./solver").team_size())'
    expect_line '^2$'
    run tally report --json --flat
    expect_report 'at["team_size [omp]"]["calls"] == 2'
}

run_checks gccs_runtime gccs_runtime_from_cxx llvms_runtime a_loop_within_a_region_shows_its_imbalance \
    a_privately_loaded_library
