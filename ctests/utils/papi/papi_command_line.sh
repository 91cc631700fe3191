#!/bin/sh
# Tests of papi_command_line, whose workload is 1000 fresh pages and a million steps.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

value_of() { awk -v name="$1" '$1 == name && $2 == ":" { print $3 }' "$out"; }

page_faults_are_counted() {
    need_exact_faults
    for runner in run run_on_timer; do
        $runner papi_command_line perf::PAGE-FAULTS
        expect_line '^Successfully added: perf::PAGE-FAULTS$'
        expect_line "^perf::PAGE-FAULTS : ${tab}[0-9]+ $"
        expect_between faults "$(value_of perf::PAGE-FAULTS)" 1000 1010
    done
}

a_value_is_the_last_word_of_its_line() {
    run papi_command_line perf::TASK-CLOCK
    expect_line "^perf::TASK-CLOCK : ${tab}[0-9]+ $"
}

instructions_are_counted() {
    need_instruction_counter
    run papi_command_line PAPI_TOT_INS PAPI_TOT_CYC
    expect_between instructions "$(value_of PAPI_TOT_INS)" 4000000 20000000
    ! grep estimated "$err" || fail "a count is marked"
}

values_take_the_asked_format() {
    need_exact_faults
    run papi_command_line -x perf::PAGE-FAULTS
    expect_line "${tab}0X3[EF][0-9A-F] $"
    run papi_command_line -u perf::PAGE-FAULTS
    expect_between faults "$(value_of perf::PAGE-FAULTS)" 1000 1010
}

an_estimate_says_so() {
    run_on_timer papi_command_line PAPI_TOT_CYC perf::PAGE-FAULTS
    expect_line "^PAPI_TOT_CYC : ${tab}[1-9][0-9]* $"
    expect_equal "marked values" "$(grep -c estimated "$err")" 1
}

a_failure_gives_its_cause_and_spares_the_rest() {
    need_exact_faults
    run_on_timer papi_command_line PAPI_TOT_INS perf::PAGE-FAULTS
    expect_line '^Failed adding: PAPI_TOT_INS$'
    expect_line '^because: [^:]*$'
    expect_error 'timer backend'
    expect_no_line '^PAPI_TOT_INS :'
    expect_between faults "$(value_of perf::PAGE-FAULTS)" 1000 1010
}

no_usable_event_is_no_error() {
    run papi_command_line NO_SUCH_EVENT
    expect_line '^Failed adding: NO_SUCH_EVENT$'
    expect_line 'nothing was counted'
    run_with_status 2 papi_command_line
    expect_error 'at least one event'
}

run_checks page_faults_are_counted a_value_is_the_last_word_of_its_line \
    instructions_are_counted values_take_the_asked_format \
    an_estimate_says_so a_failure_gives_its_cause_and_spares_the_rest no_usable_event_is_no_error
