#!/usr/bin/env bash
# Components in shared objects, built outside the tree against an installation.
# shellcheck disable=SC2317 # run_checks calls the functions
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

prefix=$scratch/stage$(sed -n 's/^prefix := //p' "$build/Makefile")
strict=(-std=c11 -Wall -Wextra -Wpedantic -Werror -I"$prefix/include")
PATH=$prefix/bin:$PATH

# Enters an empty folder, which is the search path.
begin() {
    [[ -d $prefix ]] || make -s -C "$build" install DESTDIR="$scratch/stage"
    cd "$(mktemp -d -p "$scratch")" || return
    export TALLY_COMPONENT_PATH=$PWD
}

# make_plugin NAME [SED-SCRIPT]: builds the installed example, with changes, as NAME.so.
make_plugin() {
    sed "s/statm:::/$1:::/; s/\"statm\"/\"$1\"/; ${2:-}" "$prefix"/share/doc/*/examples/component/statm.c |
        "${compiler[@]}" "${strict[@]}" -Wno-unused -shared -fPIC -x c - -o "$1.so"
}

# make_program FILE [ARGUMENT...]
make_program() {
    local libraries=("${@:2}")
    [[ $# -gt 1 ]] || libraries=(-L"$prefix/lib" -lpapi "-Wl,-rpath,$prefix/lib")
    "${compiler[@]}" "${strict[@]}" -x c "$here/$1" -x none "${libraries[@]}" -o program
}

expect_it_counts() {
    run "$@" ./program
    expect_equal "its output" "$(xargs <"$out")" "loaded before: 0 loaded after: 1 pages: 100"
}

# expect_disabled NAME REASON
expect_disabled() {
    run papi_component_avail --json
    expect_json "not named['$1']['active'] and '''$2''' in named['$1']['reason']"
}

the_example_counts_and_loads_when_named() {
    begin
    make_plugin statm
    make_program count_memory.c.in
    expect_it_counts
    expect_it_counts env TALLY_COMPONENT_PATH="::/no/such/folder: . :"
    make_program count_memory.c.in "$prefix/lib/libpapi.a"
    expect_it_counts
}

the_installations_folder_needs_no_variable() {
    begin
    make_plugin statm
    make_program count_memory.c.in
    cp -a "$prefix/lib" moved
    install -D statm.so moved/tally/components/statm.so
    expect_it_counts env -u TALLY_COMPONENT_PATH LD_LIBRARY_PATH=moved
    # The path comes first.
    echo >moved/tally/components/statm.so
    expect_it_counts env LD_LIBRARY_PATH=moved
}

its_events_are_listed_and_serve_regions() {
    begin
    make_plugin statm
    run papi_native_avail
    expect_line 'statm:::resident'
    run papi_component_avail
    expect_line 'statm +The memory of the process'
    run papi_command_line statm:::residnt
    expect_error 'did you mean statm:::resident'
    run env PAPI_EVENTS='perf::TASK-CLOCK, statm:::size' "$build/testbin/regions"
    expect grep -rqE '"statm:::size": ?"[1-9]' papi_hl_output
}

a_disabled_one_is_not_loaded() {
    begin
    make_plugin statm
    make_program count_memory.c.in
    run_with_status 1 env PAPI_DISABLE_COMPONENTS=statm ./program
    expect_line 'loaded after: 0'
    expect_error 'PAPI_DISABLE_COMPONENTS names it'
}

a_set_user_id_program_ignores_the_path() {
    [[ $(id -u) -eq 0 ]] || skip "only root can give a program to another user"
    begin
    make_plugin statm
    make_program count_memory.c.in "$prefix/lib/libpapi.a"
    chmod a+rx "$scratch" .
    cp "$(command -v id)" id
    chown 65534 program id
    chmod u+s program id
    [[ $(./id -u) -eq 65534 ]] || skip "set-user-ID has no effect here"
    run_with_status 1 ./program
    expect_error 'no component "statm"'
}

bad_ones_are_disabled_with_their_reasons() {
    begin
    make_plugin statm
    make_plugin newer 's/TALLY_COMPONENT_HEAD/.size = sizeof statm, .version = 1000/'
    make_plugin headless '/TALLY_COMPONENT_HEAD/d'
    make_plugin closed '/\.open = /d'
    make_plugin plain '/^TALLY_PLUGIN/s/.*/const struct tally_host *tally_host;/'
    make_plugin unbound 's/free(counters)/extern void absent(void); absent()/'
    make_plugin backend 's/\.ignores_targets = true/.backend_rank = 1000/'
    make_plugin unable 's/R_OK) == 0/R_OK) != 0/'
    make_plugin timer
    cp statm.so renamed.so
    head -c 5000 statm.so >short.so
    echo text >text.so
    mkfifo pipe.so
    ln -s nowhere dangling.so
    expect_disabled newer 'built for version 1000'
    expect_disabled headless 'TALLY_COMPONENT_HEAD'
    expect_disabled closed 'lacks name, resolve or open'
    expect_disabled plain 'TALLY_PLUGIN'
    expect_disabled unbound 'undefined symbol: absent'
    expect_disabled backend 'only a built-in component'
    expect_disabled unable 'mount /proc'
    expect_disabled timer 'a built-in component has the same name'
    expect_disabled renamed 'rename it to statm.so'
    expect_disabled short 'cut short'
    expect_disabled text 'no shared object'
    expect_disabled pipe 'no shared object'
    expect_disabled dangling 'No such file'
    run papi_command_line newer:::size
    expect_error 'rebuild it, or upgrade Tally'
    make_program count_memory.c.in
    expect_it_counts
}

