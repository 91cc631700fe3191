#!/usr/bin/env bash
# Where reports go, and what becomes of earlier ones. testbin/regions is the example program.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../harness/checks.inc"
# shellcheck source=ctests/harness/debian_papi.inc
. "$(dirname "$0")/../harness/debian_papi.inc"
unset OMPI_COMM_WORLD_RANK ALPS_APP_PE PMI_RANK PMIX_RANK SLURM_PROCID PAPI_OUTPUT_DIRECTORY \
    SLURM_JOB_ID SLURM_STEP_ID SLURM_STEPID PALS_RANKID FLUX_TASK_RANK PMIX_NAMESPACE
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

a_limit_on_file_size_keeps_the_totals_and_the_status() {
    enter_new_folder
    (ulimit -f 60 && PMI_RANK=0 regions 1000) 2>"$err"
    expect_error 'all totals, but no single entries: File too large'
    run tally report --json
    expect_json 'doc["regions"][-1]["calls"] == 1000 and not doc["partial"]'
    enter_new_folder
    (ulimit -f 1 && TMPDIR=$PWD regions 1000) 2>"$err"
    expect_error 'could not be written in .*: File too large'
    expect_equal files "$(count_files papi_hl_output)" 0
}

# expect_known RANK JOB VARIABLE...
expect_known() {
    enter_new_folder
    run env "${@:3}" regions 1
    run cat "papi_hl_output/rank_00000$1.json"
    expect_json "doc['tally']['job'] == '$2'" "doc['tally']['command'].endswith('regions 1')" \
        "doc['tally']['host'] == '$(uname -n)'"
}

the_innermost_launcher_gives_job_and_rank() {
    local slurm=(SLURM_JOB_ID=77 SLURM_STEP_ID=2 SLURM_PROCID=1)
    expect_known 1 slurm-77-step-2 "${slurm[@]}"
    expect_known 3 slurm-77-ompi-9 "${slurm[@]}" OMPI_COMM_WORLD_RANK=3 PMIX_NAMESPACE=9
    expect_known 4 slurm-77-flux-c692A "${slurm[@]}" FLUX_TASK_RANK=4 FLUX_JOB_ID=ƒA
    expect_known 5 pbs-8.head-pals-ab PBS_JOBID=8.head PALS_RANKID=5 PALS_APID=ab
    expect_known 1 my_run "${slurm[@]}" 'TALLY_JOB=my/run'
}

ranks_of() { grep -ho '"job": "[^"]*"' "$1"/* | uniq -c | xargs; }

jobs_that_take_turns_in_a_folder_stay_apart() {
    enter_new_folder
    for turn in 1:0 2:0 1:1 2:1 1:2; do
        run env SLURM_JOB_ID="${turn%:*}" SLURM_STEP_ID=0 SLURM_PROCID="${turn#*:}" regions 1
    done
    expect_equal "the later job" "$(ranks_of papi_hl_output)" '2 job: slurm-2-step-0'
    expect_equal "the earlier job" "$(ranks_of papi_hl_output-slurm-1-step-0)" '3 job: slurm-1-step-0'
    run tally report papi_hl_output*
    expect_line 'reports of 2 different runs'
}

# More steps than are listed singly.
papis_own_script_shows_the_right_totals() {
    local tools
    # The script sums the events of no other backend.
    need_perf_event
    tools=$(debian_papi_tools) || skip "Debian's papi-tools cannot be downloaded"
    expect_totals "$tools/papi_hl_output_writer"
}

our_script_shows_the_right_totals() {
    expect_totals "$(command -v papi_hl_output_writer.py)"
    cmp <(python3 -m json.tool papi_sum.json) <(python3 -m json.tool "$out") || fail "the file differs"
    run papi_hl_output_writer --source_file papi_hl_output/rank_000001.json --type detail
    expect_json "list(doc['ranks']) == ['1']" "'Real time in s' in doc['ranks']['1']['threads']['0']['regions']['0']"
    run_with_status 1 papi_hl_output_writer --source_dir missing
}

expect_totals() {
    enter_new_folder
    for rank in 0 1; do PMI_RANK=$rank regions 6000; done
    run python3 "$1" --source papi_hl_output --format json --type summary --notation raw
    expect python3 - "$out" <<'PYTHON'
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
    the_innermost_launcher_gives_job_and_rank jobs_that_take_turns_in_a_folder_stay_apart \
    a_limit_on_file_size_keeps_the_totals_and_the_status papis_own_script_shows_the_right_totals \
    our_script_shows_the_right_totals
