#!/usr/bin/env bash
# Tests of the runners themselves, which must never take trouble for success.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/checks.inc"
# shellcheck source=ctests/runner.sh
. "$source/ctests/runner.sh"

# check_totals TOTALS COMMAND...
check_totals() {
    local status=0
    run_program here "${@:2}" | "$source/ctests/summarize" >"$scratch/summary" || status=$?
    [[ $(tail -n 1 "$scratch/summary") == "$1" ]] || fail "$(<"$scratch/summary")"
    [[ $status -eq 1 ]] || fail "summarize ended with status $status"
}

dead_or_silent_program_is_a_failure() {
    check_totals '1 passed, 1 failed, 0 skipped' sh -c 'echo PASS one; kill -KILL $$'
    check_totals '0 passed, 1 failed, 0 skipped' true
    check_totals '0 passed, 0 failed, 1 skipped' echo 'SKIP one: why'
}

each_kind_of_trouble_fails_only_its_test() {
    cat >"$scratch/trouble.c" <<'END'
#include "support/test.h"
#include <unistd.h>
TEST(crashes) { CHECK(1); raise(SIGKILL); }
TEST(hangs) { CHECK(1); pause(); }
TEST(exits) { CHECK(1); _exit(0); }
TEST(checks_nothing) {}
TEST(fails) { CHECK_EQ(1, 2); }
TEST(skips) { SKIP("why"); }
TEST(passes) { CHECK(1); }
END
    "${compiler[@]}" -I"$source/ctests" -I"$source/include" "$scratch/trouble.c" \
        "$build"/obj/ctests/support/*.o -L"$build/lib" -Wl,-rpath,"$build/lib" -lpapi -lcunit \
        -pthread -o "$scratch/trouble"
    check_totals '1 passed, 4 failed, 1 skipped' "$scratch/trouble" crashes exits checks fails skips passes
    check_totals '0 passed, 1 failed, 0 skipped' env TEST_TIME_LIMIT=0 "$scratch/trouble" hangs
}

run_checks dead_or_silent_program_is_a_failure each_kind_of_trouble_fails_only_its_test
