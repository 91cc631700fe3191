#!/usr/bin/env bash
# Tests the programs with events of the components sde, io, net and powercap.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

read -ra compiler < <(sed -n 's/^CC := //p' "$build/Makefile")
solver_events=sde:::solver::iterations,sde:::solver::residual
cd "$scratch" || exit 2

# compile ARGUMENT...
compile() { run "${compiler[@]}" -I"$source/include" "$@" -L"$build/lib" -Wl,-rpath,"$build/lib" -lsde; }

a_producer_needs_only_libsde() {
    run publish
    run readelf -d "$build/testbin/publish" "$build/lib/libsde.so"
    expect_line 'soname: \[libsde\.so\.1\]'
    expect_no_line 'libpapi|libpfm|libhwloc'
}

libsde_exports_what_its_header_declares() {
    need_no_sanitizer "a sanitizer exports names of its own"
    grep -oE '\bpapi_sde_[a-z_]+\(' "$source/include/sde_lib.h" | tr -d '(' | grep -v hook >declared
    printf '%s\n' _sde_be_verbose _sde_debug tally_sde_provider_2 >>declared
    nm -D --defined-only "$build/lib/libsde.so" | awk '{ print $3 }' | sort >exported
    sort -u declared | expect diff - exported
}

the_hook_lists_a_library() {
    compile -shared -fPIC "$source/examples/publish.c" -o libsolver.so
    run papi_native_avail -sde libsolver.so -i sde:::
    expect_line '^\| sde:::solver::iterations'
    expect_line 'The error that is left'
    run_with_status 1 papi_native_avail -sde "$build/lib/libsde.so"
    expect_error 'does not define papi_sde_hook_list_events'
}

stat_gets_a_commands_own_events() {
    for backend in '' timer; do
        run env TALLY_BACKEND=$backend tally stat -o - --json -e "$solver_events,sde:::a::b,faults" \
            sh -c 'publish; publish'
        expect_json "named['sde:::solver::iterations']['value'] == 8" \
            "named['sde:::solver::residual']['value'] == 0.0625" \
            "named['sde:::a::b']['quality'] == 'not counted'" "named['faults']['value'] > 0"
    done
    run tally stat -o - --csv -I 100 -e "$solver_events,faults" publish
    expect_line 'sde:::solver::iterations,.*unavailable,.*-I'
}

stat_adds_what_forked_workers_count() {
    compile -x c - -o workers <<'C'
#include <sde_lib.h>
#include <sys/wait.h>
#include <unistd.h>

static long long bytes;
static void *jobs;

static void work(int amount)
{
    papi_sde_inc_counter(jobs, amount);
    bytes += 2 * amount;
}

int main(void)
{
    papi_handle_t handle = papi_sde_init("w");

    papi_sde_create_counter(handle, "jobs", PAPI_SDE_DELTA, &jobs);
    papi_sde_register_counter(handle, "bytes", PAPI_SDE_DELTA, PAPI_SDE_long_long, &bytes);
    papi_sde_add_counter_to_group(handle, "jobs", "all", PAPI_SDE_SUM);
    papi_sde_add_counter_to_group(handle, "bytes", "all", PAPI_SDE_SUM);
    work(100);
    for (int i = 0; i < 3; i++)
        if (fork() == 0) {
            work(1);
            return 0;
        }
    while (wait(NULL) > 0)
        continue;
}
C
    run tally stat -o - --json -e sde:::w::jobs,sde:::w::bytes,sde:::w::all ./workers
    expect_json "named['sde:::w::jobs']['value'] == 103" "named['sde:::w::bytes']['value'] == 206" \
        "named['sde:::w::all']['value'] == 309"
}

stat_counts_what_a_command_writes() {
    [[ -r /proc/self/io ]] || skip "the kernel keeps no I/O statistics"
    for backend in '' timer; do
        run env TALLY_BACKEND=$backend tally stat -o - --json -e io:::wchar,io:::syscw,faults \
            dd if=/dev/zero of=/dev/null bs=1000 count=25 status=none
        expect_json "named['io:::wchar']['value'] == 25000" "named['io:::syscw']['value'] == 25"
    done
}

