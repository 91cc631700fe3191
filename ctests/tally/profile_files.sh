#!/usr/bin/env bash
# Tests of tally report on recordings that are written here, so that every answer is known.
# shellcheck source=ctests/tally/profile.inc
. "$(dirname "$0")/profile.inc"

samples_weigh_their_periods() {
    recording 'write(START + [sample([A])] * 3 + [sample([B], 900)])'
    expect_profile '' 'by("symbol", "percent") == {"[b]": 75, "[a]": 25}' 'doc["samples"] == 4'
    run tally report --top 1
    expect_line '^ 75.00%  75.00% +1  b +\[b\]$'
    expect_line '^\.\.\. and 1 more$'
    expect_line 'lengthened from 100 to as much as 900 in 1 sample;'
}

recursion_counts_once() {
    recording 'write(STACKS)'
    expect_profile '--by calls' \
        'by("symbol", "total_weight") == {"[a]": 1000, "[b]": 800, "[c]": 300, "[kernel]": 100}' \
        '[(c["symbol"], c["weight"]) for c in by("symbol", "callers")["[b]"]] == [("[a]", 800), ("[c]", 200)]'
    run tally report --by calls --csv
    expect_line '^\[b\],/absent/b,\[c\],/absent/c,200,20.0000$'
    run tally report --folded
    expect_equal "the stacks" "$(sort "$out" | paste -sd '|')" \
        'app;[a] 100|app;[a];[b] 600|app;[a];[b];[c];[b];[c] 200|app;[a];[c];[kernel] 100'
}

time_decides_not_the_order_in_the_file() {
    recording 'write(START + [sample([A], 1, 60), sample([A], 2, 40), ROUND, ROUND,
        sample([A], 4, 60, pid=2), sample([A], 8, 80, pid=2), sample([A], 16, 95, pid=2),
        sample([A], 32, 60, tid=3), mmap(A, "/absent/new", 90, 2), comm("new", 70, 2, is_exec=True),
        mmap(A, "/absent/later", 50), fork(2, 2, 30), fork(1, 3, 30), comm("worker", 35, tid=3)])'
    expect_profile '--by image' \
        'by("image") == {"/absent/later": 33, "/absent/a": 6, "[unknown]": 8, "/absent/new": 16}'
    run tally report --by thread --csv
    expect_equal "the threads" "$(cut -d, -f1-3,5 "$out" | paste -sd '|')" \
        'pid,tid,thread,weight|1,3,worker,32|2,2,new,24|2,2,app,4|1,1,app,3'
}

loss_and_throttling_are_stated() {
    recording 'ms = 10**6
write(STACKS + [lost(5), lost(7), unthrottle(3 * ms), throttle(ms), throttle(2 * ms, 2),
    unthrottle(5 * ms, 2), throttle(10 * ms), unthrottle(900 * ms), throttle(950 * ms)])'
    expect_profile '' 'doc["lost_records"] == 12' 'doc["throttled_ns"] == (2 + 3 + 10) * 10**6' \
        '(doc["throttles"], doc["unreleased_throttles"]) == (4, 1)'
    run tally report --folded
    expect_error 'Lost 12 records'
    expect_error 'throttled the event 4 times, for 15.000 ms'
}

each_event_names_its_source() {
    recording 'write(START + [sample([A], id, id=id) for id in (1, 2, 3)],
        [event(), event(1, 1), event(1, 1, mark=0x54414c4c)], ["cycles:u", "clock", "timer"])'
    expect_profile '-e cycles' '(doc["source"], doc["weight"]) == ("counter", 1)' \
        '"1 sample of timer" in doc["notes"][-1]'
    expect_profile '-e clock' '(doc["source"], doc["weight"]) == ("clock", 2)'
    expect_profile '-e timer' '(doc["source"], doc["weight"]) == ("timer", 3)'
    run_with_status 1 tally report -e absent
    expect_error "no event 'absent'"
}

