# shellcheck shell=bash
# Shared by the tests of what gets installed.
# shellcheck source=ctests/build/checks.inc
. "$(dirname "${BASH_SOURCE[0]}")/checks.inc"

stage=$scratch/stage
# shellcheck disable=SC2034 # the scripts use it
prefix=$stage$(sed -n 's/^prefix := //p' "$build/Makefile")
unset PKG_CONFIG_PATH MANPATH
export TALLY_QUIET=1
cd "$scratch" || exit 2

need() { command -v "$1" >/dev/null || skip "$1 is not installed"; }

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

# check_example_counts COMMAND...: how many faults it has depends on the size of the pages.
check_example_counts() {
    "$@" | tee "$scratch/counts"
    grep -Ex 'PAPI_TOT_CYC [1-9][0-9]*' "$scratch/counts" || fail "it counted no cycles"
    grep -Ex 'perf::PAGE-FAULTS [1-9][0-9]*' "$scratch/counts" || fail "it counted no faults"
}

# check_readme_example COMPILER-ARGUMENT...: leaves the program in $scratch/example.
check_readme_example() {
    readme_example >"$scratch/example.c"
    "${compiler[@]}" -Wall -Werror "$scratch/example.c" "$@" -o "$scratch/example"
    check_example_counts "$scratch/example"
    check_program_counts '[a-z_]*' "$@"
}

# check_loads_from FOLDER PROGRAM
check_loads_from() {
    local found
    found=$(ldd "$2" | sed -n 's/.*libpapi\.so[.0-9]* => \(.*\) (.*/\1/p')
    [[ $found -ef $1/libpapi.so ]] || fail "$2 loads '$found', not the library in $1"
}

# check_cmake_project PLACE LANGUAGE FILE: FILE must print what the README's example does.
check_cmake_project() {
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
    check_example_counts "$project/user"
}
