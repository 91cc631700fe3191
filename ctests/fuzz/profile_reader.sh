#!/usr/bin/env bash
# Fuzzes the reader of recordings under ASan and UBSan. FUZZ_OPTIONS go to libFuzzer, such as
# '-runs=-1 -max_total_time=60 -seed=0 -artifact_prefix=/tmp/'.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=ctests/utils/lib.inc
. "$here/../utils/lib.inc"
suite=fuzz/profile_reader
sources=$here/../../utils/tally

write_seeds() {
    PYTHONPATH=$here/../tally PYTHONDONTWRITEBYTECODE=1 run python3 - <<'PYTHON'
from profiles import *
changes = [fork(2, 2, 5), comm("new", 20, 2, is_exec=True), lost(3), throttle(1), unthrottle(2), ROUND]
write(STACKS + changes, [event(), event(1, 1)], ["cycles", "task-clock"], "seeds/whole")
write(STACKS, size=0, cut=3, path="seeds/cut")
write(STACKS, features=1 << 2, path="seeds/build-id")
with open("seeds/build-id", "ab") as out:
    entry = pack("IHHi20sI", 0, 0x8002, 52, -1, b"id", 20) + padded("/absent/a")
    out.write(pack("QQ", out.tell() + 16, len(entry)) + entry)
PYTHON
}

damage_never_crashes_the_reader() {
    local compile=(clang -std=c11 -D_GNU_SOURCE -g '-fsanitize=fuzzer,address,undefined'
        -fno-sanitize-recover=all -I"$sources" -o fuzzer -x c)
    mkdir "$scratch/seeds"
    cd "$scratch" || fail "cannot enter $scratch"
    command -v python3 >/dev/null || skip "there is no python3 to write the seeds"
    "${compile[@]}" - <<<'int LLVMFuzzerTestOneInput(void) { return 0; }' 2>/dev/null ||
        skip "clang with libFuzzer is not installed"
    run "${compile[@]}" "$here/profile_reader.c.in" "$sources"/{heap,profile}.c \
        "$sources"/profile_{file,records,history,table,views}.c -liberty
    write_seeds
    # Clang 14's ASan cannot start under the address randomisation of some kernels.
    local launcher=(setarch -R)
    "${launcher[@]}" true 2>/dev/null || launcher=()
    # shellcheck disable=SC2086 # the options are words
    "${launcher[@]}" ./fuzzer -seed=1 -runs=10000 -timeout=60 ${FUZZ_OPTIONS:-} seeds 2>"$err" ||
        fail "$(grep -m 1 -A 8 -E 'ERROR|runtime error' "$err" || tail -n 3 "$err")"
    expect_error '^Done [0-9]+ runs'
    [[ -z ${FUZZ_OPTIONS:-} ]] || tail -n 2 "$err" >&3
}

run_checks damage_never_crashes_the_reader 3>&2