a_cut_file_is_read_up_to_the_cut() {
    recording 'write(STACKS, cut=5); write(STACKS + [bytes(64)], size=0, path="unfinished")
write(STACKS, names=["name"], cut=5, path="nameless"); write(STACKS, path="whole")'
    expect_profile '' 'doc["cut_short"] and doc["samples"] == 3' '"cut short" in doc["notes"][0]'
    expect_profile unfinished 'doc["cut_short"] and doc["samples"] == 4'
    expect_profile nameless 'doc["cut_short"] and (doc["samples"], doc["event"]) == (4, "cycles")'
    expect_profile whole 'not doc["cut_short"]'
}

# expect_refusal PYTHON CAUSE
expect_refusal() {
    recording "$1"
    run_with_status 1 timeout 60 tally report perf.data
    expect_error "^tally report: cannot read perf.data: .*$2"
    expect_no_line .
}

refusals_give_the_cause() {
    expect_refusal 'write(STACKS, features=1 << 27)' compressed
    expect_refusal 'write(STACKS + [record(71, b"")])' 'AUX data'
    expect_refusal 'write([], [event(fields=FIELDS | STACK_USER)])' 'DWARF stacks'
    expect_refusal 'write(STACKS); overwrite(0, MAGIC[::-1])' 'other byte order'
    expect_refusal 'write(STACKS); overwrite(8, pack("Q", 16))' 'pipe mode'
    expect_refusal 'write(STACKS); overwrite(0, b"nonsense")' 'not a perf.data file'
    expect_refusal 'write([bytes(8)])' 'record at byte 256 has a size of 0'
    expect_refusal 'write([sample([A])]); overwrite(304, pack("Q", 2**61))' 'too short'
    expect_refusal 'write([sample([A], 2**63)])' 'too long a period'
    mkdir folder && mv perf.data folder/data
    run_with_status 1 tally report folder
    expect_error 'record without --threads'
}

names_stay_text_and_the_input_stays_whole() {
    recording 'write([comm(HOSTILE), mmap(A, "=" + HOSTILE), sample([A])], names=[HOSTILE])'
    for options in --by=symbol --by=thread --by=image --by=line --folded; do
        run tally report $options
        expect_no_line $'\e|^<!--'
        expect_line 'x1b\[2J'
    done
    run_with_status 2 tally report -o perf.data
    expect_error 'would overwrite a recording'
}

the_flame_graph_zooms_and_searches() {
    recording 'write(STACKS + [lost(3), comm(HOSTILE, pid=2), sample([A], 1000, pid=2)])'
    run tally report -o page.html
    cat >>page.html <<'HTML'
<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const frame = (name) => all(".frame").find((found) => found.textContent === name);
const percent = (name) => Math.round((100 * frame(name).offsetWidth) / frame("all").offsetWidth);
function expect(actual, wanted) {
  if (actual !== wanted) throw new Error(`got ${actual}, not ${wanted}`);
}
try {
  expect(all(".frame").length, 11);
  expect(all(".frame")[1].textContent.slice(0, 20), "<\/script><img src=x>");
  expect(all("img, [src], [href]").length + performance.getEntriesByType("resource").length, 0);
  expect(all("#notes li")[0].textContent.slice(0, 14), "Lost 3 records");
  expect(percent("[b]"), 40);
  all("#search")[0].value = "[C]";
  all("#search")[0].dispatchEvent(new Event("input"));
  expect(all(".match").length, 3);
  expect(all("#matched")[0].textContent, "Matched: 15.00%");
  frame("[b]").click();
  expect(`${percent("[b]")} ${percent("[c]")} ${frame("[kernel]")}`, "100 25 undefined");
  all("#reset")[0].click();
  expect(percent("[b]"), 40);
  document.body.dataset.verdict = "passed";
} catch (error) {
  document.body.dataset.verdict = error.message;
}
</script>
HTML
    run_in_chromium "file://$PWD/page.html"
    expect_equal "the verdict" "$(grep -oP '<body data-verdict="\K[^"]*' "$out")" passed
}

run_checks samples_weigh_their_periods recursion_counts_once time_decides_not_the_order_in_the_file \
    loss_and_throttling_are_stated each_event_names_its_source a_cut_file_is_read_up_to_the_cut \
    refusals_give_the_cause names_stay_text_and_the_input_stays_whole \
    the_flame_graph_zooms_and_searches
