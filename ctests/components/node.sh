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

sensors_are_gauges() {
    begin
    put root/sys/class/hwmon/hwmon3 temp2_input=45000 temp2_label='Core 0' in0_input=1200 temp2_max=1
    put root/sys/class/hwmon/hwmon4/device fan1_input=900
    count coretemp:::hwmon3:temp2_input,coretemp:::hwmon3:in0_input,coretemp:::hwmon4:fan1_input,coretemp:::hwmon3:temp2_max \
        'echo -2500 >root/sys/class/hwmon/hwmon3/temp2_input'
    expect_counts -2500:exact 1200:exact 900:exact None:unavailable
    run papi_native_avail -e coretemp:::hwmon3:temp2_input
    expect_line 'Temperature: Core 0'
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
    count nvml:::total_energy_consumption,nvml:::device_0:power 'echo 5 >energy'
    expect_counts 'None:not counted' 70000:exact
    count nvml:::device_0:total_energy_consumption,nvml:::device_0:power 'rm energy'
    expect_counts 'None:not counted' 70000:exact
    expect_json '"GPU is lost" in str(doc["notes"])'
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
    need_no_sanitizer "the shell cannot load its library"
    run tally run -m energy bash -c 'echo 5000 >energy'
    run tally report --json
    expect_report 'figures("bash", "nvml:::total_energy_consumption [Joules]", "total")[0] == 6' '"GPU W" in at["bash"]["metrics"]'
}

run_checks infiniband_marks_what_saturates_wraps_or_goes sensors_are_gauges stolen_time_is_in_microseconds \
    rapl_falls_back_on_powercap gpus_are_read_until_they_are_lost the_gpus_are_devices each_says_why_it_is_off \
    energy_takes_what_the_node_offers
