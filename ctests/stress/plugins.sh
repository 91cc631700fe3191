#!/usr/bin/env bash
# Tests of the library inside plug-ins, which come and go while threads live.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"
shared=(-L"$build/lib" "-Wl,-rpath,$build/lib")
cd "$scratch" || exit 2
"${compiler[@]}" -x c "$source/ctests/stress/host.c.in" -rdynamic -pthread -ldl -o host || exit 2

# plugin NAME COMPILER-ARGUMENT...
plugin() {
    "${compiler[@]}" -shared -fPIC -I"$source/include" -x c "$source/ctests/stress/plugin.c.in" \
        -x none "${@:2}" -o "$1.so"
}

host() { expect timeout 20 ./host "$@"; }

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

nothing_is_loaded_under_a_lock_that_a_constructor_needs() {
    plugin tool "${shared[@]}" -lpapi
    plugin visitor -DCALLS_THE_HOST "${shared[@]}" -lpapi
    for call in ask_about_everything ask_and_shut_down add_unpublished_event \
        look_up_unpublished_event bind_to_sde count_sde_counters misspell; do
        host meet ./tool.so $call ./visitor.so
    done
    PAPI_EVENTS=sde:::tool::level host meet ./tool.so enter_region ./visitor.so
    echo EVENT,LEVEL,NOT_DERIVED,sde:::tool::level >my.events
    PAPI_USER_EVENTS_FILE=my.events host meet ./tool.so look_up_unpublished_event ./visitor.so
}

# hwloc is busy in the other thread then.
a_constructor_gets_the_same_machine() {
    plugin tool "${shared[@]}" -lpapi
    plugin visitor -DCALLS_THE_HOST "${shared[@]}" -lpapi
    host meet ./tool.so print_machine ./visitor.so >machines
    echo 'void print_machine(void); int main(void) { print_machine(); }' |
        "${compiler[@]}" -x c - -x none ./tool.so "${shared[@]}" -o alone
    ./alone >>machines
    [[ $(uniq -c machines) =~ ^\ *3\  ]] || fail "they differ: $(<machines)"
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
    constructors_count_while_threads_do nothing_is_loaded_under_a_lock_that_a_constructor_needs \
    a_constructor_gets_the_same_machine fork_is_safe_whichever_library_came_first
