#!/bin/sh
# Tests of papi_hardware_avail.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

the_cpu_follows_the_topology() {
    run_on_synthetic_machine TALLY_BACKEND=timer papi_hardware_avail
    expect_equal descriptions "$(count_lines '^Sockets +: 2$')" 1
    expect_line '^Numa regions +: 4$'
    expect_line '^Cores per socket +: 6$'
    expect_line '^SMT threads per core +: 2$'
    expect_line '^L1d Cache +: Size/LineSize/Lines/Assoc 48KB/64B/768/0$'
    expect_line '^Numa Node 3 Memory +: 1024MB$'
    expect_line '^Numa Node 1 Threads +: 6 7 8 9 10 11 $'
}

every_class_has_a_count_and_a_status() {
    run papi_hardware_avail
    expect_line '^NVIDIA +\(0\)$'
    expect_equal 'classes with a device' "$(count_lines ' \(1\)$')" 1
    expect_equal statuses "$(count_lines '> Status: .')" 3
}

json_has_the_same_devices() {
    run_on_synthetic_machine papi_hardware_avail --json
    expect_json "{d['class']: d['count'] for d in doc['devices']} == dict(cpu=1, cuda=0, rocm=0)" \
        "doc['devices'][0]['numa_nodes'][3] == dict(memory_mib=1024, threads=list(range(18, 24)))" \
        "doc['devices'][0]['caches'][1]['bytes'] == 49152"
}

run_checks the_cpu_follows_the_topology every_class_has_a_count_and_a_status \
    json_has_the_same_devices
