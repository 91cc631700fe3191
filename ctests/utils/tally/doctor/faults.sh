#!/usr/bin/env bash
# Tests of tally doctor on faults that no machine here has, which a preloaded library stages.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../../harness/checks.inc"

# preload NAME: compiles the C on stdin, and has later commands load it.
preload() {
    command -v cc >/dev/null || skip "there is no C compiler"
    cc -shared -fPIC -D_GNU_SOURCE -I"$(dirname "$0")/../../../../include" -x c - -o "$scratch/$1.so" -ldl ||
        fail "cannot compile $1"
    staged=(env LD_PRELOAD="$scratch/$1.so")
}

# Every preset is available. Reads give 0 and STEP by turns, so STEP is what gets measured.
stage_counters() {
    [[ $(uname -m) =~ ^(x86_64|aarch64)$ ]] || skip "this CPU has no kernels"
    preload counters <<'C'
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <tally.h>
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    int status = REAL(PAPI_get_event_info)(code, info);
    info->count = !getenv("ONLY") || strstr(getenv("ONLY"), info->symbol);
    strcpy(info->note, getenv("NOTE") ? getenv("NOTE") : "A staged caveat");
    return status;
}

int PAPI_add_named_event(int set, const char *name)
{
    return REAL(PAPI_add_named_event)(set, "perf::PAGE-FAULTS");
}

int tally_read(int set, long long *values, enum tally_quality *qualities, double *coverage)
{
    static int reads;
    *values = reads++ % 2 * atoll(getenv("STEP"));
    *qualities = getenv("QUALITY") ? atoi(getenv("QUALITY")) : TALLY_EXACT;
    return PAPI_OK;
}
C
}

validate() { run_with_status 1 "${staged[@]}" "$@" tally doctor --validate; }

runs_every_kernel_and_calls_zero_dead() {
    stage_counters
    validate STEP=0
    expect_no_line ' (pass|FAIL|ERROR)$'
    expect_line '^PAPI_BR_MSP +fixed_branches +0 +0 +DEAD$'
    expect_line '^PAPI_DP_OPS +dp_128_fma +160000 +0 +DEAD$'
    expect_line '^PAPI_TLB_DM +beyond_tlb .* (DEAD|skipped)$'
    expect_line '^Available, but with no kernel:'
    expect_line '^  .*PAPI_CA_SNP'
    if grep -qw avx512f /proc/cpuinfo; then expect_line ' sp_512 '; else expect_no_line ' sp_512 '; fi
}

shows_the_note_beside_a_wrong_count() {
    stage_counters
    validate STEP=250000 ONLY='PAPI_LD_INS PAPI_SR_INS'
    expect_line '^PAPI_LD_INS +loads_stores +250000 +250000 +pass$'
    expect_line '^PAPI_SR_INS +loads_stores +150000 +250000 +FAIL$'
    expect_equal "the line after it" "$(grep -A1 ^PAPI_SR_INS "$out" | tail -n 1)" \
        "    note: A staged caveat"
    expect_equal "the number of notes" "$(count_lines note:)" 1
}

# The kernel has 40,000 fused instructions. A note changes what is right, and widens no bound.
holds_a_preset_to_its_note() {
    local twice='NOTE=SSE only; a fused multiply-add counts twice'
    stage_counters
    [[ $(uname -m) == aarch64 ]] || grep -qw fma /proc/cpuinfo || skip "this CPU fuses nothing"
    validate STEP=80000 ONLY=PAPI_FP_INS "$twice"
    expect_line '^PAPI_FP_INS +dp_128_fma +80000 +80000 +pass$'
    expect_line '^PAPI_FP_INS +dp_128 +100000 +80000 +FAIL$'
    validate STEP=40000 ONLY=PAPI_FP_INS "$twice"
    expect_line '^PAPI_FP_INS +dp_128_fma +80000 +40000 +FAIL$'
    validate STEP=80000 ONLY=PAPI_FP_INS
    expect_line '^PAPI_FP_INS +dp_128_fma +40000 +80000 +FAIL$'
}

passes_only_exact_values() {
    stage_counters
    for pair in 1:scaled 2:estimate 3:ERROR; do
        validate STEP=250000 ONLY=PAPI_LD_INS QUALITY="${pair%:*}"
        expect_line "^PAPI_LD_INS .* ${pair#*:}$"
        expect_line '^0 passed'
    done
}

blames_a_seccomp_filter() {
    preload filter <<'C'
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

__attribute__((constructor)) static void deny_perf_event(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps});
}
C
    "${staged[@]}" grep -q '^Seccomp:.*2' /proc/self/status || skip "there are no seccomp filters"
    run_with_status 1 "${staged[@]}" tally doctor
    expect_line '^problem +backend +timer'
    expect_line '^problem +seccomp +a filter blocks'
    expect_line 'remedy: docker run --cap-add PERFMON'
}

run_checks runs_every_kernel_and_calls_zero_dead shows_the_note_beside_a_wrong_count \
    holds_a_preset_to_its_note passes_only_exact_values blames_a_seccomp_filter
