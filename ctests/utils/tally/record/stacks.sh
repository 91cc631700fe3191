#!/usr/bin/env bash
# The stacks and names that tally record and tally report give an ordinary optimised program.
# shellcheck source=ctests/utils/tally/profile/profile.inc
. "$(dirname "$0")/../profile/profile.inc"
export XDG_CACHE_HOME=$scratch/cache

# build_program SOURCE FLAG...: from stdin, in a new folder. SOURCE is clock or timer.
build_program() {
    skip_under_qemu_user "the program is the host's"
    need cc
    need_library libdw
    if [[ $1 == timer ]]; then export TALLY_BACKEND=timer; else need_perf_event; fi
    recording '' </dev/null
    { echo '#define SPIN(n) for (volatile long i = 0; i < (n) * 1000000L; i++)'; cat; } >program.c
    run cc -O2 -g -fomit-frame-pointer program.c -o program "${@:2}"
}

has_whole_stacks() {
    build_program "$1" <<'C'
#include <signal.h>
#include <stdlib.h>
static inline __attribute__((always_inline)) void inlined(void) { SPIN(60); }
__attribute__((noinline)) static int compare(const void *a, const void *b) { inlined(); return a != b; }
__attribute__((noinline)) static void handler(int number) { SPIN(60); }
__attribute__((noinline)) static int descend(volatile int depth)
{
    volatile char room[depth + 1];
    room[0] = depth ? descend(depth - 1) : (qsort((int[2]){0}, 2, sizeof(int), compare), raise(SIGUSR1));
    return room[0];
}
int main(void) { signal(SIGUSR1, handler); descend(20); return 0; }
C
    run tally record -g ./program
    run tally report --folded
    expect_line '^program;_start;.*;main(;descend){21};.*qsort.*;compare;inlined [0-9]+$'
    expect_line '^program;_start;.*;main(;descend){21};.*;handler [0-9]+$'
    expect_profile '' 'by("symbol", "total_percent")["main"] > 90' \
        'by("symbol")["inlined"] == 0 < by("symbol")["compare"]' \
        "$(stat -c %s perf.data) < 20000 + 600 * doc['samples']"
    expect_profile '--by inlined' 'by("symbol")["inlined"] > by("symbol")["compare"]'
    run tally report --source
    expect_line '% +4  static inline .* inlined'
}
clock_has_whole_stacks() { has_whole_stacks clock; }
timer_has_whole_stacks() { has_whole_stacks timer; }

frame_pointers_go_on_past_the_copy() {
    build_program clock -fno-omit-frame-pointer <<'C'
__attribute__((noinline)) static int spin(void) { volatile char room[100]; room[0] = 1; SPIN(100); return room[0]; }
__attribute__((noinline)) static int large(void) { volatile char room[200000]; room[0] = spin(); return room[0]; }
int main(void) { return large() - 1; }
C
    run tally record -g ./program
    expect_profile '' 'by("symbol", "total_percent")["main"] > 90'
}

# On some CPUs a clock never interrupts an entry's one jump. A page fault stops exactly there.
a_plt_entry_has_a_name() {
    build_program clock -fno-builtin <<'C'
#include <stdlib.h>
#include <sys/mman.h>
extern char __executable_start[];
static volatile int sink;
/* The alignment leaves the PLT on an earlier page than this code. */
__attribute__((aligned(65536))) int main(void)
{
    for (int i = 0; i < 100; i++) {
        madvise(__executable_start, (char *)main - __executable_start, MADV_DONTNEED);
        sink = abs(i);
    }
}
C
    run tally record -e page-faults -c 1 ./program
    expect_profile '' 'by("symbol").get("abs@plt") == 100'
}

