# shellcheck shell=bash
# Shared by the tests of what gets installed.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "${BASH_SOURCE[0]}")/../harness/builds.inc"

stage=$scratch/stage
# shellcheck disable=SC2034 # the scripts use it
prefix=$stage$(sed -n 's/^prefix := //p' "$build/Makefile")
unset PKG_CONFIG_PATH MANPATH
cd "$scratch" || exit 2

# Installs the build under $stage.
stage_build() { make -s -C "$build" install DESTDIR="$stage"; }

# flags_from FOLDER PKG-CONFIG-ARGUMENT...: sets the array flags.
flags_from() {
    local text
    text=$(PKG_CONFIG_LIBDIR=$1 pkg-config --cflags --libs "${@:2}")
    # shellcheck disable=SC2162,SC2034 # pkg-config escapes blanks; the caller uses flags
    read -a flags <<<"$text"
}

readme_example() { cat "$source/examples/first.c"; }

# expect_example_counts COMMAND...: how many faults it has depends on the size of the pages.
expect_example_counts() {
    "$@" | tee "$scratch/counts"
    expect grep -Ex 'PAPI_TOT_CYC [1-9][0-9]*' "$scratch/counts"
    expect grep -Ex 'perf::PAGE-FAULTS [1-9][0-9]*' "$scratch/counts"
}

# expect_readme_example COMPILER-ARGUMENT...: leaves the program in $scratch/example.
expect_readme_example() {
    readme_example >"$scratch/example.c"
    "${compiler[@]}" -Wall -Werror "$scratch/example.c" "$@" -o "$scratch/example"
    expect_example_counts "$scratch/example"
    expect_program_counts '[a-z_]*' "$@"
}

# expect_loads_from FOLDER PROGRAM
expect_loads_from() {
    local found
    found=$(ldd "$2" | sed -n 's/.*libpapi\.so[.0-9]* => \(.*\) (.*/\1/p')
    expect test "$found" -ef "$1/libpapi.so"
}

# expect_cmake_project PLACE LANGUAGE FILE: FILE must print what the README's example does.
expect_cmake_project() {
    local project
    need cmake
    project=$(mktemp -d -p "$scratch")
    cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.13)
project(user $2)
find_package(PAPI 7.0 CONFIG REQUIRED)
find_package(PAPI CONFIG REQUIRED)
add_executable(user "$(realpath "$3")")
target_link_libraries(user PRIVATE PAPI::PAPI)
END
    cmake -S "$project" -B "$project" -DCMAKE_PREFIX_PATH="$1"
    cmake --build "$project"
    expect_example_counts "$project/user"
}
