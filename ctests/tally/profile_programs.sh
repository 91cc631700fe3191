#!/usr/bin/env bash
# Tests of tally report on perf's recordings of real programs.
# shellcheck source=ctests/tally/profile.inc
. "$(dirname "$0")/profile.inc"

SPIN='{ for (volatile long i = 0; i < 50000000; i = i + 1) {} }'

need() {
    [[ ${UNDER_QEMU_USER:-} != s390x ]] || skip "the host's perf records in the other byte order"
    for tool in perf cc "$@"; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
    recording ''
    HOME=$PWD perf record -q -N -B --no-bpf-event -e task-clock:u -o probe true >/dev/null 2>&1 ||
        skip "perf cannot record here"
}

record() { HOME=$PWD run timeout 60 perf record -q -N --no-bpf-event -e task-clock:u -c 250000 "$@"; }

build_split() { run cc -g -O1 -fno-omit-frame-pointer "$@" "$here/../../examples/split.c" -o split; }

expect_three_to_one() {
    expect_profile '' 'abs(by("symbol", "percent")["heavy"] - 75) <= 3' \
        'abs(by("symbol", "percent")["light"] - 25) <= 3' 'doc["source"] == "clock"'
}

split_is_three_to_one_after_fork_and_exec() {
    need
    build_split -fPIE -pie
    record -g sh -c './split 800; true'
    expect_three_to_one
    expect_profile '--by calls' 'by("symbol", "callers")["heavy"][0]["symbol"] == "main"'
    expect_profile '--by line' \
        'open((line := doc["rows"][0]["line"].split(":"))[0]).readlines()[int(line[1]) - 1].split()[0] in ("for", "value")'
}

a_stripped_program_has_its_debug_file() {
    need objcopy readelf
    build_split -no-pie -Wl,--build-id
    run objcopy --only-keep-debug split split.debug
    run objcopy --strip-all --add-gnu-debuglink=split.debug split
    record ./split 800
    expect_three_to_one
    id=$(readelf -n split | grep -oP 'Build ID: \K.*')
    mkdir -p "store/.build-id/${id:0:2}"
    mv split.debug "store/.build-id/${id:0:2}/${id:2}.debug"
    expect_profile '' 'by("symbol", "percent")["[split]"] > 90' '"stripped" in str(doc["notes"])'
    # A debuginfod client would fetch the file from this folder, as from a server.
    mkdir -p "server/buildid/$id"
    cp store/.build-id/*/*.debug "server/buildid/$id/debuginfo"
    HOME=$PWD DEBUGINFOD_URLS=file://$PWD/server expect_profile '' '"heavy" not in by("symbol")'
    expect_profile '--debug-dir store --by line' '"split.c:" in doc["rows"][0]["line"]'
    build_split -O0 -Wl,--build-id
    expect_profile '' '"heavy" not in by("symbol")' '"has changed" in str(doc["notes"])'
}

libraries_are_linked_loaded_and_replaced() {
    need
    for name in linked first second; do
        run cc -shared -fPIC -x c - -o "lib$name.so" <<<"void $name(void) $SPIN"
    done
    run cc -x c - -o program -L. -llinked -ldl -Wl,-rpath,"$PWD" <<'C'
#include <dlfcn.h>
void linked(void);
int main(int argc, char **argv)
{
    linked();
    for (int i = 1; i < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, argv[i + 1]))();
        dlclose(library);
    }
}
C
    record ./program ./libfirst.so first ./libsecond.so second
    expect_profile '--top 3' \
        '{name: path.split("/")[-1] for name, path in by("symbol", "image").items()} == {name: f"lib{name}.so" for name in ("linked", "first", "second")}'
}

cxx_names_are_demangled() {
    need g++
    run g++ -x c++ - -o program <<<"namespace mesh { template <class T> void relax(T) $SPIN }
        int main() { mesh::relax(1.0); }"
    record ./program
    expect_profile '' 'doc["rows"][0]["symbol"] == "void mesh::relax<double>(double)"'
}

fortran_names_have_their_module() {
    need gfortran
    printf '%s\n' 'module mesh' contains 'subroutine relax' 'integer, volatile :: n' \
        'do i = 1, 100000000' 'n = i' 'end do' 'end subroutine' 'end module' \
        'use mesh' 'call relax' end >program.f90
    run gfortran program.f90 -o program
    record ./program
    expect_profile '' 'doc["rows"][0]["symbol"] == "mesh::relax"'
}

run_checks split_is_three_to_one_after_fork_and_exec a_stripped_program_has_its_debug_file \
    libraries_are_linked_loaded_and_replaced cxx_names_are_demangled fortran_names_have_their_module
