#!/usr/bin/env bash
# Builds with what Enterprise Linux 8 has, from conda-forge, and runs the result on that C library.
# The first check builds what the others examine.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../harness/builds.inc"

packages=(sysroot_linux-64=2.28 kernel-headers_linux-64=4.18 gcc_impl_linux-64=8.5 libhwloc=2.4
    jansson=2.14 yajl=2.1 cunit)
home=${XDG_CACHE_HOME:-$HOME/.cache}/tally-cross/enterprise-linux
tools=$home/tools
sysroot=$tools/x86_64-conda-linux-gnu/sysroot
old=$scratch/old
compiler=("$tools/bin/x86_64-conda-linux-gnu-gcc")
# Programs name the old loader themselves, so that those which they start get it too.
old_runtime=("-Wl,--dynamic-linker=$sysroot/lib64/ld-linux-x86-64.so.2"
    "-Wl,--disable-new-dtags,-rpath,$sysroot/lib64:$tools/lib,-rpath-link,$tools/lib")
export PKG_CONFIG_LIBDIR=$tools/lib/pkgconfig PKG_CONFIG_PATH=

fetch_tools() (
    mkdir -p "$home"
    exec 9>"$home/lock"; flock 9
    [[ $(cat "$home/ready" 2>/dev/null) != "${packages[*]}" ]] || return 0
    rm -rf "$home/ready" "$tools"
    micromamba create -q -y -p "$tools" --override-channels -c conda-forge "${packages[@]}" &&
        echo "${packages[*]}" >"$home/ready"
)

if [[ $(uname -m) != x86_64 ]]; then
    obstacle="the old compiler and C library are for x86-64"
elif ! command -v micromamba >/dev/null; then
    obstacle="there is no micromamba to fetch the old compiler and C library"
elif ! fetch_tools >"$scratch/fetch" 2>&1; then
    obstacle="micromamba could not fetch the old tools: $(tail -n 1 "$scratch/fetch")"
fi
if [[ ${obstacle:-} ]]; then
    echo "SKIP $suite: $obstacle"
    exit 0
fi

# conda-forge has no libpfm4. Some warnings come only with optimisation.
everything_builds_without_a_warning() {
    configure_with --enable-werror --without-libpfm FC=no CFLAGS=-O2 \
        CPPFLAGS="-isystem $tools/include" LDFLAGS="-L$tools/lib ${old_runtime[*]}"
    ln -s "$PWD" "$old"
    expect make -s -j"$(nproc)" tests
}

programs_load_nothing_of_the_host() {
    LD_TRACE_LOADED_OBJECTS=1 "$old/bin/tally" >"$scratch/loaded"
    expect grep -F "libc.so.6 => $sysroot/" "$scratch/loaded"
    expect grep -F "libhwloc.so.15 => $tools/" "$scratch/loaded"
    ! grep -E '=> (/usr)?/lib' "$scratch/loaded" || fail "it comes from the host"
}

a_program_counts_with_the_shared_library() {
    expect_program_counts '[a-z_]*' -I"$source/include" -L"$old/lib" -lpapi "${old_runtime[@]}" \
        -Wl,-rpath,"$old/lib"
}

pkg_config_names_all_that_the_archive_needs() {
    local needs
    read -ra needs < <(sed -n 's/^Libs.private: //p' "$old/generated/install/papi.pc")
    expect_program_counts '[a-z_]*' -I"$source/include" "$old/lib/libpapi.a" "${needs[@]}" \
        "${old_runtime[@]}"
}

tally_stat_counts_a_command() {
    local faults
    expect_program_counts '[a-z_]*' -I"$source/include" -L"$old/lib" -lpapi "${old_runtime[@]}" \
        -Wl,-rpath,"$old/lib"
    "$old/bin/tally" stat -o "$scratch/counts" --csv -e page-faults "$scratch/program"
    faults=$(awk -F, '$6 == "page-faults" { print $7 }' "$scratch/counts")
    # Three rounds of 100 pages, and the start of a program.
    expect_between "the number of faults" "$faults" 300 700
}

# reads_as_timer WRITER READER: both are build folders.
reads_as_timer() {
    cd "$(mktemp -d -p "$scratch")"
    TALLY_BACKEND=timer "$1/bin/tally" record -- "$1/testbin/split" 100
    "$2/bin/tally" report --json >shown
    expect grep '"source": *"timer"' shown
    expect grep '"samples": *[1-9]' shown
}

recordings_pass_between_old_and_new_builds() {
    reads_as_timer "$old" "$build"
    reads_as_timer "$build" "$old"
}

# passes PROGRAM PART-OF-NAME...
passes() {
    "$old/testbin/$1" "${@:2}" >"$scratch/results" || fail "$(grep -v '^PASS\|^SKIP' "$scratch/results")"
    expect grep -q ^PASS "$scratch/results"
}

# Those that bear on the kernel's structures, on hwloc and on the calls that glibc 2.28 lacks.
the_tests_of_what_differs_pass() {
    passes unit_tests perf_abi linux_4_18 user_read sysfs_machines
    passes api_tests side_effects hardware_info machine. containers zones samplers
    passes perfmon2_tests errors
}

run_checks everything_builds_without_a_warning programs_load_nothing_of_the_host \
    a_program_counts_with_the_shared_library pkg_config_names_all_that_the_archive_needs \
    tally_stat_counts_a_command recordings_pass_between_old_and_new_builds \
    the_tests_of_what_differs_pass
