#!/usr/bin/env bash
# Tests of the manual pages, as installed.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"

pages=$prefix/share/man
make_pages=(python3 -B "$source/packaging/man/make_pages.py" 0)

# show ARGUMENT...: a page as one line of text.
show() {
    need man
    LC_ALL=C.UTF-8 man -M "$pages" "$@" | tr -s ' \n' ' '
}

# expect_text TEXT PART...
expect_text() {
    local part
    count_assertion
    for part in "${@:2}"; do [[ $1 == *"$part"* ]] || fail "a page lacks: $part"; done
}

# Fortran's routines are exported in four spellings, of which this takes one.
list_functions() {
    nm --dynamic --defined-only "$prefix"/lib/lib{papi,sde,perfmon2,perfctr}.so |
        awk '$2 ~ /[TW]/ && $3 !~ /^PAPIF_|^papif_.*_$/ { sub(/^papif_/, "PAPIF_", $3); print $3 }'
    sed -n 's/^static __inline__ [^(]*[ *]\([a-z_]*\)(.*/\1/p' "$prefix"/include/{,perfmon2/perfmon/}*.h
}

every_function_has_a_page() {
    local name page
    stage_build
    list_functions >functions
    [[ $(grep -cxE 'PAPIF?_read|papi_sde_init|pfm_self_start|vperfctr_open' functions) -eq 5 ]]
    while read -r name; do
        page=$pages/man3/$name.3
        expect test -f "$page"
        [[ $(<"$page") != .so* ]] || page=$pages/$(cut -c 5- "$page")
        [[ $(<"$page") == *[\ *]"${name/pfm3_/pfm_}("* ]] || fail "$page does not declare $name"
    done <functions
}

every_program_has_a_page_with_its_options() {
    local words options
    PATH=$prefix/bin:$PATH
    { ls "$prefix/bin"; tally --help | sed -n 's/^  \([a-z][a-z]*\) .*/tally \1/p'; } >programs
    expect grep -x 'tally stat' programs
    while read -ra words; do
        mapfile -t options < <("${words[@]}" --help | grep -E '^ +-' | tr -s ' ' | cut -c 2-)
        need man
        expect_text "$(show 1 "${words[@]}")" "SYNOPSIS ${words[*]} " "${options[@]}"
    done <programs
}

# One run of the formatter, as man --warnings would call it, since there are hundreds of pages.
pages_render_without_warnings() {
    need man
    grep -L '^\.so' "$pages"/man?/* >whole
    xargs -d '\n' groff -man -Tutf8 -wall -rLL=78n -z <whole 2>&1 | expect diff /dev/null -
    xargs -d '\n' lexgrog <whole >/dev/null
    LC_ALL=C.UTF-8 man --warnings -M "$pages" PAPIF_read PAPI_set_opt tally 2>&1 >/dev/null | expect diff /dev/null -
}

a_page_has_its_comments_sorted_into_sections() {
    need man
    expect_text "$(show PAPI_add_named_event)" 'NAME PAPI_add_named_event - appends an event by name' \
        '#include <papi.h> int PAPI_add_named_event(int set, const char *name);' \
        'subroutine PAPIF_add_named_event(set, name, status)' 'Link with -lpapi.' \
        'RETURN VALUE Returns PAPI_OK or a negative error code. ERRORS PAPI_ECNFLCT No counter' \
        'PAPI_ENOEVST set is no handle' 'safe in signal handlers' 'PAPI_add_event(3)'
    expect_text "$(show PAPI_get_real_usec)" 'Clocks They need no PAPI_library_init(3)'
    expect_text "$(show pfm_start)" '<perfmon/perfmon.h>' -lperfmon2 '} pfarg_start_t;'
}

# write_header TEXT: a source tree with that one declaration.
write_header() {
    mkdir -p tree/{include,src/bindings/fortran}
    : >tree/src/bindings/fortran/papi.f90.in
    printf '/* A header. */\n#include <stdio.h>\n%s\n' "$1" >tree/include/odd.h
}

text_stays_text() {
    # shellcheck disable=SC2016 # nothing is to be expanded
    local odd='\fB \n(x \" "a" `b` '\''c'\'' ^~ --long é'
    need man
    write_header "/**
 * Shows $odd.
 *
 * .SH is no request,
 *
 * 'br nor this.
 */
int odd(void);"
    "${make_pages[@]}" odd/man3 --source tree
    pages=$PWD/odd
    expect_text "$(show odd)" "odd - shows $odd" "Shows $odd. .SH is no request, 'br nor this."
}

a_function_with_no_comment_is_refused() {
    write_header 'int silent(void);'
    ! "${make_pages[@]}" odd/man3 --source tree 2>errors || fail "it was accepted"
    expect grep 'odd.h: silent' errors
}

# plan_install VARIABLE=VALUE...: what make would do if the programs were new.
plan_install() { make -n -C "$build" -W bin/tally install DESTDIR="$stage" "$@" >plan; }

a_cross_build_runs_its_programs_only_in_an_emulator() {
    plan_install host_alias=other-linux-gnu
    expect grep 'left out.*EMULATOR' plan
    expect grep 'for section in 3;' plan
    ! grep -e --programs plan || fail "it would run them"
    plan_install host_alias=other-linux-gnu EMULATOR='qemu -L root'
    expect grep -e "--emulator='qemu -L root' --programs" plan
    printf '#!/bin/sh\nexec sh "$@"\n' >emulator && chmod +x emulator
    printf 'printf "Usage: foreign\\nRuns elsewhere.\\n\\n"\n' >foreign
    "${make_pages[@]}" odd/man1 --emulator './emulator -e' --programs ./foreign
    expect grep 'Runs elsewhere' odd/man1/foreign.1
}

without_python_the_rest_is_installed() {
    make -s -C "$build" install DESTDIR="$scratch/bare" PYTHON=no-such-python 2>errors
    expect grep 'left out.*Python' errors
    find bare -name libpapi.so | expect grep .
    find bare -name man | expect diff /dev/null -
}

run_checks every_function_has_a_page every_program_has_a_page_with_its_options \
    pages_render_without_warnings a_page_has_its_comments_sorted_into_sections text_stays_text \
    a_function_with_no_comment_is_refused a_cross_build_runs_its_programs_only_in_an_emulator \
    without_python_the_rest_is_installed
