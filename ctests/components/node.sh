#!/usr/bin/env bash
# The components rapl, infiniband, coretemp, stealtime and nvml, on made-up trees and a stand-in library.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../utils/tally/reports.inc"

begin() {
    skip_under_qemu_user "the programs start each other"
    cd "$(mktemp -d "$scratch/check.XXXXXX")" || fail "cannot make a folder"
    export TALLY_FS_ROOT=$PWD/root
    mkdir root
}

# put FOLDER NAME=TEXT...
put() {
    mkdir -p "$1"
    for pair in "${@:2}"; do echo "${pair#*=}" >"$1/${pair%%=*}"; done
}

# count EVENTS COMMAND
count() { run tally stat -o - --json -e "$1" sh -c "$2"; }

# expect_counts VALUE:QUALITY...: of the events, in order.
expect_counts() { expect_json "' '.join(f'{e[\"value\"]}:{e[\"quality\"]}' for e in doc['events']) == '$*'"; }

infiniband_marks_what_saturates_wraps_or_goes() {
    begin
    port=root/sys/class/infiniband/mlx5_0/ports/1
    put $port/counters port_xmit_data=10000000000 link_downed=250 port_rcv_packets=500 symbol_error=1 VL15_dropped='N/A (no PMA)'
    put $port/hw_counters out_of_buffer=4294967290 lifespan=10
    count "$(printf 'infiniband:::mlx5_0_1%s,' _ext:port_xmit_data :LINK_DOWNED :out_of_buffer :port_rcv_packets :symbol_error :VL15_dropped)" \
        "cd $port/counters; echo 10000000256 >port_xmit_data; echo 255 >link_downed; echo 4 >../hw_counters/out_of_buffer
        echo 3 >port_rcv_packets; rm symbol_error"
    expect_counts 256:exact 5:estimated 10:estimated 'None:not counted' 'None:not counted' None:unavailable
    expect_json 'doc["events"][0]["unit"] == "4-byte words"'
    need_no_sanitizer "the shell cannot load its library"
    run tally run -e infiniband:::mlx5_0_1:link_downed bash -c :
    run tally report --json
    expect_report 'figures("bash", "infiniband:::mlx5_0_1:link_downed", "quality")[0] != "exact"'
    run papi_native_avail -i infiniband
    expect_line 'mlx5_0_1_ext:out_of_buffer'
    expect_no_line 'lifespan|_ext:port_xmit_data'
}

build_user() {
    need cc
    need_no_sanitizer "the program would need the sanitizer's library"
    run cc -w -x c "$here/node_user.c.in" -I"$here/../../include" -I"$build/generated" -L"$build/lib" -lpapi \
        -Wl,-rpath,"$build/lib" -o user
}

a_counter_that_begins_anew_spoils_only_the_open_regions() {
    begin
    build_user
    port=root/sys/class/infiniband/mlx5_0/ports/1/counters
    put $port port_rcv_packets=500 link_downed=250
    packets=infiniband:::mlx5_0_1:port_rcv_packets downs=infiniband:::mlx5_0_1:link_downed
    set_to() { echo "echo $1 >$port/${2:-port_rcv_packets}"; }
    PAPI_EVENTS=$packets,$downs run ./user regions +before "$(set_to 510)" -before +outer +during "$(set_to 3)" -during \
        +inner "$(set_to 903)" -inner -outer "$(set_to 1)" +after "$(set_to 8)" "$(set_to 255 link_downed)" -after
    run tally report --json
    expect_report "([figures(path, '$packets', 'total quality') for path in ('before', 'outer', 'outer/during', 'outer/inner', 'after')] ==
        [[10, 'exact'], [None, 'not counted'], [None, 'not counted'], [900, 'exact'], [7, 'exact']])" \
        "figures('after', '$downs', 'total quality') == [5, 'estimated']" \
        "sum('each host once: $packets, $downs.' in note for note in doc['notes']) == 1"
    put $port/../hw_counters out_of_buffer=4294967290
    wrap() { echo "echo $1 >$port/../hw_counters/out_of_buffer"; }
    PAPI_EVENTS=infiniband:::mlx5_0_1:out_of_buffer PAPI_OUTPUT_DIRECTORY=wrapped run ./user regions \
        +wrap "$(wrap 4)" -wrap +quiet -quiet +more "$(wrap 9)" -more
    run tally report --json wrapped
    expect_report "([figures(path, 'infiniband:::mlx5_0_1:out_of_buffer', 'total quality') for path in ('wrap', 'quiet', 'more')] ==
        [[10, 'estimated'], [0, 'exact'], [5, 'exact']])"
    PAPI_EVENTS=$packets run ./user regions +gone "rm $port/port_rcv_packets" -gone
    expect_error 'had no value in any region: it could not be read.*its device is gone'
}

