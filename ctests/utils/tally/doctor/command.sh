#!/bin/sh
# Tests of tally doctor. What to expect is worked out from /proc and /sys, so they suit every guest.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../../harness/checks.inc"
unset TALLY_FS_ROOT
tree=$scratch/tree pmus=sys/bus/event_source/devices
paranoid=$(cat /proc/sys/kernel/perf_event_paranoid 2>/dev/null)

has_pmu() { (need_instruction_counter) >/dev/null; }
has_perf_event() { (need_perf_event) >/dev/null; }

# Either CAP_SYS_ADMIN or CAP_PERFMON.
is_privileged() {
    [ $((0x$(awk '/^CapEff/ { print $2 }' /proc/self/status) & (1 << 21 | 1 << 38))) -ne 0 ]
}

# examine [PREFIX...]: leaves each finding and its remedy on one line, and checks the exit status.
examine() {
    status=0
    "$@" tally doctor >"$scratch/raw" 2>"$err" || status=$?
    awk '{ printf "%s", (/^[a-z]/ ? "\n" : " "); $1 = $1; printf "%s", $0 } END { print "" }' \
        "$scratch/raw" >"$out"
    expect_equal "the number of findings" "$(count_lines '^(ok|note|limit|problem) ')" \
        $((13 + $(count_lines '^limit build ')))
    expect_equal "the exit status" $status $(($(count_lines '^problem ') > 0))
}

