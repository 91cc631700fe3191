#!/usr/bin/env bash
# Tests of pkg-config's flags, and of the static libraries with software-defined events.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"

use() { flags_from "$prefix/lib/pkgconfig" --define-variable=prefix="$prefix" "$@"; }

# Makes flags name the archives, as build systems do with the answer of --static.
use_archives() {
    use --static "$@"
    flags=("${flags[@]/#-lpapi/-l:libpapi.a}")
    flags=("${flags[@]/#-lsde/-l:libsde.a}")
}

build_client() {
    "${compiler[@]}" -Wall -Werror -x c "$source/ctests/packaging/count_published.c.in" -x none "$@" -o client
}

pkg_config_needs_no_other_package() {
    stage_build
    use papi
    expect_readme_example "${flags[@]}" -Wl,-rpath,"$prefix/lib"
    PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig pkg-config --exact-version=7.2.0.0 papi
}

static_flags_suffice_for_the_archive() {
    use_archives papi
    expect_readme_example "${flags[@]}"
    [[ $(ldd example) != *libpapi* ]] || fail "it needs the shared library"
}

both_archives_count_published_events() {
    use_archives papi sde
    build_client -DPUBLISH -DCOUNT "${flags[@]}"
    [[ $(ldd client) != *libsde* ]] || fail "it needs the shared libsde"
    ./client | expect grep -x 42
}

shared_libpapi_finds_a_static_libsde() {
    use papi
    build_client -DPUBLISH -DCOUNT "${flags[@]}" -l:libsde.a -pthread -ldl -Wl,-rpath,"$prefix/lib"
    ./client | expect grep -x 42
}

static_libpapi_finds_the_libsde_of_a_library() {
    use sde
    build_client -DPUBLISH -shared -fPIC "${flags[@]}" -Wl,-rpath,"$prefix/lib"
    mv client libproducer.so
    use_archives papi
    build_client -DCOUNT "$PWD/libproducer.so" "${flags[@]}"
    ./client | expect grep -x 42
}

static_libpapi_says_when_there_is_no_libsde() {
    ! PATH=$PATH:/sbin ldconfig -p | grep -F libsde.so.1 || skip "this machine has a libsde of its own"
    echo 'void publish(void) {} void work(void) {}' >nothing.c
    use_archives papi
    build_client -DCOUNT nothing.c "${flags[@]}"
    expect_failure ./client 2>"$err"
    expect_error 'sde.*libsde\.so\.1'
}

cxx_publishes_through_the_classes() {
    need c++
    use papi sde
    c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -x c++ "$source/ctests/packaging/publish.cpp.in" -x none \
        "${flags[@]}" -Wl,-rpath,"$prefix/lib" -o client
    ./client | expect grep -x '4 2.5 3 1 2'
}

run_checks pkg_config_needs_no_other_package static_flags_suffice_for_the_archive \
    both_archives_count_published_events shared_libpapi_finds_a_static_libsde \
    static_libpapi_finds_the_libsde_of_a_library static_libpapi_says_when_there_is_no_libsde \
    cxx_publishes_through_the_classes
