#!/usr/bin/env bash
# Tests of what tally report prints as text, CSV and JSON.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

expect_no_control_characters() {
    ! grep -qaP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$out" ||
        fail "the output has a control character"
}

text_shows_the_tree_and_the_spread() {
    start_with 'uneven_ranks()'
    run tally report
    expect_line '^4 ranks, 8 threads$'
    expect_line '^Region +Calls +Time +Self +Share +Imbalance +Slowest +PAPI_TOT_INS +PAPI_TOT_CYC +IPC$'
    expect_line '^main +8 +10.00 ms +7.00 ms +100.0% +0.0% '
    expect_line '^  solve +60 +3.00 ms +3.00 ms +30.0% +100.0% +rank 3, thread 0 +16000 +8000 +2.00$'
    expect_no_line 'across ranks'
    run tally report --all
    expect_line '^Region .* Thread time '
    expect_line '^  solve +4/4 +1.00 ms +3.00 ms +6.00 ms +100.0% +3$'
    expect_line '^  solve +4/4 +2000 +4000 +7000 +75.0% +3$'
    expect_line '^  save +1/4 +4.00 us'
}

many_events_wrap() {
    start_with 'report(0, [path("a", events={f"EVENT_NUMBER_{i}": 700 + i for i in range(30)})])'
    run tally report
    expect_no_line '.{121}'
    expect_equal "the values" "$(grep -oE '\b7[0-9]{2}\b' "$out")" "$(seq 700 729)"
}

quality_is_marked_everywhere() {
    start_with 'all_qualities()'
    run tally report
    expect_line '^a ! +2 +1.00 us .* rank 0 +1200\* +600~ +n/c +70\? +2.00~$'
    for legend in '\* +scaled' '~ +estimated' '\? +partial' 'n/c +not counted' '! +unclosed'; do
        expect_line "^$legend"
    done
    run tally report --csv
    expect_line '^id,parent,depth,path,name,threads,unclosed,metric,quality,total,min,mean,max,'
    expect_line '^0,-1,0,"a","a",1,1,"PAPI_TOT_INS",scaled,1200,400,600,800,0.3+,1,0,2,0.25$'
    expect_line '"LOST",not counted,,,,,,,,0,$'
    expect_line '"HALF",partial,70,70,70,70,'
    run tally report --json
    expect_report 'figures("a", "LOST", "quality total") == ["not counted", None]' \
        'figures("a", "IPC", "quality") == ["estimated"]' 'at["a"]["unclosed"] == 1'
}

hostile_names_stay_text() {
    start_with 'hostile_names()'
    run tally report
    expect_no_control_characters
    expect_line '^\\x1b\[2J\\x07\\x0d\\x0a\\x7f\\u009b\\u202e '
    expect_line '^é漢.*\.\.\..*é漢 +1 '
    expect_no_line '.{200}'
    run tally report --json
    expect_no_control_characters
    expect_report '[region["name"] for region in doc["regions"]] == HOSTILE_NAMES'
    run tally report --csv
    expect_no_control_characters
    python3 - "$out" <<'PYTHON' || fail "the CSV has a formula or a broken row"
import csv, sys
rows = list(csv.DictReader(open(sys.argv[1], newline="")))
assert len(rows) == 9 * 5 and rows[4]["metric"] == "'+\\x1b<b>" and rows[4]["total"] == "5"
assert [row["name"] for row in rows[5:25:5]] == ["'=1+1", "' @x", "a;'-2", 'q"u,o']
PYTHON
}

a_screen_has_the_longest_regions() {
    start_with 'report(0, [path("main", ns=10**9, events={"task-clock": 571770000})] +
    [path(f"part {i}", 0, ns=1000 * i, events={"task-clock": 1}) for i in range(300)])'
    run tally report
    expect_between lines "$(wc -l <"$out")" 15 24
    expect_line '^main .* 571.77 ms'
    expect_line '^  part 286 '
    expect_line '15 longest of 301 regions'
    run tally report --top 2
    expect_equal regions "$(grep -oE '^ *(main|part [0-9]+)' "$out" | xargs)" 'main part 299'
    run tally report --all
    expect_equal regions "$(count_lines '^  part')" 300
}

run_checks a_screen_has_the_longest_regions text_shows_the_tree_and_the_spread many_events_wrap quality_is_marked_everywhere \
    hostile_names_stay_text
