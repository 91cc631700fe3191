#!/usr/bin/env bash
# Tests of the completion for tally, by typing into an interactive bash.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"

framework=/usr/share/bash-completion/bash_completion

# expect_typing KEYS LINE...: each pair is what is typed, and the line that results.
expect_typing() {
    [[ -f $framework ]] || skip "bash-completion is not installed"
    : >expected
    {
        echo ". $framework"
        cat <<'END'
bind -x '"\C-t": printf "%s\n" "$READLINE_LINE" >&3; READLINE_LINE='
END
        while [[ $# -gt 0 ]]; do
            printf '%s\024' "$1"
            printf '%s\n' "$2" >>expected
            shift 2
        done
    } >keys
    env -i PATH="$prefix/bin:$scratch/bin:$PATH" HOME="$scratch" XDG_DATA_DIRS="$prefix/share" \
        TERM=dumb INPUTRC=/dev/null TALLY_BACKEND=timer setsid -w bash --norc -i <keys 3>lines >screen 2>&1
    expect diff expected lines
}

commands() {
    stage_build
    expect_typing "tally st$tab" 'tally stat ' "tally re${tab}c$tab" 'tally record ' \
        "tally --v$tab" 'tally --version ' "tally nonsense --$tab" 'tally nonsense --'
}

options_of_each_command() {
    expect_typing "tally stat --per-t$tab" 'tally stat --per-thread ' \
        "tally record -F 10 --callg$tab" 'tally record -F 10 --callgraph ' \
        "tally doctor --v$tab" 'tally doctor --validate ' "tally list --v$tab" 'tally list --v'
}

events_with_colons_and_commas() {
    expect_typing "tally stat -e PAPI_TOT_C$tab" 'tally stat -e PAPI_TOT_CYC ' \
        "tally stat -e papi_tot_c$tab" 'tally stat -e PAPI_TOT_CYC ' \
        "tally stat -e perf::PAGE$tab" 'tally stat -e perf::PAGE-FAULTS ' \
        "tally stat -e page-f$tab" 'tally stat -e page-faults ' \
        "tally stat -e perf::page$tab" 'tally stat -e perf::PAGE-FAULTS ' \
        "tally stat -e cycles,perf::PAGE$tab" 'tally stat -e cycles,perf::PAGE-FAULTS ' \
        "tally stat -e perf::CS,PAPI_TOT_C$tab" 'tally stat -e perf::CS,PAPI_TOT_CYC ' \
        "tally stat -e 'perf::PAGE$tab" "tally stat -e 'perf::PAGE-FAULTS' " \
        "tally stat --events=cs:u,perf::PAGE$tab" 'tally stat --events=cs:u,perf::PAGE-FAULTS ' \
        "tally record --event perf::PAGE$tab" 'tally record --event perf::PAGE-FAULTS ' \
        "tally stat -e cs,nonsense$tab" 'tally stat -e cs,nonsense'
}

metrics_and_other_arguments() {
    touch result.csv
    expect_typing "tally stat -m IPC,ROO$tab" 'tally stat -m IPC,ROOFLINE ' \
        "tally record -m TOP$tab" 'tally record -m TOP' \
        "tally stat -o resu$tab" 'tally stat -o result.csv ' \
        "tally report --by sy$tab" 'tally report --by symbol ' \
        "tally report --by=ca$tab" 'tally report --by=calls ' \
        "tally report --flat resu$tab" 'tally report --flat result.csv ' \
        "tally list me$tab" 'tally list metrics ' "tally list metrics BR$tab" 'tally list metrics BRANCH '
}

the_command_and_its_own_arguments() {
    mkdir bin && install -m 755 /dev/null bin/my-solver
    expect_typing "tally stat my-sol$tab" 'tally stat my-solver ' \
        "tally stat -u -e perf::CS,cs:u my-sol$tab" 'tally stat -u -e perf::CS,cs:u my-solver ' \
        "tally stat --events=perf::CS my-sol$tab" 'tally stat --events=perf::CS my-solver ' \
        "tally record -g -- my-sol$tab" 'tally record -g -- my-solver ' \
        "tally stat -e a:b my-solver -e resu$tab" 'tally stat -e a:b my-solver -e result.csv ' \
        "tally stat -e a:b -- tally doctor --v$tab" 'tally stat -e a:b -- tally doctor --validate '
}

run_checks commands options_of_each_command events_with_colons_and_commas \
    metrics_and_other_arguments the_command_and_its_own_arguments
