#!/usr/bin/env bash
# Tests of the CMake package. It is used from under DESTDIR, and so has been moved.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"

c_project_counts() {
    stage_build
    readme_example >main.c
    expect_cmake_project "$prefix" C main.c
}

cxx_project_counts() {
    readme_example >main.cpp
    expect_cmake_project "$prefix" CXX main.cpp
}

fortran_project_counts() {
    FC=$(sed -n 's/^FC := //p' "$build/Makefile")
    [[ $FC ]] || skip "configure found no Fortran compiler"
    cat >main.f90 <<'END'
use papi
integer :: status = PAPI_VER_CURRENT, set = PAPI_NULL, i
integer(8) :: values(2)
character, volatile, save :: pages(4096, 1000)
call PAPIF_library_init(status)
call PAPIF_create_eventset(set, status)
call PAPIF_add_event(set, PAPI_TOT_CYC, status)
call PAPIF_add_named_event(set, 'perf::PAGE-FAULTS', status)
call PAPIF_start(set, status)
do i = 1, 1000
    pages(4096, i) = 'x'
end do
call PAPIF_stop(set, values, status)
if (status /= PAPI_OK) error stop
print '(a, i0)', 'PAPI_TOT_CYC ', values(1), 'perf::PAGE-FAULTS ', values(2)
end
END
    FC=$FC expect_cmake_project "$prefix" Fortran main.f90
}

# expect_found 1|0 FIND_PACKAGE-ARGUMENTS [CMAKE-OPTION...]
expect_found() {
    need cmake
    rm -rf query && mkdir query
    cat >query/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.19)
project(query NONE)
find_package(PAPI $2 CONFIG NO_DEFAULT_PATH PATHS "$prefix")
message(STATUS "found=\${PAPI_FOUND}")
END
    cmake -S query -B query "${@:3}" >answer 2>&1
    echo "for '$2': $(tail -n 5 answer)"
    expect grep -Ex -- "-- found=($1|${1/0/FALSE})" answer
}

versions_are_checked() {
    local version
    for version in '' 5.7 7 7.2 '7.2.0 EXACT' 7.0...7.2 '7...<8'; do expect_found 1 "$version"; done
    for version in 7.2.1 8 '7.1 EXACT' 6...7.1 '7...<7.2'; do expect_found 0 "$version"; done
}

another_word_size_is_refused() {
    expect_found 0 '' -DCMAKE_SIZEOF_VOID_P=2
    expect grep -E 'for [48]-byte pointers' answer
}

a_missing_library_is_named() {
    rm "$prefix/lib/libpapi.so.7.2"
    expect_found 0 ''
    expect grep libpapi.so.7.2 answer
}

run_checks c_project_counts cxx_project_counts fortran_project_counts versions_are_checked \
    another_word_size_is_refused a_missing_library_is_named
