#!/usr/bin/env bash
# Tests of the runners themselves, which must never take trouble for success.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/builds.inc"

# expect_summary TOTALS, with the queue's lines on stdin
expect_summary() {
    local status=1
    [[ $1 != [1-9]*' 0 failed'* ]] || status=0
    run_with_status $status "$here/summarize"
    expect_equal "the last line" "$(tail -n 1 "$out")" "$1"
}

# expect_totals TOTALS SHELL-COMMAND: that is the test program.
expect_totals() {
    mkdir -p "$scratch/testbin"
    printf '#!/bin/sh\n%s\n' "$2" >"$scratch/testbin/program"
    chmod +x "$scratch/testbin/program"
    "$here/run-parts" "$scratch" here/job program | expect_summary "$1"
}

dead_or_silent_program_is_a_failure() {
    expect_totals '1 passed, 1 failed, 0 skipped' 'echo PASS one; kill -KILL $$'
    expect_totals '0 passed, 1 failed, 0 skipped' true
    expect_totals '0 passed, 0 failed, 1 skipped' 'echo SKIP one: why'
}

a_test_counts_once_for_each_place_where_it_ran() {
    printf '%s\n' 'PASS '{host/a,host/b,vm/a}' one' 'SKIP x86/a one: why' | expect_summary '2 passed, 0 failed, 0 skipped'
    printf '%s\n' 'PASS host/a one' 'FAIL host/'{b,c}' one: why' 'PASS '{host/d,vm/a}' one' |
        expect_summary '1 passed, 1 failed, 0 skipped'
    printf '%s\n' 'PASS host/a one' 'SKIP '{host,vm}'/a two: no PMU' | expect_summary '1 passed, 0 failed, 1 skipped'
    expect_line '^SKIP two: no PMU$'
}

each_place_shows_its_time() {
    printf '%s\n' 'PASS vm/a one' 'TIME vm/a 1000 20.0 15.0 1.0' 'TIME vm/b 1005 25.0 20.0 4.0' |
        expect_summary '1 passed, 0 failed, 0 skipped'
    expect_line '^vm +1 tests in +30 s, with +40 s of CPU time$'
}

a_check_must_assert_and_ends_at_its_first_failure() {
    cat >"$scratch/checks" <<END
. "$here/checks.inc"
only_sets_up() { run true; }
goes_wrong() { false; expect true; }
is_false() { echo a | expect grep b; }
skips() { need no-such-tool; }
passes() { echo a | expect grep a; }
run_checks only_sets_up goes_wrong is_false skips passes
END
    for shell in sh bash; do
        expect_totals '1 passed, 3 failed, 1 skipped' "$shell $scratch/checks $build"
        expect_line 'only_sets_up: .*asserted nothing'
    done
}

every_script_and_program_has_a_job() {
    local place file
    cd "$source"
    # shellcheck source=ctests/harness/jobs.inc
    . "$here/jobs.inc"
    for place in host builds fuzz lint; do list_jobs $place; done >"$scratch/jobs"
    while read -r file; do
        expect grep -qwF "${file#"$build"/testbin/}" "$scratch/jobs"
    done < <(find ctests ftests -name '*.sh' && ls "$build"/testbin/*_tests)
}

each_kind_of_trouble_fails_only_its_test() {
    cat >"$scratch/trouble.c" <<'END'
#include "support/test.h"
#include <sched.h>
#include <unistd.h>
TEST(crashes) { CHECK(1); raise(SIGKILL); }
TEST(hangs) { CHECK(1); pause(); }
TEST(exits) { CHECK(1); _exit(0); }
TEST(checks_nothing) {}
TEST(fails) { CHECK_EQ(1, 2); }
TEST(only_sets_up) { move_to_cpu(sched_getcpu()); }
TEST(skips) { SKIP("why"); }
TEST(passes) { CHECK(1); }
END
    "${compiler[@]}" -D_GNU_SOURCE -I"$source/ctests/harness" -I"$source/include" -I"$source/src" "$scratch/trouble.c" \
        "$build"/obj/ctests/harness/support/*.o -L"$build/lib" -Wl,-rpath,"$build/lib" -lpapi -lcunit \
        -pthread -o "$scratch/trouble"
    expect_totals '1 passed, 5 failed, 1 skipped' "$scratch/trouble crashes exits checks sets_up fails skips passes"
    expect_totals '0 passed, 1 failed, 0 skipped' "TEST_TIME_LIMIT=0 $scratch/trouble hangs"
}

# Otherwise a job would lose tests unnoticed when their file is renamed.
a_filter_must_match_some_test() {
    run "$build/testbin/api_tests" --list api/ --except api/abi/
    expect_line '^api/sets\.'
    expect_no_line '^(api/abi|core)/'
    run_with_status 2 "$build/testbin/api_tests" --list api/ no_such_test
    expect_error no_such_test
}

run_checks dead_or_silent_program_is_a_failure a_test_counts_once_for_each_place_where_it_ran \
    each_place_shows_its_time a_check_must_assert_and_ends_at_its_first_failure \
    every_script_and_program_has_a_job each_kind_of_trouble_fails_only_its_test a_filter_must_match_some_test
