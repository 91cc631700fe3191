#!/usr/bin/env bash
# Tests of make uninstall.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"

list_stage() { find "$stage" -printf '%p %y %m\n' | sort; }
uninstall() { make -s -C "$build" uninstall DESTDIR="$stage"; }

nothing_is_left_even_after_two_installs() {
    stage_build
    stage_build
    uninstall
    expect_equal "what is left" "$(find "$stage" -mindepth 1)" ''
}

files_and_folders_of_others_are_untouched() {
    mkdir -p "$prefix"/{bin,include,lib,share/man/man3}
    chmod 2775 "$prefix/bin"
    touch "$prefix"/{bin/papi_other,lib/libpapi.so.6,share/man/man3/PAPI_other.3}
    list_stage >before
    stage_build
    uninstall
    list_stage | expect diff before -
}

what_another_package_put_there_later_stays() {
    rm -rf "$stage"
    stage_build
    echo "another's" | tee "$prefix/include/papi.h" >"$prefix/lib/pkgconfig/other.pc"
    ln -sf libpapi.so.6 "$prefix/lib/libpapi.so"
    uninstall 2>errors
    find "$stage" ! -type d | sort |
        expect diff <(printf '%s\n' "$prefix"/{include/papi.h,lib/libpapi.so,lib/pkgconfig/other.pc}) -
    expect grep 'include/papi.h has been replaced' errors
}

a_wrong_place_is_refused() {
    rm -rf "$stage"
    ! uninstall 2>errors || fail "it succeeded"
    expect grep 'give the prefix and DESTDIR' errors
}

run_checks nothing_is_left_even_after_two_installs files_and_folders_of_others_are_untouched \
    what_another_package_put_there_later_stays a_wrong_place_is_refused
