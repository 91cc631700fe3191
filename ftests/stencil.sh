#!/usr/bin/env bash
# Runs examples/stencil.f90 under Open MPI with 4 ranks of 2 threads, and reads its report. The
# imbalance is checked in page faults, which no other load on the machine changes.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../ctests/harness/builds.inc"

cd "$scratch" || exit 2

need_mpi() {
    command -v mpif90 || skip "there is no mpif90 (Debian: libopenmpi-dev)"
    [[ $(mpirun --version) == *'Open MPI'* ]] || skip "it needs Open MPI (Debian: openmpi-bin)"
}

# A huge page would serve many columns with one fault. Children inherit the setting.
without_huge_pages() {
    python3 -c '
import ctypes, os, sys
PR_SET_THP_DISABLE = 41
ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
os.execvp(sys.argv[1], sys.argv[1:])' "$@"
}

runs_under_mpirun() {
    need_mpi
    # mpif90 may wrap another compiler than the one that made papi.mod.
    mpif90 -c "$build/generated/fortran/papi.f90"
    mpif90 -O2 -Wall -Werror -fopenmp "$source/examples/stencil.f90" -L"$build/lib" -lpapi \
        -Wl,-rpath,"$build/lib" -o stencil
    unset "${!PAPI_@}" "${!OMP_@}"
    export PAPI_EVENTS=perf::PAGE-FAULTS OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive TMPDIR=$scratch
    # Shared memory and loopback only.
    without_huge_pages timeout 300 mpirun -n 4 --host localhost:4 --oversubscribe --bind-to none \
        --allow-run-as-root --mca plm isolated --mca pml ob1 --mca btl self,vader --mca osc sm \
        --mca oob_tcp_if_include lo --mca if_base_do_not_resolve 1 --mca mpi_yield_when_idle 1 \
        ./stencil | expect grep 'Heat after 50 steps'
    ls papi_hl_output/rank_00000{0,1,2,3}.json
}

report_shows_the_imbalance() {
    need_mpi
    "$build/bin/tally" report --json papi_hl_output >report.json
    expect python3 - <<'END'
import json, mmap

report = json.load(open("report.json"))
regions = {region["path"]: region for region in report["regions"]}
shape = {path: (r["ranks"], r["threads"], r["calls"]) for path, r in regions.items()}
assert shape == {"initialize": (4, 2, 8), "exchange": (4, 1, 200), "sweep": (4, 2, 400)}, shape

faults = regions["initialize"]["metrics"]["perf::PAGE-FAULTS"]
pages = [2 * 1024 * 8 * (columns + 2) / mmap.PAGESIZE for columns in (256, 256, 256, 768)]
assert len(faults["by_rank"]) == 4, faults
assert all(abs(got - wanted) < 20 for got, wanted in zip(faults["by_rank"], pages)), faults
assert faults["max_rank"] == 3, faults
assert abs(faults["imbalance"] - (max(pages) / (sum(pages) / 4) - 1)) < 0.1, faults
END
}

run_checks runs_under_mpirun report_shows_the_imbalance