# record PATH TEXT...: makes a new tree of those files.
record() {
    rm -rf "$tree"
    while [ $# -gt 0 ]; do
        mkdir -p "$tree/${1%/*}"
        echo "$2" >"$tree/$1"
        shift 2
    done
}

examine_tree() { examine "$@" env TALLY_FS_ROOT="$tree"; }
limited() { sh -c 'ulimit $0 && exec "$@"' "$@"; }

names_the_backend() {
    examine
    if has_perf_event; then
        expect_line '^ok backend perf_event'
        expect_line "^ok own-threads .*paranoid is $paranoid"
    elif [ "${paranoid:-0}" -gt 2 ]; then
        expect_line "^problem backend timer.*paranoid is $paranoid"
        expect_line '^problem own-threads .*remedy: sudo sysctl kernel.perf_event_paranoid=2$'
        expect_line '^note pmu not tried'
    else
        expect_line '^problem backend timer.*remedy: '
    fi
}

finds_the_pmu_or_its_absence() {
    need_perf_event
    examine
    if has_pmu; then
        expect_line '^ok pmu .* up to [1-9][0-9]* at once'
        expect_line '^ok presets'
        expect_no_line '^problem'
    else
        expect_line '^problem pmu there are no hardware counters.*remedy: '
        expect_line '^limit presets'
    fi
    [ -z "${PMU_VM:-}" ] || has_pmu || expect_line 'under QEMU remedy: .*pmu=on'
}

tells_what_the_paranoid_level_bars() {
    [ "${paranoid:-0}" -gt 2 ] || need_perf_event
    examine
    for reach in kernel-mode:1 whole-cpus:0; do
        if has_perf_event && { is_privileged || [ "$paranoid" -le "${reach#*:}" ]; }; then
            expect_line "^ok ${reach%:*} allowed"
        else
            expect_line "^limit ${reach%:*} forbidden.*perf_event_paranoid=${reach#*:}$"
        fi
    done
}

tells_whether_reads_are_fast() {
    need_instruction_counter
    access=$(cat /proc/sys/kernel/perf_user_access 2>/dev/null) || skip "this is not arm64"
    examine
    if [ "$access" -eq 0 ]; then
        expect_line '^limit fast-reads .*remedy: sudo sysctl kernel.perf_user_access=1$'
    else
        expect_line '^(ok fast-reads|note fast-reads .*hybrid)'
    fi
}

explains_a_chosen_backend() {
    need_perf_event
    examine env TALLY_BACKEND=timer
    expect_line '^problem backend timer.*remedy: unset TALLY_BACKEND$'
    expect_line '^note kernel-mode not tried'
    examine env TALLY_BACKEND=nonsense
    expect_line '^problem backend none.*no such backend.*remedy: unset TALLY_BACKEND$'
    examine env PAPI_DISABLE_COMPONENTS=perf_event
    expect_line '^problem backend none.*remedy: unset PAPI_DISABLE_COMPONENTS$'
}

weighs_descriptors_against_cpus() {
    record sys/devices/system/cpu/online 0-3,8,10-12
    examine_tree limited '-S -n 79'
    expect_line '^limit descriptors the limit is 79;.* 8 CPUs .*remedy: ulimit -n 80$'
    examine_tree limited '-n 80'
    expect_line '^ok descriptors'
    examine_tree limited '-n 6'
    expect_line '^problem descriptors .*nofile 65536'
}

weighs_locked_memory_against_cpus() {
    record sys/devices/system/cpu/online 0-63 proc/sys/kernel/perf_event_mlock_kb 4
    examine_tree limited '-l 64'
    expect_line '^limit locked-memory 320 KiB .* 64 CPUs .*kernel.perf_event_mlock_kb=[0-9]+$'
    record sys/devices/system/cpu/online 0-63 proc/sys/kernel/perf_event_mlock_kb 516
    examine_tree limited '-l 64'
    expect_line '^ok locked-memory 33088 KiB'
}

reads_recorded_settings() {
    record proc/sys/kernel/nmi_watchdog 1 proc/self/status "Seccomp:${tab}2" $pmus/cpu/rdpmc 0
    examine_tree env TALLY_BACKEND=timer
    expect_line '^limit nmi-watchdog .*remedy: sudo sysctl kernel.nmi_watchdog=0$'
    expect_line '^(note|problem) seccomp .*--cap-add PERFMON'
    expect_line "^limit fast-reads .*remedy: echo 1 . sudo tee /$pmus/cpu/rdpmc$"
    expect_line '^ok hybrid'
    record proc/sys/kernel/nmi_watchdog junk $pmus/cpu_core/cpus 0-15 $pmus/cpu_atom/cpus 16-23
    examine_tree
    expect_line '^ok nmi-watchdog'
    expect_line '^note hybrid .*cpu_atom \(CPUs 16-23\), cpu_core \(CPUs 0-15\)'
}

trusts_trials_over_settings() {
    need_perf_event
    record proc/sys/kernel/perf_event_paranoid 4 proc/self/status "Seccomp:${tab}2"
    examine_tree
    expect_line '^ok own-threads allowed; kernel.perf_event_paranoid is 4'
    expect_line '^ok seccomp there is a filter'
    expect_line '^limit tracefs .*remedy: sudo mount -t tracefs'
}

names_the_hypervisor() {
    need_perf_event
    ! has_pmu || skip "this machine has a PMU"
    for pair in 'VMware, Inc.:vpmc.enable' 'Amazon EC2:metal' 'Microsoft Corporation:-Perfmon'; do
        record sys/class/dmi/id/sys_vendor "${pair%:*}"
        examine_tree
        expect_line "^problem pmu .*remedy: .*${pair#*:}"
    done
}

expect_software_events_to_pass() {
    expect_line '^perf::PAGE-FAULTS +touch_pages +200 +[0-9]+ +pass$'
    expect_equal "passed software events" "$(count_lines '^perf::.* pass$')" 5
}

validates_what_this_machine_counts() {
    status=0
    tally doctor --validate >"$out" 2>"$err" || status=$?
    expect_equal "the exit status" $status $(($(count_lines ' (FAIL|DEAD|ERROR)$') > 0))
    expect_software_events_to_pass
    if ! has_pmu; then
        expect_no_line '^PAPI_.* (pass|FAIL|DEAD|ERROR)$'
        expect_line '^No preset has a hardware counter|only on x86-64 and arm64'
    elif [ -n "${PMU_VM:-}" ]; then
        expect_line '^PAPI_TOT_CYC .* pass$'
        # The emulator has no noise, so this proves the kernels' own counts. AVX adds four kernels.
        kernels=12
        [ "$(uname -m)" != x86_64 ] || kernels=16
        expect_equal "exact instruction counts" \
            "$(awk '$1 == "PAPI_TOT_INS" && $3 == $4 && $5 == "pass"' "$out" | wc -l)" $kernels
    fi
}

never_passes_an_estimate() {
    run_on_timer tally doctor --validate
    expect_software_events_to_pass
    expect_no_line '^PAPI_.* pass$'
}

prints_json() {
    command -v python3 >/dev/null || skip "there is no python3 to parse JSON"
    run_with_status 1 env TALLY_BACKEND=timer tally doctor --json
    expect_json 'doc["problems"] == sum(f["status"] == "problem" for f in doc["findings"])' \
        'doc["findings"][0]["topic"] == "backend" and doc["findings"][0]["remedy"]'
    run_on_timer tally doctor --validate --json
    expect_json '(doc["passed"], doc["failed"]) == (5, 0)' \
        'all(c["lowest"] <= c["measured"] <= c["highest"] for c in doc["checks"][-5:])'
}

refuses_a_wrong_command_line() {
    run_with_status 2 tally doctor --fix
    run_with_status 2 tally doctor now
    expect_no_line .
}

run_checks names_the_backend finds_the_pmu_or_its_absence tells_what_the_paranoid_level_bars \
    tells_whether_reads_are_fast explains_a_chosen_backend weighs_descriptors_against_cpus \
    weighs_locked_memory_against_cpus reads_recorded_settings trusts_trials_over_settings \
    names_the_hypervisor validates_what_this_machine_counts never_passes_an_estimate prints_json \
    refuses_a_wrong_command_line