# What lies past a structure's size is not the library's to look at.
shorter_structures_are_accepted() {
    begin
    make_plugin statm '
        s/\.size = sizeof ops/.size = offsetof(struct tally_counters_ops, join), .enable = (int (*)(struct tally_counters *))1/
        s/TALLY_COMPONENT_HEAD/.size = offsetof(struct tally_component, list), .version = 1, .backend_rank = 1000/'
    make_program count_memory.c.in
    expect_it_counts
}

a_group_without_a_size_is_refused() {
    begin
    make_plugin statm 's/\.size = sizeof ops, //'
    run papi_command_line statm:::size
    expect_error 'no size, read or close'
}

one_that_counts_a_thread_is_refused_for_its_children() {
    begin
    make_plugin statm '/ignores_targets/d; s/!tally_host->is_own_thread(target->tid)/0/'
    run tally stat -e statm:::size,task-clock true
    expect_error "statm cannot follow a thread's children"
}

a_plugin_can_sample() {
    begin
    "${compiler[@]}" "${strict[@]}" -DPLUGIN -shared -fPIC -x c "$here/sampling_plugin.c.in" -o ticks.so
    make_program sampling_plugin.c.in
    run ./program
    expect_line '^14 sampled$'
}

some_built_in_components_need_only_the_header() {
    begin
    for file in "$source"/components/{coretemp,infiniband,net,nvml,powercap,rapl,sde,stealtime}/*.c \
        "$source"/components/common/file_events.c; do
        expect "${compiler[@]}" "${strict[@]}" -D_GNU_SOURCE -fsyntax-only "$file"
    done
    echo '#include <tally_component.h>' | expect c++ -x c++ -Wall -Wextra -Werror -I"$prefix/include" -fsyntax-only -
}

run_checks the_example_counts_and_loads_when_named the_installations_folder_needs_no_variable \
    its_events_are_listed_and_serve_regions a_disabled_one_is_not_loaded \
    a_set_user_id_program_ignores_the_path bad_ones_are_disabled_with_their_reasons \
    shorter_structures_are_accepted a_group_without_a_size_is_refused a_plugin_can_sample \
    one_that_counts_a_thread_is_refused_for_its_children \
    some_built_in_components_need_only_the_header