interfaces_may_differ_in_case_alone() {
    begin
    put root/proc/net dev="$(printf '%s: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n' eth0 Eth0 ib0)"
    count NET:::Eth0:RX:bytes,net:::eth0:rx:bytes,net:::IB0:rx:bytes,net:::ETH0:rx:bytes 'sed -i "s/^Eth0: 1/Eth0: 8/" root/proc/net/dev'
    expect_counts 7:exact 0:exact 0:exact None:unavailable
    expect_json '"mind the case" in doc["events"][3]["reason"]'
}

sensors_are_gauges() {
    begin
    put root/sys/class/hwmon/hwmon3 temp2_input=45000 temp2_label='Core 0' in0_input=1200 temp2_max=1
    put root/sys/class/hwmon/hwmon4/device fan1_input=900
    count coretemp:::hwmon3:temp2_input,coretemp:::hwmon3:in0_input,coretemp:::hwmon4:fan1_input,coretemp:::hwmon3:temp2_max \
        'echo -2500 >root/sys/class/hwmon/hwmon3/temp2_input'
    expect_counts -2500:exact 1200:exact 900:exact None:unavailable
    expect_json 'all(event["instant"] for event in doc["events"][:3])'
    run papi_native_avail -e coretemp:::hwmon3:temp2_input
    expect_line 'Temperature: Core 0'
    count coretemp::hwmon3:temp2_input,coretemp:::hwmon3:in0_input :
    expect_json '"begin with coretemp:::" in doc["events"][0]["reason"]'
    build_user
    printf 'metric HEAT\nfigure Volts | V | {coretemp:::hwmon3:in0_input} / 1000\n' >heat.txt
    PAPI_EVENTS=./heat.txt run ./user regions +a -a 'echo 1800 >root/sys/class/hwmon/hwmon3/in0_input' +a -a
    run tally report --json
    expect_report 'figures("a", "Volts", "total") == [1.5]'
}

stolen_time_is_in_microseconds() {
    begin
    put root/proc stat="$(printf 'cpu  1 2 3 4 5 6 7 30 0 0\ncpu0 1 2 3 4 5 6 7 10 0 0\ncpu1 1 2 3 4 5 6 7 20 0 0\nintr 5')"
    count stealtime:::TOTAL,stealtime:::CPU1,stealtime:::CPU2,stealtime:::CPU3 'sed -i "s/ 30 / 33 /; s/ 20 / 23 /" root/proc/stat'
    expect_counts 30000:exact 0:exact 30000:exact None:unavailable
}

zones=root/sys/class/powercap/intel-rapl

put_zones() {
    for zone in 0:psys 1:package-0 1:0:dram 2:package-1; do
        put "$zones:${zone%:*}" name="${zone##*:}" energy_uj=999000 max_energy_range_uj=262143328850
    done
    work="echo 2999000 >new; mv new $zones:1/energy_uj; echo 3999000 >new; mv new $zones:2/energy_uj"
    work+="; echo 1499000 >new; mv new $zones:1:0/energy_uj"
}

rapl_falls_back_on_powercap() {
    begin
    put_zones
    count "$(printf 'rapl:::%s,' package_energy:package{0,1} DRAM_ENERGY:PACKAGE{0,1} PSYS_ENERGY:PACKAGE0 PACKAGE_ENERGY)" "$work"
    expect_counts 2000000000:exact 3000000000:exact 500000000:exact None:unavailable 0:exact 5:exact
}

