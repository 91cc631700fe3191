#!/usr/bin/env bash
# Tests of what Fortran users compile and link against. routines.txt lists PAPI's routines.
# shellcheck source=ctests/harness/builds.inc
. "$(dirname "$0")/../ctests/harness/builds.inc"

routines=$source/ftests/routines.txt
prefix=$scratch/stage$(sed -n 's/^prefix := //p' "$build/Makefile")
read -ra fortran < <(sed -n 's/^FC := //p' "$build/Makefile")
use_library=(-L"$prefix/lib" -lpapi "-Wl,-rpath,$prefix/lib")
cd "$scratch" || exit 2

need_fortran() {
    [[ ${#fortran[@]} -gt 0 ]] || skip "configure found no Fortran compiler"
}

installs() {
    make -s -C "$build" install DESTDIR="$scratch/stage"
    expect ls "$prefix"/include/{fpapi.h,f77papi.h,f90papi.h,papi.f90}
    ! ldd "$prefix/lib/libpapi.so" | grep -E 'fortran|mpi|gomp' || fail "C users would need that"
}

every_routine_has_every_name() {
    {
        awk '{ print "papif_" $1; print "papif_" $1 "_"; print "papif_" $1 "__"
               print "PAPIF_" toupper($1) }' "$routines"
        printf 'PAPIF_%s\n' num_hwctrs num_cmp_hwctrs unlock
    } | sort >expected
    nm --dynamic --just-symbols "$prefix/lib/libpapi.so" | grep -i ^papif_ | sort | expect diff expected -
    nm --extern-only --just-symbols "$prefix/lib/libpapi_objects.a" | grep -i ^papif_ | sort |
        expect diff expected -
}

every_routine_is_called_by_a_test() {
    need_fortran
    nm --undefined-only --just-symbols "$build"/testbin/fortran_* |
        sed -n 's/^papif_\(.*\)_$/\1/p' | sort -u | expect diff "$routines" -
}

constants_are_those_of_c() {
    {
        echo '#include <papi.h>'
        sed -n 's/^#define \([^ ]*\) \(.*\)/_Static_assert((int)(\1) == \2, "\1");/p' \
            "$prefix/include/fpapi.h"
    } | "${compiler[@]}" -I"$prefix/include" -fsyntax-only -x c -
    sed -nE 's/^(#define |    )((PAPIF?|USER)_[A-Z0-9_]+) .*/\2/p' \
        "$source"/include/{papi_constants,papiStdEventDefs}.h | sort -u >in_c
    expect grep -x PAPI_TOT_INS in_c
    for file in fpapi.h f77papi.h f90papi.h papi.f90; do
        ! grep -oE '[A-Z0-9_]+' "$prefix/include/$file" | sort -u | comm -23 in_c - | grep . ||
            fail "$file lacks these"
    done
}

# write_program STATEMENT
write_program() {
    cat >program.f90 <<END
use papi
implicit none
integer :: set, status, narrow(2)
integer(8) :: values(2)
double precision :: wide
$1
end
END
}

module_declares_every_routine() {
    need_fortran
    sed 's/.*/use papi, only: PAPIF_&/; $a end' "$routines" >program.f90
    expect "${fortran[@]}" -I"$prefix/include" -c program.f90
}

wrong_arguments_do_not_compile() {
    need_fortran
    write_program 'call PAPIF_read(set, values, status)'
    "${fortran[@]}" -I"$prefix/include" -c program.f90
    for call in 'read(set, narrow, status)' 'read(set, values)' 'start(set, status, status)' \
        'library_init(PAPI_VER_CURRENT)' 'hl_region_begin(1, status)' 'get_real_usec(wide)' \
        'add_event(set, "PAPI_TOT_INS", status)' 'ipc(wide, wide, values(1), wide, status)' \
        'get_dmem_info(values, status)' 'thread_init(set, status)'; do
        write_program "call PAPIF_$call"
        echo "PAPIF_$call"
        expect_failure "${fortran[@]}" -I"$prefix/include" -c program.f90 2>/dev/null
    done
}

module_source_stands_alone_and_has_no_code() {
    need_fortran
    mkdir own && cd own
    cp "$prefix/include/papi.f90" .
    "${fortran[@]}" -c papi.f90
    write_program 'status = PAPI_VER_CURRENT; call PAPIF_library_init(status); print "(z0)", status'
    "${fortran[@]}" program.f90 "${use_library[@]}" -o program
    expect_equal "the version" "$(./program)" 7020000
}

# An old compiler passes an int, and leaves anything in the other half of the register.
lengths_may_be_ints() {
    "${compiler[@]}" -x c - -I"$prefix/include" "${use_library[@]}" -o program <<'END'
#include <papi.h>
#include <string.h>
void papif_event_code_to_name_(int *, char *, int *, unsigned long long);
int main(void)
{
    char name[] = "################";
    int code = PAPI_TOT_CYC, status;
    papif_event_code_to_name_(&code, name, &status, 0xbad00000000 + 14);
    return status != PAPI_OK || strcmp(name, "PAPI_TOT_CYC  ##") != 0;
}
END
    expect ./program
}

each_caller_keeps_its_version() {
    need_fortran
    cat >tool.f90 <<'END'
subroutine start_tool(version)
    use papi
    integer :: version
    version = PAPI_VER_CURRENT
    call PAPIF_library_init(version)
    if (version /= PAPI_VER_CURRENT) error stop 'the tool cannot start'
end
END
    write_program 'status = 7*2**24; call PAPIF_library_init(status); call start_tool(status)
set = PAPI_END - 1; call PAPIF_enum_event(set, PAPI_ENUM_EVENTS, status)
if (status /= PAPI_ENOEVNT) error stop "the list did not end as in 7.0"'
    "${fortran[@]}" -I"$prefix/include" -shared -fPIC tool.f90 "${use_library[@]}" -o tool.so
    "${fortran[@]}" -I"$prefix/include" program.f90 "$PWD/tool.so" "${use_library[@]}" -o program
    expect ./program
}

builds_without_a_fortran_compiler() {
    configure_with FC=no-such-compiler --prefix="$scratch/plain" 2>"$err"
    expect_error papi.mod
    expect grep -x 'FC := ' Makefile
    # No C object depends on the Fortran compiler. As new files, the copies are up to date.
    mkdir obj && cp -R "$build"/obj/{components,data,examples,src,utils} obj
    make -s install PYTHON=false
    ln -s "$scratch/plain" prefix
    [[ ! -e prefix/include/papi.mod ]] || fail "there is a papi.mod"
    expect diff -r --exclude=papi.mod prefix/include "$prefix/include"
    nm --dynamic prefix/lib/libpapi.so | expect grep -w papif_start_
}

run_checks installs every_routine_has_every_name every_routine_is_called_by_a_test \
    constants_are_those_of_c module_declares_every_routine wrong_arguments_do_not_compile \
    module_source_stands_alone_and_has_no_code lengths_may_be_ints each_caller_keeps_its_version \
    builds_without_a_fortran_compiler
