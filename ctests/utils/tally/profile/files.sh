#!/usr/bin/env bash
# Tests of tally report on recordings that are written here, so that every answer is known.
# shellcheck source=ctests/utils/tally/profile/profile.inc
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

kinds_of_core_are_summed() {
    recording 'write(START + [sample([A], 300, id=1), sample([A], 100, id=2), sample([A], 800, id=3)],
        [event(), event(), event(0, 1)], ["cpu_core/cycles/u", "cpu_atom/cycles/u", "instructions"])'
    expect_profile '' '(doc["event"], doc["weight"]) == ("cycles:u", 400)' \
        'by("symbol", "IPC") == {"[a]": 2}' 'by("symbol", "instructions weight") == {"[a]": 800}'
    expect_profile '-e cpu_atom/cycles/u' 'doc["weight"] == 100'
}

filters_choose_the_samples() {
    recording 'boot = 500 * 10**9
write(START + [fork(1, 2, 1), comm("worker", 2, tid=2), sample([A], 1, boot), sample([A], 2, boot + 10**9, tid=2),
    sample([A], 4, boot + 3 * 10**9)])'
    for filter in '--tid 2' '--comms other,worker' '--time .5,2' '--time 500.5,502'; do
        expect_profile "$filter" 'doc["weight"] == 2' '"left out 2 samples" in str(doc["notes"])'
    done
    expect_profile '--time 2, --pid 1' 'doc["weight"] == 4'
    run_with_status 1 tally report --cpu 0
    expect_error 'do not name their CPU'
    run_with_status 2 tally report --time 3,2
    run_with_status 2 tally report -d libc.so.6
    expect_error "'d'"
}

names_that_were_cut_are_valid_text() {
    recording 'write([record(3, pack("II", 1, 1) + b"caf\xc3\0\0\0\0"), sample([A])])'
    for format in --csv --json; do
        run tally report --by thread $format
        expect iconv -f UTF-8 -t UTF-8 "$out"
    done
}

# It was made by release 0.2.0, of a program that is not here.
a_released_recording_reads_as_it_did() {
    [[ ${UNDER_QEMU_USER:-} != s390x ]] || skip "it has the other byte order"
    recording ''
    for view in symbol image thread calls; do
        tally report --csv --by $view "$here/released.data" 2>/dev/null
    done >now.csv
    expect diff now.csv "$here/released.csv"
}

# expect_refusal PYTHON CAUSE
expect_refusal() {
    recording "$1"
    run_with_status 1 timeout 60 tally report perf.data
    expect_error "^tally report: cannot read perf.data: .*$2"
    expect_no_line .
}

refusals_give_the_cause() {
    expect_refusal 'write(STACKS + [record(81, b"nonsense")])' compressed
    expect_refusal 'write(STACKS + [record(71, b"")])' 'AUX data'
    expect_refusal 'write(STACKS); overwrite(0, MAGIC[::-1])' 'other byte order'
    expect_refusal 'write([]); overwrite(8, pack("Q", 16) + bytes(88))' 'names no event'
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
    the_flame_graph_zooms_and_searches kinds_of_core_are_summed filters_choose_the_samples \
    names_that_were_cut_are_valid_text a_released_recording_reads_as_it_did