# The PMU is made of the kernel's software events: the meter of each package is a CPU's clock.
rapl_sums_the_meters_of_the_power_pmu() {
    begin
    need_perf_event
    env -u TALLY_FS_ROOT tally stat -o - --csv -C 0,1 -e cpu-clock true 2>/dev/null | grep -q ',cpu-clock,.*,exact,' ||
        skip "it takes two CPUs, and the right to count them"
    pmu=root/sys/bus/event_source/devices/power
    put $pmu type=1 cpumask=0-1
    put $pmu/format event=config:0-7
    put $pmu/events energy-pkg=event=0x00
    for cpu in 0 1; do put root/sys/devices/system/cpu/cpu$cpu/topology physical_package_id=$cpu; done
    put root/sys/devices/system/cpu online=0-1 possible=0-1
    count "$(printf 'rapl:::PACKAGE_ENERGY%s,' :PACKAGE0 :PACKAGE1 '' :PACKAGE2)" 'sleep 0.2'
    expect_json 'min(event["value"] for event in doc["events"][:2]) >= 0.2e18 / 2**32 and doc["events"][2]["value"] >= 0.4e9 / 2**32'
    expect_json 'doc["events"][3]["quality"] == "unavailable"'
}

use_stand_in() {
    need cc
    run cc -w -shared -fPIC -x c "$here/nvml_stand_in.c.in" -o libnvidia-ml.so.1
    export LD_LIBRARY_PATH=$PWD${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    echo 1000 >energy
}

gpus_are_read_until_they_are_lost() {
    begin
    use_stand_in
    count "$(printf 'nvml:::%s,' NVIDIA_H200_80GB:device_1:{total_energy_consumption,power} \
        device_0:{memory_clock,memory_utilization,allocated_memory,fan_speed,temperature} device_2:power)" 'echo 1500 >energy'
    expect_counts 1000:exact 140000:exact 1002:exact 40:exact $((10 << 30)):exact None:unavailable{,,}
    echo EVENT,BOARD,NOT_DERIVED,nvml:::device_1:power >events
    PAPI_USER_EVENTS_FILE=events count BOARD :
    expect_counts 140000:exact
    PAPI_CSV_EVENT_FILE=/dev/fd/7 count PAPI_L1_DCM : 7< <(echo PRESET,PAPI_L1_DCM,NOT_DERIVED,nvml:::device_0:power)
    expect_counts 70000:exact
    echo 2000 >energy2
    count nvml:::total_energy_consumption,nvml:::device_1:total_energy_consumption 'echo 900 >energy; echo 9000 >energy2'
    expect_counts 'None:not counted' 7000:exact
    rm energy2
    echo 1500 >energy
    NO_METER=1 count nvml:::total_energy_consumption 'echo 3500 >energy'
    expect_counts 2:estimated
    count nvml:::total_energy_consumption,nvml:::device_0:power 'echo 5 >energy'
    expect_counts 'None:not counted' 70000:exact
    count nvml:::device_0:total_energy_consumption,nvml:::device_0:power 'rm energy'
    expect_counts 'None:not counted' 70000:exact
    expect_json '"GPU is lost" in str(doc["notes"])'
}

a_gpu_is_read_in_a_handler_and_beside_a_fork_or_a_hung_driver() {
    begin
    use_stand_in
    build_user
    # One that hangs from the start takes longer to give up on, so that runs meanwhile.
    mkdir hung
    touch hung/hang
    (cd hung && timeout 300 tally stat -o out -e nvml:::device_0:power,task-clock touch started) &
    run timeout 300 ./user calls
    wait
    expect test -e hung/started
    expect grep -q 'driver does not answer' hung/out
    for line in 'handler 0 250' 'parent 0 250' 'hung lost' 'back 0 300'; do expect_line "^$line$"; done
    expect_line '^child '
    expect_no_line 'added it'
}

regions_load_what_a_definition_or_a_metric_names() {
    begin
    use_stand_in
    build_user
    echo EVENT,BOARD,NOT_DERIVED,nvml:::device_0:total_energy_consumption >events
    mkdir -p site/metrics
    printf 'metric GPU\nfigure Joules | J | {nvml:::device_0:total_energy_consumption} / 1000\n' >site/metrics/gpu.txt
    for settings in 'PAPI_USER_EVENTS_FILE=events PAPI_EVENTS=BOARD' 'TALLY_DATA_PATH=site PAPI_EVENTS=gpu' \
        PAPI_EVENTS=./site/metrics/gpu.txt; do
        rm -rf papi_hl_output*
        echo 1000 >energy
        # shellcheck disable=SC2086
        run env $settings ./user regions +work 'echo 1777 >energy' -work
        run tally report --json
        expect_report '777 in [metric["total"] for metric in at["work"]["metrics"].values()]'
    done
}

# two_ranks GPU GPU COMMAND...: each rank sees that GPU, or for "" both. The meters move while both count.
two_ranks() {
    local rank gpus=("$1" "$2")
    rm -rf {begun,go}.? counts.* papi_hl_output*
    mkfifo {begun,go}.{0,1}
    echo 1000 >energy
    put_zones
    for rank in 0 1; do
        env ${gpus[rank]:+ONLY_GPU=${gpus[rank]}} OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=job "${@:3}" \
            bash -c "echo >begun.$rank; read -t 300 <>go.$rank" &
    done
    for rank in 0 1; do read -r -t 300 <>"begun.$rank" || fail "rank $rank did not begin"; done
    sh -c "$work; echo 11000 >new; mv new energy; echo >go.0; echo >go.1"
    wait
}

# The packages use 5 J, and the GPUs 10 J and 20 J.
each_meter_of_a_host_counts_once() {
    begin
    use_stand_in
    need_no_sanitizer "the shell cannot load its library"
    for gpus in 0,1 ','; do
        two_ranks "${gpus%,*}" "${gpus#*,}" tally stat --json -o counts.json -m energy -e nvml:::device_0:power
        run tally report --json counts.*.json
        expect_json '{row["name"]: row["total"] for row in doc["rows"] if ":::" in row["name"]} == {"nvml:::device_0:power": None,
            "rapl:::PACKAGE_ENERGY": 5, "rapl:::DRAM_ENERGY": 0.5, "nvml:::total_energy_consumption": 30}'
        two_ranks "${gpus%,*}" "${gpus#*,}" tally run -m energy
        run tally report --json
        expect_report '([at["bash"]["metrics"][f"{name} [Joules]"]["total"]
            for name in ("rapl:::PACKAGE_ENERGY", "nvml:::total_energy_consumption")] == [5, 30])'
    done
}