stat_leaves_its_own_io_out() {
    [[ -r /proc/self/io ]] || skip "the kernel keeps no I/O statistics"
    need_no_sanitizer "a sanitizer reads files of its own"
    run tally stat -o - --json -e "io:::wchar,io:::syscw,$solver_events" publish
    expect_json "named['io:::wchar']['value'] == named['io:::syscw']['value'] == 0" \
        "named['sde:::solver::iterations']['value'] == 4"
    # The file tells of the reads before this one.
    compile -x c - -o reader <<'C'
#include <fcntl.h>
#include <unistd.h>

int main(void)
{
    char text[512];
    return write(2, text, read(open("/proc/self/io", O_RDONLY), text, sizeof text)) <= 0;
}
C
    calls=$(./reader 2>&1 | sed -n 's/^syscr: //p')
    run tally stat -o - --json -e io:::syscr ./reader
    expect_json "named['io:::syscr']['value'] == $calls + 1"
}

stat_says_why_a_process_has_no_io() {
    [[ -r /proc/self/io ]] || skip "the kernel keeps no I/O statistics"
    mkfifo gate
    # The command ends only after the process is gone.
    (sh -c 'echo $$ >pid.new; mv pid.new pid; read -r _ <gate'; touch gone) &
    until [[ -e pid ]]; do sleep 0.01; done
    run_with_status 1 tally stat -o - --json -e io:::wchar -p "$(<pid)" \
        sh -c 'echo >gate; until [ -e gone ]; do sleep 0.01; done'
    expect_json "named['io:::wchar']['quality'] == 'not counted'" \
        "any('has waited for it' in note for note in doc['notes'])"
}

stat_aligns_long_units() {
    [[ -r /proc/self/io ]] || skip "the kernel keeps no I/O statistics"
    run tally stat -o - -e io:::wchar,io:::syscw true
    expect_line '^ {17}0 bytes io:::wchar'
    expect_line '^ {17}0 {7}io:::syscw'
}

regions_name_an_event_that_nothing_publishes() {
    run env PAPI_EVENTS=sde:::solver::typo,faults PAPI_OUTPUT_DIRECTORY=typo regions
    expect_error 'sde:::solver::typo had no value in any region'
}

stat_spares_the_others_when_an_interface_goes() {
    zone=root/sys/class/powercap/intel-rapl:0
    mkdir -p $zone root/proc/net
    echo 262143328850 >$zone/max_energy_range_uj
    echo 262143328800 >$zone/energy_uj
    printf '%s 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n' 'eth0: 10' 'eth1: 10' >root/proc/net/dev
    run env TALLY_FS_ROOT="$PWD/root" tally stat -o - --json \
        -e net:::eth0:rx:bytes,net:::eth1:rx:bytes,powercap:::ENERGY_UJ:ZONE0 \
        sh -c "sed -i '/eth1/d; s/10/75/' root/proc/net/dev; echo 9 >new; mv new $zone/energy_uj"
    expect_json "named['net:::eth0:rx:bytes']['value'] == 65" \
        "named['net:::eth1:rx:bytes']['quality'] == 'not counted'" \
        "named['powercap:::ENERGY_UJ:ZONE0']['value'] == 120" \
        "any('interface is gone' in note for note in doc['notes'])"
}

the_report_keeps_levels_and_fractions() {
    compile -x c - -o solver -lpapi <<'C'
#include <papi.h>
#include <sde_lib.h>

static double level, spent;

static void step(void)
{
    PAPI_hl_region_begin("step");
    level += 0.5, spent += 0.125;
    PAPI_hl_region_end("step");
}

int main(void)
{
    papi_handle_t handle = papi_sde_init("s");

    papi_sde_register_counter(handle, "level", PAPI_SDE_INSTANT, PAPI_SDE_double, &level);
    papi_sde_register_counter(handle, "spent", PAPI_SDE_DELTA, PAPI_SDE_double, &spent);
    step(), step(), step();
}
C
    for rank in 0 1; do run env PMI_RANK=$rank PAPI_EVENTS=sde:::s::level,sde:::s::spent ./solver; done
    run tally report --json
    expect_report "figures('step', 'sde:::s::spent', 'total mean') == [0.75, 0.375]" \
        "figures('step', 'sde:::s::level=instant', 'total mean') == [1, 1]"
    run tally report --all
    expect_line '0\.375'
}

run_checks a_producer_needs_only_libsde libsde_exports_what_its_header_declares \
    the_hook_lists_a_library stat_gets_a_commands_own_events stat_adds_what_forked_workers_count \
    stat_counts_what_a_command_writes stat_spares_the_others_when_an_interface_goes \
    stat_leaves_its_own_io_out stat_says_why_a_process_has_no_io stat_aligns_long_units \
    regions_name_an_event_that_nothing_publishes the_report_keeps_levels_and_fractions
