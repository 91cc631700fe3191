#!/usr/bin/env bash
# Where reports go, and what becomes of earlier ones. testbin/regions is the example program.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/utils/lib.inc
. "$(dirname "$0")/../utils/lib.inc"
# shellcheck source=ctests/utils/debian_papi.inc
. "$(dirname "$0")/../utils/debian_papi.inc"
suite=regions/output
unset OMPI_COMM_WORLD_RANK ALPS_APP_PE PMI_RANK PMIX_RANK SLURM_PROCID PAPI_OUTPUT_DIRECTORY
export PAPI_EVENTS=perf::PAGE-FAULTS

enter_new_folder() { cd "$(mktemp -d "$scratch/run-XXXXXX")" || exit 1; }
files_in() { find "$@" -mindepth 1 -printf '%f\n' | sort | xargs; }
count_files() { find "$@" -mindepth 1 | wc -l; }

run_ranks() {
    for rank in $(seq 0 $(($1 - 1))); do PMI_RANK=$rank regions 3 & done
    wait
}

the_rank_names_the_file() {
    enter_new_folder
    run env SLURM_PROCID=7 regions
    run env PMI_RANK=' 12 ' SLURM_PROCID=3 regions
    run env PMI_RANK=none SLURM_PROCID=1234567 regions
    expect_equal files "$(files_in papi_hl_output*)" "rank_000007.json rank_000012.json rank_1234567.json"
}

a_new_run_moves_the_earlier_one() {
    enter_new_folder
    for _ in 1 2 3; do run regions; done
    expect_equal reports "$(count_files papi_hl_output)" 1
    expect_equal "dated folders" "$(files_in . -maxdepth 1 | grep -oE 'papi_hl_output-[0-9]{8}-[0-9]{6}' | wc -l)" 2
    expect_equal "earlier reports" "$(count_files papi_hl_output-*)" 2
    run_ranks 2
    expect_equal files "$(files_in papi_hl_output)" "rank_000000.json rank_000001.json"
}

ranks_that_start_together_keep_each_others_reports() {
    enter_new_folder
    local earlier=0
    for ranks in 32 32 32 8; do
        run_ranks $ranks
        expect_equal "reports of $ranks ranks" "$(count_files papi_hl_output)" $ranks
        expect_equal "earlier reports" "$(find . -path './papi_hl_output-*/*' | wc -l)" $earlier
        earlier=$((earlier + ranks))
    done
}

the_folder_is_made_where_the_program_began() {
    enter_new_folder
    run env PAPI_OUTPUT_DIRECTORY="a b/c" PMI_RANK=0 PAPI_REPORT=1 regions
    cmp -s "$out" "a b/c/papi_hl_output/rank_000000.json" || fail "stdout is not the report"
    run env PAPI_HL_VERBOSE=1 PMI_RANK=0 regions
    expect_line 'regions count perf::PAGE-FAULTS'
    expect_line "report is $PWD/papi_hl_output/rank_000000.json"
}

an_unwritable_folder_is_named_and_the_report_rescued() {
    enter_new_folder
    touch file
    run env PAPI_OUTPUT_DIRECTORY=file/below TMPDIR="$PWD" PMI_RANK=0 regions
    expect_error "cannot be written in $PWD/file/below: Not a directory"
    expect_error "it is in $PWD/tally-.*/rank_000000.json instead"
    expect_equal files "$(files_in tally-*/papi_hl_output)" rank_000000.json
}

a_report_that_does_not_fit_leaves_no_torn_file() {
    enter_new_folder
    (trap '' XFSZ && ulimit -f 4 && TMPDIR=$PWD regions 1000) 2>"$err"
    expect_error 'could not be written in .*: File too large'
    expect_equal files "$(count_files papi_hl_output)" 0
}

# More steps than are listed singly.
papis_own_script_shows_the_right_totals() {
    local tools
    # The script sums the events of no other backend.
    need_perf_event
    tools=$(debian_papi_tools) || skip "Debian's papi-tools cannot be downloaded"
    enter_new_folder
    for rank in 0 1; do PMI_RANK=$rank regions 6000; done
    run python3 "$tools/papi_hl_output_writer" --source papi_hl_output --format json --type summary --notation raw
    python3 - "$out" <<'PYTHON' || fail "the totals differ: $(head -c 300 "$out")"
import glob, json, sys
summary = json.load(open(sys.argv[1]))["allocate"]
paths = [path for name in glob.glob("papi_hl_output/*") for thread in json.load(open(name))["tally"]["threads"]
         for path in thread["paths"] if path["name"] == "allocate"]
faults = sum(int(path["events"]["perf::PAGE-FAULTS"]["sum"]) for path in paths)
assert 2 * 6000 * 4 <= faults < 2 * 6000 * 4 + 100
assert summary["region_count"] == 2 * 6000
assert summary["perf::PAGE-FAULTS"]["total"] == faults
assert summary["real_time_nsec"]["total"] == sum(int(path["real_time_nsec"]["sum"]) for path in paths)
PYTHON
}

run_checks the_rank_names_the_file a_new_run_moves_the_earlier_one \
    ranks_that_start_together_keep_each_others_reports the_folder_is_made_where_the_program_began \
    an_unwritable_folder_is_named_and_the_report_rescued \
    a_report_that_does_not_fit_leaves_no_torn_file papis_own_script_shows_the_right_totals
