#!/usr/bin/env bash
# Tests of tally report on perf's recordings of real programs.
# shellcheck source=ctests/utils/tally/profile/profile.inc
. "$(dirname "$0")/profile.inc"

SPIN='{ for (volatile long i = 0; i < 50000000; i = i + 1) {} }'

need_perf_and() {
    [[ ${UNDER_QEMU_USER:-} != s390x ]] || skip "the host's perf records in the other byte order"
    for tool in perf cc "$@"; do need "$tool"; done
    need_library libdw
    recording ''
    HOME=$PWD perf record -q -N -B --no-bpf-event -e task-clock:u -o probe true >/dev/null 2>&1 ||
        skip "perf cannot record here"
}

record() { HOME=$PWD run timeout 60 perf record -q -N --no-bpf-event -e task-clock:u -c 250000 "$@"; }

build_split() { run cc -g -O1 -fno-omit-frame-pointer "$@" "$here/../../../../examples/split.c" -o split; }

expect_three_to_one() {
    expect_profile '' 'abs(by("symbol", "percent")["heavy"] - 75) <= 3' \
        'abs(by("symbol", "percent")["light"] - 25) <= 3' 'doc["source"] == "clock"'
}

split_is_three_to_one_after_fork_and_exec() {
    need_perf_and
    build_split -fPIE -pie
    record -g sh -c './split 800; true'
    expect_three_to_one
    expect_profile '--by calls' 'by("symbol", "callers")["heavy"][0]["symbol"] == "main"'
    expect_profile '--by line' \
        'open((line := doc["rows"][0]["line"].split(":"))[0]).readlines()[int(line[1]) - 1].split()[0] in ("for", "value")'
}

a_stripped_program_has_its_debug_file() {
    need_perf_and objcopy readelf
    build_split -no-pie -Wl,--build-id
    run objcopy --only-keep-debug split split.debug
    run objcopy --strip-all --add-gnu-debuglink=split.debug split
    record ./split 800
    expect_three_to_one
    id=$(readelf -n split | grep -oP 'Build ID: \K.*')
    mkdir -p "store/.build-id/${id:0:2}"
    mv split.debug "store/.build-id/${id:0:2}/${id:2}.debug"
    expect_profile '' '[round(row["percent"] / 25) for row in doc["rows"][:2] if row["symbol"].startswith("[split+0x")] == [3, 1]' \
        '"stripped" in str(doc["notes"])'
    # A debuginfod client would fetch the file from this folder, as from a server.
    mkdir -p "server/buildid/$id"
    cp store/.build-id/*/*.debug "server/buildid/$id/debuginfo"
    HOME=$PWD DEBUGINFOD_URLS=file://$PWD/server expect_profile '' '"heavy" not in by("symbol")'
    expect_profile '--debug-dir store --by line' '"split.c:" in doc["rows"][0]["line"]'
    build_split -O0 -Wl,--build-id
    expect_profile '' '"heavy" not in by("symbol")' '"has changed" in str(doc["notes"])'
}

libraries_are_linked_loaded_and_replaced() {
    need_perf_and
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
    need_perf_and g++
    need_library libiberty
    run g++ -x c++ - -o program <<<"namespace mesh { template <class T> void relax(T) $SPIN }
        int main() { mesh::relax(1.0); }"
    record ./program
    expect_profile '' 'doc["rows"][0]["symbol"] == "void mesh::relax<double>(double)"'
}

fortran_names_have_their_module() {
    need_perf_and gfortran
    printf '%s\n' 'module mesh' contains 'subroutine relax' 'integer, volatile :: n' \
        'do i = 1, 100000000' 'n = i' 'end do' 'end subroutine' 'end module' \
        'use mesh' 'call relax' end >program.f90
    run gfortran program.f90 -o program
    record ./program
    expect_profile '' 'doc["rows"][0]["symbol"] == "mesh::relax"'
}

piped_compressed_and_dwarf_recordings_are_read() {
    need_perf_and
    run cc -O2 "$here/../../../../examples/split.c" -o split
    record --call-graph dwarf,4096 -c 1000000 ./split 300
    expect_profile '--by calls' 'by("symbol", "callers")["heavy"][0]["symbol"] == "main"'
    HOME=$PWD perf record -q -N --no-bpf-event -e task-clock:u -c 250000 -o - sh -c './split 800 >/dev/null' >perf.data
    expect_three_to_one
    run sh -c 'tally report --stdio -i - <perf.data'
    expect_line 'samples of task-clock:u'
    grep -q 'BUILT_WITH_LIBZSTD 1' "$build/generated/build_config.h" || skip "this build lacks libzstd"
    record -z ./split 800
    expect_three_to_one
}

a_leaders_samples_carry_the_groups_counts() {
    need_perf_and
    run cc -x c - -o program <<'C'
#include <sys/mman.h>
int main(void)
{
    char *pages = mmap(0, 2000 * 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, 2000 * 65536, MADV_NOHUGEPAGE);
    for (int i = 0; i < 2000; i++)
        pages[i * 65536] = 1;
}
C
    # Faults lead too: under load, a clock's samples carry only a part of them.
    HOME=$PWD run perf record -q -N --no-bpf-event -e '{page-faults:u,minor-faults:u}:S' -c 100 ./program
    expect_profile '-e minor-faults' '1800 <= doc["weight"] < 2200'
}

a_very_long_name_is_shortened() {
    need_perf_and g++
    need_library libiberty
    {
        echo 'template <class, class> struct P {}; typedef int T0;'
        for i in {1..24}; do echo "typedef P<T$((i - 1)), T$((i - 1))> T$i;"; done
        echo "template <class T> void relax(T *) $SPIN int main() { relax((T24 *)0); relax((T23 *)0); }"
    } >program.cc
    run g++ program.cc -o program
    record ./program
    expect_profile '' '[row["symbol"][:12] for row in doc["rows"][:2]] == ["relax<...> #"] * 2'
}

run_checks piped_compressed_and_dwarf_recordings_are_read a_leaders_samples_carry_the_groups_counts \
    a_very_long_name_is_shortened split_is_three_to_one_after_fork_and_exec a_stripped_program_has_its_debug_file \
    libraries_are_linked_loaded_and_replaced cxx_names_are_demangled fortran_names_have_their_module
