#!/usr/bin/env bash
# Installs from a git clone, from its tarball, and from the tarball's .deb, and counts with each.
# Each check builds on those before it. Together they run every block of docs/install.md.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/installed.inc"
# shellcheck source=ctests/harness/debian_papi.inc
. "$source/ctests/harness/debian_papi.inc"

tree=tally-$(sed -n 's/^RELEASE := //p' "$build/Makefile")
system=$scratch/system
private=$system/usr/lib/tally
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 CC="${compiler[*]}" CFLAGS=-O0
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE SOURCE_DATE_EPOCH DEBFULLNAME DEBEMAIL

manual=$source/docs/install.md

# documented HEADING NUMBER: prints that code block of the manual's section.
documented() {
    echo "$1 $2" >>"$scratch/blocks"
    awk -v wanted="$1 $2" '
        /^## / { heading = substr($0, 4); number = 0 }
        /^```/ { inside = !inside; number += inside; next }
        inside && heading " " number == wanted' "$manual" | grep .
}

# follow HEADING NUMBER
follow() {
    local block
    block=$(documented "$@")
    eval "$block"
}

# as_user HOME: where the manual's first block leaves its reader.
as_user() {
    export HOME=$scratch/$1
    eval "$(documented 'From source' 1 | grep '^export ')"
}

# The checkout may have no history, or changes that are not committed.
clone_sources() {
    local git=(git --git-dir="$scratch/origin" --work-tree="$source" -c user.name=test -c user.email=)
    need git
    git init -q --bare origin
    "${git[@]}" add --all
    "${git[@]}" commit -q -m sources
    git clone -q origin clone
}

# This build is also the small one, for which Debian has all the archives of a static program.
clone_installs_and_counts() {
    clone_sources
    mkdir clone/build
    (cd clone/build && ../configure --quiet --prefix="$scratch/cloner/tally" \
        --without-hwloc --without-libpfm FC=no)
    make -s -C clone/build -j"$(nproc)" install
    touch clone/src/untracked
    make -s -C clone/build dist
    mv "clone/build/$tree.tar.gz" .
    rm -rf clone
    flags_from "$scratch/cloner/tally/lib/pkgconfig" papi
    expect_readme_example "${flags[@]}" -Wl,-rpath,"$scratch/cloner/tally/lib"
}

wholly_static_program_counts() {
    need git
    as_user cloner
    expect_example_counts follow 'Static linking' 2
    ! ldd first || fail "it is dynamic"
    flags_from "$PKG_CONFIG_PATH" --static papi sde
    "${compiler[@]}" -static -DPUBLISH -DCOUNT -x c "$source/ctests/packaging/count_published.c.in" \
        "${flags[@]}" -o client
    ./client | expect grep -x 42
}

tarball_has_the_tracked_files_and_no_others() {
    need git
    tar -tzf "$tree.tar.gz" | sed "s|^$tree/||" | sort >packed
    git --git-dir=origin ls-files | sort | comm -13 - packed | expect diff /dev/null -
    [[ -e $source/.git ]] || return 0
    git -C "$source" --git-dir=.git ls-files | sort | comm -23 - packed | while read -r file; do
        [[ ! -e $source/$file ]] || fail "$file is missing: add it to the list in packaging/dist"
    done
}

without_git_or_autoconf() {
    local tool
    mkdir -p "$scratch/absent"
    for tool in git autoconf autoreconf autom4te; do
        printf '#!/bin/sh\necho %s >>"%s"\nexit 127\n' $tool "$scratch/called" >"$scratch/absent/$tool"
        chmod +x "$scratch/absent/$tool"
    done
    PATH=$scratch/absent:$PATH "$@"
    [[ ! -e $scratch/called ]] || fail "it called $(<"$scratch/called")"
}

tarball_installs_and_counts() {
    [[ -f $tree.tar.gz ]] || "$source/packaging/dist" "$source" "$tree"
    tar -xzf "$tree.tar.gz"
    cd "$tree"
    export HOME=$scratch/unpacker
    without_git_or_autoconf follow 'From source' 1
    cd "$scratch"
    as_user unpacker
    expect_example_counts follow pkg-config 1
    expect_loads_from "$HOME/tally/lib" first
    expect_loads_from "$HOME/tally/lib" "$(command -v tally)"
}

archive_links_as_documented() {
    as_user unpacker
    expect_example_counts follow 'Static linking' 1
    [[ $(ldd first) != *libpapi* ]] || fail "it needs the shared library"
}

cmake_works_as_documented() {
    need cmake
    as_user unpacker
    mkdir project && cd project
    cp ../examples/first.c .
    documented CMake 1 >CMakeLists.txt
    expect_example_counts follow CMake 2
    expect_loads_from "$HOME/tally/lib" build/first
}

pages_and_completion_are_found_as_documented() {
    need man
    as_user unpacker
    follow 'Manual pages and completion' 1 >pages
    expect grep -E '^PAPI_read\(3\) +Tally Manual' pages
    expect grep -E '^tally-stat\(1\) +Tally Manual' pages
    follow 'Manual pages and completion' 2
    complete -p tally
}

built_tarball_gives_the_same_tarball() {
    without_git_or_autoconf make -s -C "$tree" dist
    expect cmp "$tree.tar.gz" "$tree/$tree.tar.gz"
}

odd_folders_work() {
    local odd="$scratch/R&D's tools" folders
    folders=(prefix="$odd" libdir="$odd/lib/64 bit" includedir="$odd/C headers")
    make -s -C "$tree" -j"$(nproc)" install "${folders[@]}" DESTDIR="$scratch/a stage"
    expect_loads_from "$scratch/a stage$odd/lib/64 bit" "$scratch/a stage$odd/bin/tally"
    ! grep -r 'a stage' "$scratch/a stage" || fail "DESTDIR was written into a file"
    cp -a "$scratch/a stage$odd" "$odd"
    make -s -C "$tree" uninstall "${folders[@]}" DESTDIR="$scratch/a stage"
    rmdir "$scratch/a stage"
    flags_from "$odd/lib/64 bit/pkgconfig" papi
    expect_readme_example "${flags[@]}" -Wl,-rpath,"$odd/lib/64 bit"
    expect_cmake_project "$odd/lib/64 bit/cmake" C example.c
}

scratch_dpkg() {
    dpkg --root="$system" --log=/dev/null --force-not-root,bad-path,depends "$@"
}

# The two functions send the manual's commands to $system, in place of this machine.
# shellcheck disable=SC2317 # the manual calls them
deb_installs_and_counts() {
    need dpkg-shlibdeps
    sudo() {
        [[ "$1 $2" == 'apt-get install' ]]
        apt-get --simulate "${@:2}"
        scratch_dpkg --install "${@:3}"
    }
    pkg-config() { command pkg-config --define-variable=prefix="$private" "$@"; }
    PKG_CONFIG_LIBDIR=$system/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)/pkgconfig
    mkdir -p "$system"/{var/lib/dpkg,usr/share/man/man3}
    (cd "$tree" && export PKG_CONFIG_LIBDIR && expect_example_counts follow 'Debian package' 1)
    mv "$tree"/tally_*.deb tally.deb
    rm -rf "$tree" unpacker
    flags_from "$PKG_CONFIG_LIBDIR" tally
    expect_readme_example "${flags[@]}"
    expect_loads_from "$private/lib" example
    PATH=$system/usr/bin:$PATH tally stat -o - -e faults ./example | expect grep -E '[1-9].* faults'
    TALLY_BACKEND=timer "$system/usr/bin/tally" record -o recording ./example
    expect_cmake_project "$private" C example.c
    ! grep -rlF "$scratch" "$system/usr" || fail "the package names the folder of the build"
}

deb_depends_on_what_it_loads() {
    local depends library package
    need dpkg-shlibdeps
    depends=$(dpkg-deb --field tally.deb Depends)
    expect dpkg-checkbuilddeps -d "$depends" /dev/null
    for library in $(readelf -d "$private"/bin/{tally,papi_[!h]*} "$private"/lib/*.so | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
        [[ ! -e $private/lib/$library ]] || continue
        package=$(dpkg-query --search "*/$(dpkg-architecture -q DEB_HOST_MULTIARCH)/$library" | sed -n '1s/:.*//p')
        [[ " $depends " == *" $package "* ]] || fail "$package, for $library, is not in: $depends"
    done
    [[ ! $depends =~ papi|sde|tally ]] || fail "it depends on $depends"
}

list_deb() { dpkg-deb --fsys-tarfile tally.deb | tar -t | grep -v '/$'; }

deb_shares_no_file_with_debians_papi() {
    need dpkg-shlibdeps
    debian_papi_files >theirs 2>errors || skip "$(<errors)"
    expect grep -x ./usr/include/papi.h theirs
    list_deb | sort | comm -12 - <(sort theirs) | expect diff /dev/null -
}

deb_takes_over_no_name() {
    need dpkg-shlibdeps
    ! list_deb | grep -vE '^\./usr/(lib|share/doc)/tally/|/tally(\.pc)?$|\.[13]tally\.gz$' ||
        fail "a search for PAPI could find that"
    dpkg-deb --ctrl-tarfile tally.deb | tar -t | expect diff <(printf './%s\n' '' control md5sums) -
    dpkg-deb --field tally.deb Provides Replaces Conflicts Breaks | expect diff /dev/null -
}

deb_pages_come_after_papis() {
    need dpkg-shlibdeps
    need man
    export MANPATH=$system/usr/share/man
    man PAPIF_read | expect grep 'Tally Manual'
    echo '.TH PAPI_read 3' >"$MANPATH/man3/PAPI_read.3"
    man -w PAPI_read | expect grep 'PAPI_read\.3$'
    man 3tally PAPI_read | expect grep 'Tally Manual'
    rm "$MANPATH/man3/PAPI_read.3"
}

deb_runs_binaries_built_for_papi() {
    local tools
    need dpkg-shlibdeps
    tools=$(debian_papi_tools 2>errors) || skip "$(<errors)"
    LD_LIBRARY_PATH=$private/lib "$tools/papi_command_line" perf::PAGE-FAULTS |
        expect grep -E 'PAGE-FAULTS[[:space:]:]+[0-9]'
}

deb_is_removed_whole() {
    need dpkg-shlibdeps
    [[ -x $system/usr/bin/tally ]] || fail "it is not installed"
    scratch_dpkg --remove tally
    find "$system" -path "$system/var" -prune -o \( ! -type d -o -name '*tally*' \) -print | expect diff /dev/null -
}

readme_shows_the_example() {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```c$/,/^```$/p' "$source/README.md" | sed '1d; /^```$/,$d' | expect diff - <(readme_example)
}

every_block_of_the_manual_was_run() {
    local tool
    for tool in git cmake man dpkg-shlibdeps; do need $tool; done
    sort -u blocks
    expect_equal "the number of blocks that ran" "$(sort -u blocks | wc -l)" "$(grep -c '^```.' "$manual")"
}

cp -r "$source/examples" .
run_checks clone_installs_and_counts wholly_static_program_counts \
    tarball_has_the_tracked_files_and_no_others tarball_installs_and_counts \
    archive_links_as_documented cmake_works_as_documented pages_and_completion_are_found_as_documented \
    built_tarball_gives_the_same_tarball odd_folders_work deb_installs_and_counts \
    deb_depends_on_what_it_loads deb_shares_no_file_with_debians_papi deb_takes_over_no_name \
    deb_pages_come_after_papis deb_runs_binaries_built_for_papi deb_is_removed_whole \
    readme_shows_the_example every_block_of_the_manual_was_run
