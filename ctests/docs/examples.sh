#!/usr/bin/env bash
# Holds every code block of the manual to the product. The line above a block may say how:
#
#   <!-- from FILE -->      its lines stand in that file, in this order
#   <!-- save as FILE -->   later blocks use it
#   <!-- run by FILE -->    its commands are those of the tests themselves
#
# Any other block is output (text), or commands (sh, console) that must succeed. A console block's
# output must have the same first words. ctests/packaging/packages.sh follows docs/install.md.
# shellcheck disable=SC2317 # run_checks and the blocks call the functions
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/../packaging/installed.inc"

export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
# Installing with another prefix would link the programs anew, under the other tests that run them.
configured=${prefix#"$stage"} prefix=$scratch/tally
export HOME=$scratch PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
export TMPDIR=$scratch CC=${compiler[*]}
unset "${!PAPI_@}"

# Its status tells of the machine.
tally() { command tally "$@" || [[ $1 == doctor && $? == 1 ]]; }
pgrep() { sleep 3 >/dev/null 2>&1 & echo $!; }

# Shared memory and loopback only.
mpirun() {
    command mpirun --host localhost:4 --oversubscribe --bind-to none --allow-run-as-root \
        --mca plm isolated --mca oob_tcp_if_include lo --mca if_base_do_not_resolve 1 "$@"
}

# What the manual's reader has at hand.
furnish() {
    local script
    mkdir build scripts
    ln -s "$source/examples" "$build/testbin/split" .
    ln -s "$build/testbin/regions" solver
    ln -s "$build" build/host
    for script in configure scripts/demo; do
        printf '#!/bin/sh\nexec "%s" "$@"\n' "$source/$script" >$script
        chmod +x $script
    done
    printf '#include <perfmon/pfmlib.h>\nint main(void) { return pfm_initialize(); }\n' >self.c
    mkdir -p linux-6.18/x86/clearwaterforest
    echo GenuineIntel-6-DD,v1,clearwaterforest,core >linux-6.18/x86/mapfile.csv
    echo '[{"EventName": "INST_RETIRED.ANY_P", "EventCode": "0xc0"}]' >linux-6.18/x86/clearwaterforest/pipeline.json
}

need_for() {
    local tool
    for tool in gfortran mpirun aarch64-linux-gnu-gcc; do
        [[ $1 != *"$tool "* ]] || type -P $tool >/dev/null || skip "$tool is not installed"
    done
    [[ $1 != *gfortran* || -e $prefix/include/papi.mod ]] || skip "this build has no Fortran module"
    [[ $1 != *SYSROOT* ]] || SYSROOT=$("$source/ctests/harness/pmu-vm" sysroot) || skip "there is no sysroot"
    export SYSROOT
    [[ ! $1 =~ tally\ (stat|record)\ -a ]] || command tally stat -a true ||
        skip "this user may not count whole CPUs"
    [[ $1 != *scripts/demo* || $build == */host ]] || skip "scripts/demo needs a build by scripts/build"
}

run_commands() {
    need_for "$1" >&2
    # Under "expect", the shell would go on after a command of the block has failed.
    count_assertion
    (BUILD_ROOT=${build%/*} && export BUILD_ROOT && eval "$1")
}

expect_excerpt() {
    count_assertion
    awk '{ $1 = $1 } NR == FNR { if (NF && $0 != "...") wanted[++count] = $0; next }
        $0 == wanted[found + 1] { found++ }
        END { if (found < count) { print FILENAME " lacks: " wanted[found + 1]; exit 1 } }' \
        <(echo "$1") "$2"
}

first_words() { awk 'NF && $1 !~ /^[0-9.%]+$/ { print $1 }'; }

# check_block LANGUAGE MARK TEXT
check_block() {
    case $2:$1 in
    '<!-- from '*) expect_excerpt "$3" "$source/$(cut -d' ' -f3 <<<"$2")" ;;
    '<!-- save as '*) echo "$3" >"$(cut -d' ' -f4 <<<"$2")" ;;
    '<!-- run by '*) expect test -x "$source/$(cut -d' ' -f4 <<<"$2")" ;;
    *:text) ;;
    *:sh) run_commands "$(grep -v '^scripts/test' <<<"$3")" ;;
    *:console)
        run_commands "$(sed -n 's/^\$ //p' <<<"$3")" >output
        expect diff <(grep -v '^\$ ' <<<"$3" | first_words) <(first_words <output)
        ;;
    *) fail "nothing checks the block that begins: ${3%%$'\n'*}" ;;
    esac
}

# check_page FILE
check_page() {
    local lines i language text
    mapfile -t lines <"$1"
    cd "$(mktemp -d)" && furnish
    for ((i = 1; i < ${#lines[@]}; i++)); do
        [[ ${lines[i]} == '```'* ]] || continue
        local mark=${lines[i - 1]}
        language=${lines[i]#'```'} text=
        while [[ ${lines[++i]} != '```' ]]; do text+=${lines[i]}$'\n'; done
        check_block "$language" "$mark" "${text%$'\n'}"
    done
}

# Anchors are a heading's words, in small letters and joined by hyphens.
links_lead_somewhere() {
    local page link file
    for page in "$source/README.md" "$source"/docs/*.md; do
        while read -r link; do
            file=${page%/*}/${link%%#*}
            [[ $link != '#'* ]] || file=$page
            expect test -e "$file"
            [[ $link != *'#'* ]] || sed -n '/^#/{s/^#* //; s/[^[:alnum:] _-]//g; y/ /-/; p}' "$file" |
                grep -ix "${link#*#}" || fail "$page: there is no $link"
        done < <(grep -o '](\([^)]*\))' "$page" | sed 's/^](//; s/)$//' | grep -v '://')
    done
}

the_readme_lists_every_page() {
    local page
    for page in "$source"/docs/*.md; do
        expect grep -qF "(docs/${page##*/})" "$source/README.md"
    done
}

stage_build >/dev/null && mv "$stage$configured" "$prefix" || exit 2
sed -i "s|=$configured|=$prefix|" "$prefix"/lib/pkgconfig/*.pc
checks=(links_lead_somewhere the_readme_lists_every_page)
while read -r page; do
    checks+=("blocks_of_$(basename "$page" .md)")
    eval "${checks[-1]}() { check_page $(printf %q "$page"); }"
done < <(grep -lP '^```(?!text$).|^<!-- from ' "$source/README.md" "$source"/docs/*.md | grep -v /install.md)
run_checks "${checks[@]}"
