#!/bin/sh
# Metrics and ratios of the user's own, in tally stat and in regions.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

figure() { awk -F , -v name="$1" '$0 ~ name { for (i = 1; i <= NF; i++) if ($i ~ /^[0-9.]+$/) { print $i + 0; exit } }' "$out"; }
stat_csv() { run tally stat --csv -o - "$@" -- true; }

write_metric() {
    cd "$scratch" || exit
    printf '%s\n' 'metric MINE' 'title Mine' 'let all = faults' 'events faults, minor-faults' \
        'figure Sixth | | all / (6 * all)' 'figure Least | | min(3 * all, all, 2 * all) / all' \
        'figure Most | | max(all / 4, 0) / all' \
        'figure Chosen | | 7 if all >= {minor-faults} else 1 / 0' 'figure Other | | all < 0 ? 1 : 9' >my.txt
}

expect_figures() {
    expect_equal figures "$(figure Sixth | cut -c 1-5) $(figure Least) $(figure Most) $(figure Chosen) $(figure Other)" \
        '0.166 1 0.25 7 9'
}

a_file_is_a_metric_in_stat() {
    write_metric
    for list in '-m ./my.txt' '-e my.txt,cs' "-m os,$scratch/my.txt"; do
        # shellcheck disable=SC2086
        stat_csv $list
        expect_figures
    done
}

a_file_as_people_type_it_reads_like_a_clean_one() {
    write_metric
    { printf '\357\273\277My metrics\r\n\r\n' &&
        sed -e 's/^metric/ METRIC:/; s/^figure /\tFigure  /; s/^events .*/Events Faults  minor-faults # ours/' \
            -e 's/min(/MIN (/; s/$/ \r\n/' my.txt; } >'my typed.txt'
    stat_csv -m './my typed.txt'
    expect_figures
    grep -E '^(let|figure)' my.txt >bare.txt
    stat_csv -m ./bare.txt
    expect_figures
}

a_sites_metric_has_a_name_and_wins() {
    write_metric
    mkdir -p site/metrics
    { cat my.txt && sed 's/MINE/os/' my.txt; } >site/metrics/ours.txt
    export TALLY_DATA_PATH="/nowhere:$scratch/site"
    for name in mine OS; do
        stat_csv -m $name
        expect_figures
    done
    run tally list metrics
    expect_equal listed "$(grep -ciE '^  (mine|os) ' "$out")" 2
}

# is_refused LINE MESSAGE
is_refused() {
    printf 'metric BAD\n\nevents faults\n%s\n' "$1" >bad.txt
    run_with_status 2 tally stat -m ./bad.txt -- true
    expect_error "bad.txt:4: $2"
}

a_mistake_is_named_with_its_file_and_line() {
    cd "$scratch" || exit
    is_refused 'figure A | | faults +' 'the formula ends'
    is_refused 'figure A | | cs / faults' 'cs is not in the line of events'
    is_refused 'figure A | | min(faults)' 'the formula has .* where a comma'
    is_refused 'figure A faults' 'a figure is NAME'
    is_refused 'figur A | | faults' 'a line begins with'
    is_refused 'cpu intle' '"intle" is not intel'
    printf 'let a = a + 1\nfigure A | | a\n' >bad.txt
    run_with_status 2 tally stat -m ./bad.txt -- true
    expect_error 'bad.txt:2: a is defined by itself'
    run_with_status 2 tally stat -m ./none.txt -- true
    expect_error 'none.txt: No such file'
}

regions_take_a_file_and_go_on_after_a_bad_one() {
    write_metric
    echo 'figure A | | +' >bad.txt
    run env PAPI_EVENTS='./bad.txt, ./my.txt' regions
    expect_error 'bad.txt:1: '
    run tally report
    expect_line 'Sixth'
    expect_line ' 0\.17 '
}

a_user_defined_ratio_is_a_real_number() {
    cd "$scratch" || exit
    printf '%s\n' 'EVENT,SIXTH,DERIVED_INFIX,N0/(6*N0),faults' 'EVENT,TINY,DERIVED_INFIX,min(N0,2*N0)/(4000*N0),faults' >my.events
    export PAPI_USER_EVENTS_FILE=my.events
    run tally stat -o - -e sixth,TINY -- true
    expect_line ' 0\.167 .*sixth'
    expect_line ' 0\.00025 .*TINY'
    run env PAPI_EVENTS=SIXTH regions
    run tally report
    expect_line 'SIXTH'
    expect_line ' 0\.17'
}

ordinary_formulas_work_and_names_may_repeat() {
    cd "$scratch" || exit
    printf '%s\n' 'Metric definitions for my solver' 'metric A' 'figure Same | | page-faults / (4 * page-faults)' \
        'metric B' 'figure Same | | max(-faults, -1) * -3' >two.txt
    stat_csv -m ./two.txt
    expect_equal figures "$(figure Same | head -n 1) $(figure 'Same of B')" '0.25 3'
}

run_checks ordinary_formulas_work_and_names_may_repeat a_file_is_a_metric_in_stat a_file_as_people_type_it_reads_like_a_clean_one \
    a_sites_metric_has_a_name_and_wins a_mistake_is_named_with_its_file_and_line \
    regions_take_a_file_and_go_on_after_a_bad_one a_user_defined_ratio_is_a_real_number
