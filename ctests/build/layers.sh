#!/usr/bin/env bash
# scripts/check-layers finds each kind of mistake. scripts/lint runs it on the real tree.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

# is_refused FILE INCLUDED WORDS
is_refused() {
    local tree
    tree=$(mktemp -d -p "$scratch")
    cp -r "$source"/{src,components,utils,docs,data} "$tree"
    mkdir -p "$tree/${1%/*}"
    echo "#include $2" >"$tree/$1"
    ! "$source/scripts/check-layers" "$tree" >"$tree/said" || fail "it passed"
    grep -F "$1" "$tree/said" | expect grep -F "$3"
}

an_upward_include_is_found() { is_refused src/base/new.c '<core/handles.h>' 'not in a lower layer'; }
a_sideways_include_is_found() { is_refused components/perfmon2/lib/new.c '"components/perfctr/lib/offsets.h"' 'not in a lower layer'; }
one_component_may_not_use_another() { is_refused components/io/new.c '"../nvml/library.h"' 'not in a lower layer'; }
a_new_folder_needs_a_row() { is_refused src/new/new.c '"base/text.h"' 'has no row'; }

run_checks an_upward_include_is_found a_sideways_include_is_found one_component_may_not_use_another \
    a_new_folder_needs_a_row
