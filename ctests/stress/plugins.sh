#!/usr/bin/env bash
# Tests of the library inside plug-ins, which come and go while threads live.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "$0")/../build/checks.inc"
group=stress
shared=(-L"$build/lib" "-Wl,-rpath,$build/lib")
export TALLY_QUIET=1
cd "$scratch" || exit 2
"${compiler[@]}" -x c "$source/ctests/stress/host.c.in" -pthread -ldl -o host || exit 2

# plugin NAME COMPILER-ARGUMENT...
plugin() {
    "${compiler[@]}" -shared -fPIC -I"$source/include" -x c "$source/ctests/stress/plugin.c.in" \
        -x none "${@:2}" -o "$1.so"
}

host() { timeout 20 ./host "$@" || fail "host $* ended with $?"; }

threads_outlive_a_dlclose() {
    plugin tool "${shared[@]}" -lpapi
    for backend in '' timer; do TALLY_BACKEND=$backend host unload ./tool.so; done
}

threads_outlive_a_plugin_that_holds_the_archive() {
    read -ra private < <(sed -n 's/^Libs.private: //p' "$build/generated/install/papi.pc")
    plugin tool "$build/lib/libpapi.a" "${private[@]}"
    host unload ./tool.so
}

constructors_count_while_threads_do() {
    plugin tool "${shared[@]}" -lpapi
    plugin visitor -DCOUNTS_WHILE_LOADING "${shared[@]}" -lpapi
    for call in count_time ask_about_everything; do host reload ./tool.so $call ./visitor.so; done
}

# The order of loading decides that of the libraries' fork handlers.
fork_is_safe_whichever_library_came_first() {
    for order in '-lpapi -lsde' '-lsde -lpapi'; do
        # shellcheck disable=SC2086 # two arguments
        plugin tool -DPUBLISHES "${shared[@]}" $order
        host fork ./tool.so count_own_event
    done
}

run_checks threads_outlive_a_dlclose threads_outlive_a_plugin_that_holds_the_archive \
    constructors_count_while_threads_do fork_is_safe_whichever_library_came_first
