#!/bin/sh
# The component rapl on the power PMU of the x86 guest.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"

rapl_agrees_with_the_pmu() {
    is_x86_guest || skip "it needs the emulated x86 PMU"
    [ -e /sys/bus/event_source/devices/power/events/energy-pkg ] || skip "this model has no power PMU"
    run tally stat -o - --csv -e rapl:::PACKAGE_ENERGY:PACKAGE0,power/energy-pkg/,instructions split 20
    expect_line ',rapl:::PACKAGE_ENERGY:PACKAGE0,[0-9]+,nJ,exact,'
    expect_between "its nanojoules in a hundred of the PMU's" "$(awk -F, '
        $6 ~ /^rapl/ { own = $7 } $6 ~ /^power/ { print int(own / $7 / 1e7) }' "$out")" 95 105
}

run_checks rapl_agrees_with_the_pmu
