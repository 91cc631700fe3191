#!/usr/bin/env bash
# Tests of tally report --html, in a real browser.
# shellcheck source=ctests/utils/tally/reports.inc
. "$(dirname "$0")/../reports.inc"

# in_browser [FRAGMENT] <SCRIPT: runs the script after the page's own, and checks its expectations.
in_browser() {
    run tally report -o page.html
    cat >>page.html <<HTML
<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent).join("|");
const row = (index) => texts(\`#tree [data-region="\${index}"] > :is(td:not(.bar))\`);
const click = (selector) => all(selector)[0].click();
function expect(actual, wanted) {
  if (actual !== wanted) throw new Error(\`got \${actual}, not \${wanted}\`);
}
try {
$(cat)
  document.body.dataset.verdict = "passed";
} catch (error) {
  document.body.dataset.verdict = error.message;
}
</script>
HTML
    run_in_chromium "file://$PWD/page.html${1:-}"
    expect_equal "the verdict" "$(grep -oP '<body data-verdict="\K[^"]*' "$out")" passed
}

the_tree_folds_and_switches_metric() {
    start_with 'uneven_ranks()'
    in_browser <<'JS'
expect(texts("#tree .name"), "main|solve|save");
expect(row(1), "3.00 ms|100.0%|1.00 ms|6.00 ms|3|12.00 ms|4/4|60");
expect(all("#tree .mean")[1].style.width, "30%");
expect(texts('#heat [data-region="1"] .cells > *'), "1.00 ms|2.00 ms|3.00 ms|6.00 ms");
const colours = all('#heat [data-region="1"] .cells > *').map((cell) => getComputedStyle(cell).backgroundColor);
expect(new Set(colours).size, 4);
expect(all('#heat [data-region="2"] .absent').length, 3);
click("#tree button.fold");
expect(texts(".name"), "main|main|main");
click("#unfold-all");
const menu = all("#metric")[0];
menu.value = "IPC";
menu.dispatchEvent(new Event("change"));
expect(row(1), "2.00|75.0%|1.00|3.50|3|2.00|4/4|60");
expect(location.hash, "#metric=IPC");
expect(all("[src], [href]").length + performance.getEntriesByType("resource").length, 0);
JS
}

the_address_chooses_a_marked_metric() {
    start_with 'all_qualities()'
    in_browser '#metric=PAPI_TOT_INS' <<'JS'
expect(row(0), "600*|33.3%|400*|800*|0|1,200*|2/2|2");
expect(texts("#heat tbody .cells > *"), "800*|400*");
expect(texts("#tree .label .mark"), "!");
expect(/\* scaled.*! unclosed/.test(texts("#marks")), true);
JS
}

hostile_names_stay_text() {
    start_with 'hostile_names()'
    in_browser <<'JS'
expect(all("#tree .name").length, 9);
expect(texts('#tree [data-region="6"] .name').slice(0, 19), "<\/script><img src=x");
expect(all("img, b").length, 0);
expect(document.documentElement.scrollWidth <= innerWidth, true);
JS
}

large_reports_come_in_parts() {
    start_with 'deep(4096)
for rank in range(1, 128): report(rank, [path("level")])'
    in_browser <<'JS'
expect(all("#tree tbody tr").length, 500);
click("#more");
expect(all("#tree tbody tr").length, 1000);
click("#fold-all");
expect(all("#heat tbody .cells > *").length, 64);
expect(all("#heat tbody .cells > *")[0].title.split(" (")[0], "ranks 0\u20131: 4.10 \u00b5s");
JS
}

threads_and_time_are_shown() {
    start_with 'slow_thread()'
    in_browser <<'JS'
expect(/^\.\/solver <in> on node0 and 1 other host/.test(texts("#run")), true);
expect(texts('#overview [data-region="1"] td'), "640|505.00 ms|505.00 ms|40.7%|rank 2, thread 3|68,200");
expect(/rank 2, thread 3 is the slowest.*entry 20/.test(texts("#findings")), true);
expect(all("#region")[0].selectedOptions[0].text, "step/sweep");
expect(texts("#threads tbody tr:last-child .cells > *"), "400.00 ms|400.00 ms|820.00 ms|400.00 ms");
const told = all("#time-axis .bin").map((bin) => bin.textContent);
expect(/slowest 10.00 ms/.test(told[0]) && /slowest 30.00 ms \(rank 2, thread 3\)/.test(told[100]), true);
JS
}

run_checks threads_and_time_are_shown the_tree_folds_and_switches_metric the_address_chooses_a_marked_metric \
    hostile_names_stay_text large_reports_come_in_parts