the_vdso_and_the_kernel_have_names() {
    build_program clock <<'C'
#include <time.h>
#include <unistd.h>
int main(void)
{
    SPIN(3) clock_gettime(CLOCK_MONOTONIC_COARSE, &(struct timespec){0});
    SPIN(1) getppid();
}
C
    run tally record -F 4000 ./program
    expect_profile '' 'any(row["image"] == "[vdso]" and row["symbol"] != "[vdso]" for row in doc["rows"])'
    [[ $(id -u) -eq 0 ]] || skip "this user may not sample the kernel"
    grep -qs '^0*[1-9a-f].* _s\?text$' /proc/kallsyms || skip "the kernel hides its names"
    expect_profile '' 'len([row for row in doc["rows"] if row["image"] == "[kernel]"]) > 1'
}

jit_code_has_the_names_of_its_map() {
    build_program clock <<'C'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
__attribute__((noinline)) static void spin(void) { SPIN(100); }
int main(void)
{
    char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), path[64];
    memcpy(code, spin, 128);
    __builtin___clear_cache(code, code + 128);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 80 replaced\n%lx 80 py::solve line 3\n", (long)code, (long)code);
    fclose(map);
    puts(path);
    ((void (*)(void))code)();
}
C
    run tally record ./program
    map=$(cat "$out")
    trap 'rm -f "$map"' EXIT
    expect_profile '' 'doc["rows"][0]["symbol"] == "py::solve line 3"'
}

a_rebuilt_program_is_noticed() {
    build_program clock -Wl,--build-id <<<'int main(void) { SPIN(50); }'
    run tally record ./program
    expect_profile '' 'doc["rows"][0]["symbol"] == "main"'
    run cc -O0 program.c -o program -Wl,--build-id
    expect_profile '' '"main" not in by("symbol")' '"has changed" in str(doc["notes"])'
}

a_program_in_a_container_keeps_its_names() {
    build_program clock -Wl,--build-id <<<'int main(void) { SPIN(1000); }'
    mkdir inside
    unshare -m mount -t tmpfs none inside 2>/dev/null || skip "this user may not mount"
    run tally record unshare -m sh -c 'mount -t tmpfs none inside && mv program inside && inside/program'
    expect_profile '' 'doc["rows"][0]["symbol"] == "main"'
}

the_timer_spares_a_small_coroutine() {
    build_program timer <<'C'
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
static ucontext_t fiber, home;
static void body(void)
{
    unsigned short seed[3] = {1, 2, 3};
    SPIN(20) nrand48(seed);
}
int main(void)
{
    char *memory = aligned_alloc(65536, 2 * 65536);
    mprotect(memory, 65536, PROT_NONE);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = memory + 65536, .ss_size = 2048};
    fiber.uc_link = &home;
    makecontext(&fiber, body, 0);
    nrand48((unsigned short[3]){0});
    return swapcontext(&home, &fiber);
}
C
    run bash -c 'ulimit -s unlimited 2>/dev/null; tally record -g ./program'
    expect_profile '' 'doc["samples"] > 5'
}

the_timer_shares_its_signal() {
    build_program timer -std=c11 -D_XOPEN_SOURCE=700 <<'C'
#include <signal.h>
#include <time.h>
static volatile int caught;
static void count(int number) { caught++; }
int main(void)
{
    static char small[4096];
    sigset_t all;
    stack_t stack;
    if (sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof small}, 0) || sigaltstack(0, &stack) || stack.ss_sp != small)
        return 2;
    for (int number = 1; number <= SIGRTMAX; number++)
        signal(number, count);
    SPIN(200);
    raise(SIGRTMAX - 3);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, 0);
    SPIN(50);
    return caught != 1 || sigtimedwait(&all, 0, &(struct timespec){0}) > 0;
}
C
    run tally record ./program
    expect_profile '' 'doc["samples"] > 5'
}

run_checks {clock,timer}_has_whole_stacks frame_pointers_go_on_past_the_copy \
    a_plt_entry_has_a_name the_vdso_and_the_kernel_have_names jit_code_has_the_names_of_its_map \
    a_rebuilt_program_is_noticed a_program_in_a_container_keeps_its_names \
    the_timer_spares_a_small_coroutine the_timer_shares_its_signal
