#!/usr/bin/env bash
# Fuzzes each parser under ASan and UBSan, with a fixed seed and a fixed number of runs.
#
#   ctests/fuzz/parsers.sh BUILD [TARGET...]
#
# FUZZ_SECONDS=N runs each for that long, with a new seed. An input that fails is kept in
# BUILD/fuzz, and FUZZ_INPUT=FILE runs it again.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"
input=${FUZZ_INPUT:+$(realpath "$FUZZ_INPUT")}
export PYTHONPATH=$here/../utils/tally PYTHONDONTWRITEBYTECODE=1

# A line of seeds/TARGET.txt is a seed, with printf's escapes.
seeds_from_lines() {
    local count=0
    while IFS= read -r line; do
        count=$((count + 1))
        printf %b "$line" >"seeds/$count"
    done <"$here/seeds/$1.txt"
}

# The first seed of machine_files for each path makes up the machine that all targets see.
enter_machine() {
    local path content
    cd "$(mktemp -d "$scratch/machine.XXXXXX")" || fail "cannot make a folder"
    mkdir seeds
    touch is-made-up
    while IFS='=' read -r path content; do
        [[ -d ${path%/*} ]] || mkdir -p "${path%/*}"
        [[ -e $path ]] || printf %b "$content" >"$path"
    done <"$here/seeds/machine_files.txt"
}

# fuzz RUNS LONGEST-INPUT: the caller's name is the target's.
fuzz() {
    local target=${FUNCNAME[1]} effort=(-seed=1 "-runs=$1") launcher=(setarch -R)
    [[ -z ${FUZZ_SECONDS:-} ]] || effort=("-max_total_time=$FUZZ_SECONDS" -len_control=0)
    [[ ! -f $here/seeds/$target.txt ]] || seeds_from_lines "$target"
    # Clang 14's ASan cannot start under the address randomisation of some kernels.
    "${launcher[@]}" true 2>/dev/null || launcher=()
    TALLY_FS_ROOT=$PWD HWLOC_SYNTHETIC='core:2 pu:2' HWLOC_PLUGINS_PATH=$PWD/seeds/none \
        "${launcher[@]}" "$build/fuzz/$target" "${effort[@]}" "-max_len=$2" -timeout=30 \
        -malloc_limit_mb=64 -close_fd_mask=3 -dict="$here/words.dict" \
        -artifact_prefix="$build/fuzz/$target-" "${input:-seeds}" 2>"$err" ||
        fail "$(grep -m 1 -A 8 -E 'ERROR|runtime error' "$err" || tail -n 3 "$err")" \
            "$(grep -o 'Test unit written.*' "$err")"
    expect_error '^(Done [0-9]+ runs|Executed)'
    [[ -z ${FUZZ_SECONDS:-} ]] || grep -E '^#[0-9]+.DONE' "$err" >&3
}

prepare() {
    [[ -z $cannot_fuzz ]] || skip "$cannot_fuzz"
    [[ -z $build_errors ]] || fail "$build_errors"
    enter_machine
}

need_python() { command -v python3 >/dev/null || skip "there is no python3 to write the seeds"; }

command_lines() { prepare && fuzz 300 300; }
cpu_tables() { prepare && fuzz 150 1500; }
environment() { prepare && fuzz 400 1200; }
event_names() { prepare && fuzz 500 1200; }
formulas() { prepare && fuzz 10000 600; }
machine_files() { prepare && fuzz 1500 5000; }
process_files() { prepare && fuzz 3000 1000; }
published_totals() { prepare && fuzz 1000 300; }
user_events() { prepare && fuzz 300 2000; }

metric_files() {
    prepare
    cp "$here"/../../data/metrics/* seeds
    fuzz 3000 9000
}

region_reports() {
    prepare
    need_python
    run env TALLY_BACKEND=timer PAPI_EVENTS=OS,io:::rchar,faults=instant SLURM_PROCID=0 regions 2
    mv papi_hl_output/* seeds/written
    cp "$here/../utils/tally/papi_report.json" seeds
    run python3 -c 'from reports import *; timed_report(0, *[[timed("a", [(i + 2 * k, .5) for k in range(6)], under=["b"],
        each=2, E=1)] for i in (0, 1)], details={"scope": "process"})'
    mv papi_hl_output/* seeds/timed
    run python3 -c 'from reports import *; all_qualities()'
    cp papi_hl_output/* seeds
    cp papi_hl_output/rank_000000.json .
    fuzz 600 20000
}

recordings() {
    prepare
    need_python
    run python3 - <<'PYTHON'
from profiles import *
changes = [fork(2, 2, 5), comm("new", 20, 2, is_exec=True), lost(3), throttle(1), unthrottle(2), ROUND]
write(STACKS + changes, [event(), event(1, 1)], ["cycles", "task-clock"], "seeds/whole")
write(STACKS, size=0, cut=3, path="seeds/cut")
GROUP_WITH_IDS, READ, REGISTERS_AND_STACK = 12, 0x10, 0x3000
attr = bytearray(event(fields=FIELDS | READ | REGISTERS_AND_STACK))
attr[32:40], attr[80:88] = pack("Q", GROUP_WITH_IDS), pack("Q", 0x1C0)
body = pack("QQIIQQ3Q2Q4Q6Q", 1, A, 1, 1, 10, 100, 1, 7, 1, 1, A, 2, 4096, 4096, A + 8, 32, B + 8, C, 4112, A, 32)
with open("seeds/pipe", "wb") as out:
    out.write(MAGIC + pack("Q", 16) + pack("IHH", 64, 0, 144) + attr + pack("Q", 1) + b"".join(START))
    plain = pack("IHH", 9, 2, 8 + len(body)) + body
    stored = b"\x28\xb5\x2f\xfd\0\0" + (len(plain) << 3).to_bytes(3, "little") + plain  # a raw block of zstd
    out.write(plain + pack("IHH", 81, 0, 8 + len(stored)) + stored)
write(STACKS, features=1 << 2, path="seeds/build-id")
with open("seeds/build-id", "ab") as out:
    entry = pack("IHHi20sI", 0, 0x8002, 52, -1, b"id", 20) + padded("/absent/a")
    out.write(pack("QQ", out.tell() + 16, len(entry)) + entry)
PYTHON
    fuzz 5000 4096
}

cannot_fuzz='' build_errors=''
if clang -fsanitize=fuzzer,address -x c -o "$scratch/probe" - 2>/dev/null \
    <<<'int LLVMFuzzerTestOneInput(void) { return 0; }'; then
    make -s -C "$build" -j"$(nproc)" fuzzers >"$err" 2>&1 || build_errors="make: $(head -n 5 "$err")"
else
    cannot_fuzz="clang with libFuzzer is not installed"
fi
mapfile -t targets < <(basename -s .c "$here"/*.c)
run_checks "${targets[@]}" 3>&2
