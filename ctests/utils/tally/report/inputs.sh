#!/usr/bin/env bash
# Tests of the tally command line, and of the files that tally report takes and refuses.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

commands_are_listed_and_checked() {
    run tally --help
    expect_line '^  report +merge'
    run tally --version
    expect_line '^tally .*7\.2'
    expect_line '^Release [0-9]+\.[0-9]+'
    run tally report --help
    expect_line '^Usage: tally report '
    run_with_status 2 tally repot
    expect_error "unknown command 'repot'"
    run_with_status 2 tally
    run_with_status 2 tally report --csv --json
    expect_error 'only one of'
}

no_input_is_explained() {
    start_with ''
    run_with_status 1 tally report
    expect_error 'there is no papi_hl_output here'
    run_with_status 1 tally report . absent
    expect_error 'skipped \.: the folder holds no files'
    expect_error 'skipped absent: No such file'
    expect_no_line .
}

bad_files_are_named_and_skipped() {
    start_with 'uneven_ranks()
report(5, [path("new", E=(1, "guessed"))], version=3)
report(6, [path("main"), path("loop", parent=1)])
report(7, [path("main"), path("word", ns="12x")])
report(8, [path("main", calls=-1)])'
    cd papi_hl_output || exit
    head -c -20 rank_000000.json >rank_000004.json
    echo '{"name": "other"}' >other.json
    printf 'notes\033[2J' >$'notes\033.txt'
    sed 's/"delta"/"ratio"/' rank_000000.json >rank_000009.json
    touch empty .hidden
    truncate -s 2G huge
    mkfifo pipe
    run_with_status 1 tally report --json .
    expect_error 'rank_000004.json: it is cut short'
    expect_error 'rank_000005.json: it has format version 3.*newer tally'
    expect_error "rank_000006.json: a region's parent"
    expect_error "rank_000007.json: 'real_time_nsec' is not a"
    expect_error "rank_000008.json: 'calls' is not a count"
    expect_error "rank_000009.json: the event type 'ratio' is unknown"
    expect_error 'other.json: it is not a region report'
    expect_error 'notes\\x1b.txt: it is not JSON'
    expect_error 'empty: it is empty'
    expect_error 'huge: it is larger than 1 GiB'
    expect_error 'pipe: it is not a regular file'
    expect_equal "the number of messages" "$(wc -l <"$err")" 11
    expect_report '[doc["ranks"], len(doc["skipped"]), at["main"]["calls"]] == [4, 11, 8]' \
        'len(at) == 3 and len(doc["rank_groups"]) == 4'
}

files_saved_again_read_the_same() {
    start_with 'uneven_ranks()'
    cp "$here/../papi_report.json" papi_hl_output/rank_000004.json
    tally report --json >original
    sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' papi_hl_output/*
    run tally report --json
    expect cmp "$out" original
    sed -i -E 's/^ +//; s/: ?"(-?[0-9]+)"/:\1/g' papi_hl_output/*
    run tally report --json
    expect cmp "$out" original
}

single_entries_are_skipped_in_any_layout() {
    start_with 'report(0, [path("a", E=7)])
doc = json.load(open("papi_hl_output/rank_000000.json"))
doc["threads"] = {"0": {"regions": {"0": {"name": "}}\\\"{\\", "E": "1"}}}}
json.dump(doc, open("papi_hl_output/rank_000000.json", "w"), separators=",:")
json.dump(doc, open("papi_hl_output/rank_000001.json", "w"), sort_keys=True, indent="\t")'
    run tally report --json . papi_hl_output
    expect_report 'figures("a", "E", "total ranks") == [14, 2]'
    echo '{}' >>papi_hl_output/rank_000001.json
    run_with_status 1 tally report
    expect_error 'rank_000001.json: it is not JSON'
}

nesting_has_a_limit() {
    start_with 'deep(4096)'
    run tally report --json
    expect_report '[doc["regions"][-1][key] for key in ("depth", "parent")] == [4095, 4094]' \
        'max(map(len, at)) < 520'
    run tally report --all
    expect_line '^ {20}\[4096\] level +1 +1 ns '
    start_with 'deep(4097)'
    run_with_status 1 tally report
    expect_error 'nest deeper than 4096'
}

output_goes_to_a_file() {
    start_with 'uneven_ranks()'
    run tally report -o merged.json
    expect_no_line .
    tally report --json | cmp - merged.json || fail "the suffix did not choose JSON"
    run tally report -o merged.json
    run_with_status 2 tally report -o papi_hl_output/rank_000000.json
    expect_error 'would overwrite a region report'
    run_with_status 1 tally report -o absent/file
    expect_error 'cannot write absent/file: No such file'
    run_with_status 1 tally report -o /dev/full
    expect_error 'cannot write'
}

progress_shows_only_on_a_terminal() {
    start_with 'uneven_ranks()'
    run tally report
    expect_equal stderr "$(cat "$err")" ''
    run python3 -c 'import pty; pty.spawn(["tally", "report"])' </dev/null
    expect_line 'Reading 4 files: 75%'
}

an_option_that_does_not_apply_says_so() {
    start_with 'uneven_ranks()'
    for options in '--by symbol' '-e cycles' --folded '--debug-dir .' '--top 3 --csv' '--all --json' \
        '--by rank --html' '--trace --csv' '--trace --by rank' '--top 3 --all' '--roofs x --csv'; do
        # shellcheck disable=SC2086 # several words
        run_with_status 2 tally report $options
        expect_error "${options%% *}|--event"
    done
    run_with_status 1 tally report --trace
    expect_error 'do not say when'
}

short_memory_is_named() {
    need_no_sanitizer "a sanitizer needs more address space than the limit"
    skip_under_qemu_user "the limit would be the emulator's"
    start_with 'report(0, [path(f"step {i}", E=i) for i in range(60000)])'
    # shellcheck disable=SC2016 # for the inner shell
    run_with_status 1 sh -c 'ulimit -v 40000 && exec "$0" report' "$(command -v tally)"
    expect_error 'memory'
}

run_checks an_option_that_does_not_apply_says_so short_memory_is_named commands_are_listed_and_checked no_input_is_explained bad_files_are_named_and_skipped \
    files_saved_again_read_the_same nesting_has_a_limit output_goes_to_a_file \
    progress_shows_only_on_a_terminal single_entries_are_skipped_in_any_layout
