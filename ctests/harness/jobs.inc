# shellcheck shell=bash
# What runs where: the jobs of the queue, in the order in which they start.
#
#   job PLACE/NAME 'OPTIONS OF THE GUEST' PART...
#
# A part is one of these:
#
#   PROGRAM[:TEXT,...]          the tests of testbin/PROGRAM, or those with some TEXT in their names
#   PROGRAM:--except,TEXT,...   all but those
#   SCRIPT.sh[:CHECK,...]       the checks of a script
#   TALLY_NAME=VALUE            a setting for the parts after it

job() { echo "$1|$2|${*:3}"; }

# job_for_each PLACE SCRIPT...
job_for_each() {
    local script name
    for script in "${@:2}"; do
        name=${script#ctests/}
        job "$1/${name%.sh}" '' "$script"
    done
}

# scripts_except PATTERN FOLDER...
scripts_except() { find "${@:2}" -name '*.sh' | sort | grep -vE "$1"; }

# Each of these configures and compiles the project anew.
rebuilding_scripts=(ctests/packaging/packages.sh ctests/build/{enterprise_linux,compilers,optional_libraries,configure}.sh)

host_jobs() {
    local backend scripts
    job host/api '' api_tests:--long
    for backend in timer perfmon2 perfctr; do
        job "host/$backend" '' TALLY_BACKEND=$backend api_tests fault_tests:from_init,short_cuts,by_interrupt
    done
    job host/no-parking '' TALLY_PARK=0 api_tests
    job host/faults '' fault_tests
    job host/libraries '' unit_tests perfmon2_tests perfctr_tests
    mapfile -t scripts < <(scripts_except '^ctests/(fuzz|lint)/' ctests ftests |
        grep -vFf <(printf '%s\n' "${rebuilding_scripts[@]}"))
    job_for_each host "${scripts[@]}"
}

builds_jobs() { job_for_each builds "${rebuilding_scripts[@]}"; }

fuzz_jobs() { job fuzz/parsers '' ctests/fuzz/parsers.sh; }

# These count only software events, and are slow to emulate. The host runs them on every backend, and
# one guest of each architecture runs them too.
except_software=--except,stress/,api/abi/,api/errors.,api/machine.,components/sde/,components/io/,components/net/
except_software+=,core/handles.,core/ownership.,core/races.,shared_signals.,profile.random,events/user_events.
except_software+=,regions/mistakes.,regions/counting.totals_stay_exact

# A guest that differs in one way runs the files of tests on which that bears.
vm_jobs() {
    local doctor=ctests/utils/tally/doctor/command.sh scripts
    # The guest has no bash, compiler or Python.
    mapfile -t scripts < <(scripts_except '^ctests/x86/' ctests ftests | xargs grep -lx '#!/bin/sh')
    job vm/programs '--cpus 1' unit_tests:--except,every_preset_opens "${scripts[@]}"
    job vm/api '--cpus 1' api_tests:--long
    job vm/perfmon2 '--cpus 1' perfmon2_tests TALLY_BACKEND=perfmon2 api_tests:--long,$except_software
    job vm/perfctr '--cpus 1' perfctr_tests TALLY_BACKEND=perfctr api_tests:--long,$except_software
    job vm/no-user-access '--cpus 1 --no-user-access' $doctor \
        api_tests:exact_counts.,quality.,parking.,backends.,components.,counting.the_defaults
    job vm/timer '--cpus 1 --user --paranoid 3' api_tests:$except_software $doctor
    job vm/unknown-cpu '--cpus 1 --model max' \
        api_tests:exact_counts.loop,names.,enumeration.,hardware_info.,spellings.,groups.
    job vm/two-cpus '--cpus 2' api_tests:scope.,migration.,ownership.,races.,threads.,fork.
    job vm/user '--cpus 1 --user' \
        api_tests:permissions.,options.,limits.,exact_counts.loop,scope.,groups.,spellings. \
        TALLY_PARK=0 api_tests:parking.,exact_counts.,quality.
    job vm/no-pmu '--cpus 1 --no-pmu' api_tests:estimates.,groups.,components.,names. $doctor
}

# Every model counts its presets and metrics. Three run the behaviour suite, with each backend.
x86_jobs() {
    local model programs=(ctests/x86/*.sh fortran_x86_counts)
    local tables=api_tests:x86/,groups.
    local hybrid=api_tests:backends.,components.,groups.,scheduling.
    local hardware=api_tests:groups.,exact_counts.,quality.,parking.,multiplexing.,overflow.all_counters
    hardware+=,alarms.hardware,scope.,sequences.,rates.,counting.multiplexed,scheduling.,no_flops.,true_counts.

    job x86/alderlake '--model alderlake --cpus 2' api_tests:$except_software "${programs[@]}"
    job x86/sapphirerapids '--model sapphirerapids --cpus 1' api_tests:$except_software "${programs[@]}"
    job x86/zen4 '--model zen4 --cpus 1' api_tests "${programs[@]}"
    for model in sapphirerapids zen4; do
        job x86/$model-backends "--model $model --cpus 1" \
            TALLY_BACKEND=perfmon2 "$hardware" perfmon2_tests TALLY_BACKEND=perfctr "$hardware" perfctr_tests
    done
    job x86/skylake '--model skylake --cpus 1' $tables "${programs[@]}" ftests/programs.sh \
        ctests/utils/{tally/{stat/pmu,record/pmu,doctor/command},papi/papi_avail}.sh
    job x86/alderlake-backends '--model alderlake --cpus 2' TALLY_BACKEND=perfmon2 $hybrid TALLY_BACKEND=perfctr $hybrid
    for model in alderlake-big-only icelakex emeraldrapids graniterapids zen3 trento zen5; do
        job x86/$model "--model $model --cpus 1" $tables ctests/x86/validate.sh:passes_on_a_healthy_cpu
    done
    job x86/no-watchdog '--model zen4 --cpus 1 --no-watchdog' api_tests:groups.,scheduling.,components.the_number
}

# sanitizer_jobs PLACE TEXT,...: the other backends run only the tests on which they bear most.
# The fault tests replace malloc, as a sanitizer does, so they cannot run here.
sanitizer_jobs() {
    local backend
    job "$1/api" '' api_tests
    for backend in timer perfmon2 perfctr; do
        job "$1/$backend" '' TALLY_BACKEND=$backend "api_tests:$2crowds.,fork.,ownership.,races.,storms.,threads."
    done
    job "$1/libraries" '' unit_tests perfmon2_tests perfctr_tests
}

address_jobs() {
    local scripts
    sanitizer_jobs address backends.,counting.,multiplexing.,overflow.,scope.,sequences.,
    # Not those that are about Debian's programs, or the page in a browser.
    mapfile -t scripts < <(scripts_except '/(debian_binaries|page)\.sh$' ctests/{regions,utils})
    job_for_each address "${scripts[@]}"
}

# The programs start no threads.
thread_jobs() { sanitizer_jobs thread ''; }

# cross_jobs [PLACE]
cross_jobs() {
    job "${1:-cross}/api" '' api_tests:--long
    job "${1:-cross}/libraries" '' unit_tests fault_tests perfmon2_tests perfctr_tests
}

# machine_jobs ARCH: not the scripts that join the build with code for the host.
machine_jobs() {
    local scripts
    cross_jobs "$1"
    mapfile -t scripts < <(scripts_except '/(debian_binaries|quoting|components|faults|counts|run/.*)\.sh$' ctests/{regions,utils})
    job_for_each "$1" "${scripts[@]}"
}

lint_jobs() {
    local linter
    for linter in emulator shell mypy format layers ruff configure tidy; do
        job lint/$linter '' ctests/lint/linters.sh:$linter
    done
}

# list_jobs PLACE
list_jobs() {
    case $1 in
    armhf | mips64el | ppc64el | s390x) machine_jobs "$1" ;;
    host | builds | fuzz | vm | x86 | address | thread | cross | lint) "$1_jobs" ;;
    esac
}