the_gpus_are_devices() {
    begin
    use_stand_in
    unset TALLY_FS_ROOT
    run papi_hardware_avail
    expect_line '^NVIDIA GPU 1: NVIDIA H200 80GB$'
}

each_says_why_it_is_off() {
    begin
    use_stand_in
    NO_DRIVER=1 run papi_component_avail
    for cause in 'no power PMU' 'infiniband has no port' 'hwmon has no sensor' '/proc/stat cannot' 'Driver Not Loaded'; do
        expect_line "$cause"
    done
}

energy_takes_what_the_node_offers() {
    begin
    use_stand_in
    put_zones
    run tally stat -o - --json -m energy sh -c "$work; echo 3000 >energy"
    expect_counts 5:exact 0.5:exact 6:exact
    expect_json '[f["name"] for f in doc["figures"]] == ["Package W", "DRAM W", "GPU W"]'
    TALLY_FS_ROOT=$PWD/none run tally stat -o - -m energy true
    expect_line 'GPUs only, since no meter of the CPUs can be read'
    need_no_sanitizer "the shell cannot load its library"
    run tally run -m energy bash -c 'echo 5000 >energy'
    run tally report --json
    expect_report 'figures("bash", "nvml:::total_energy_consumption [Joules]", "total")[0] == 6' '"GPU W" in at["bash"]["metrics"]'
}

run_checks infiniband_marks_what_saturates_wraps_or_goes a_counter_that_begins_anew_spoils_only_the_open_regions \
    interfaces_may_differ_in_case_alone sensors_are_gauges stolen_time_is_in_microseconds rapl_falls_back_on_powercap \
    rapl_sums_the_meters_of_the_power_pmu gpus_are_read_until_they_are_lost \
    a_gpu_is_read_in_a_handler_and_beside_a_fork_or_a_hung_driver regions_load_what_a_definition_or_a_metric_names \
    each_meter_of_a_host_counts_once the_gpus_are_devices each_says_why_it_is_off energy_takes_what_the_node_offers
