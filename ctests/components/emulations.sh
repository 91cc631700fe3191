#!/usr/bin/env bash
# The emulated interfaces as installed libraries, and the backends on top of them.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"
prefix=$scratch/root$(sed -n 's/^prefix := //p' "$build/Makefile")

backends_open_no_event_themselves() {
    run nm --undefined-only "$build"/obj/components/{perfmon2,perfctr}/*.o "$build/obj/components/common/register_counters.o"
    expect_line ' pfm_read_pmds$'
    expect_line ' vperfctr_read_ctrs$'
    expect_no_line ' (ioctl|perf_(group|try|ring|counters|has_pmu).*|pfm2_.*|pctr_.*)$'
    # They call syscall() for the thread's id, so that symbol proves nothing.
    run_with_status 1 grep -r SYS_perf_event_open "$source"/components/{perfmon2,perfctr,common}
}

# builds_and_runs PACKAGE, with the source on stdin
builds_and_runs() {
    local flags
    [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || [ "$(id -u)" -eq 0 ] || skip "perf_event_open is forbidden"
    [ -d "$prefix" ] || run make -C "$build" install DESTDIR="$scratch/root"
    read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$scratch/root PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "$1")
    run "${CC:-cc}" -x c - -o "$scratch/program" "${flags[@]}"
    expect env LD_LIBRARY_PATH="$prefix/lib" "$scratch/program"
}

perfmon2_installs_beside_libpfm4() {
    builds_and_runs perfmon2 <<'C'
#include <perfmon/pfmlib.h>
int main(void)
{
    pfarg_ctx_t context = {0};
    return pfm_initialize() != PFMLIB_SUCCESS || pfm_create_context(&context, 0, 0, 0) < 0;
}
C
    [ ! -e "$prefix/include/perfmon" ] || fail "libpfm4's folder of headers is taken"
}

perfctr_installs() {
    builds_and_runs perfctr <<'C'
#include <libperfctr.h>
int main(void)
{
    struct vperfctr_control control = {.cpu_control.tsc_on = 1};
    struct vperfctr *self = vperfctr_open();
    return !self || vperfctr_control(self, &control) != 0 || !vperfctr_is_running(self);
}
C
}

run_checks backends_open_no_event_themselves perfmon2_installs_beside_libpfm4 perfctr_installs
