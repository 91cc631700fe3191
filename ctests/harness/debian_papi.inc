# shellcheck shell=sh
# Debian's PAPI utilities, unpacked without their library, as binaries that we did not build.

# Prints the folder of the binaries, fetching them on first use. On failure, stderr says why.
debian_papi_tools() (
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/tally/papi-tools-$(uname -m)
    if [ ! -x "$cache/usr/bin/papi_avail" ]; then
        command -v apt-get >/dev/null || { echo "there is no apt-get" >&2; exit 1; }
        mkdir -p "${cache%/*}" && download=$(mktemp -d "$cache.XXXXXX") || exit 1
        trap 'rm -rf "$download"' EXIT
        (cd "$download" && timeout 120 apt-get -qq download papi-tools) >"$download/log" 2>&1 || {
            echo "apt-get cannot download papi-tools: $(tail -n 1 "$download/log")" >&2
            exit 1
        }
        dpkg -x "$download"/papi-tools_*.deb "$download/root" || exit 1
        # The rename is atomic, and fails harmlessly if a parallel test was first.
        mv -T "$download/root" "$cache" 2>/dev/null || [ -x "$cache/usr/bin/papi_avail" ] ||
            { echo "$cache is damaged; remove it" >&2; exit 1; }
    fi
    echo "$cache/usr/bin"
)

# Prints the names of the files in all of Debian's PAPI packages. On failure, stderr says why.
debian_papi_files() (
    list=${XDG_CACHE_HOME:-$HOME/.cache}/tally/papi-files-$(uname -m)
    if [ ! -f "$list" ]; then
        mkdir -p "${list%/*}" && download=$(mktemp -d "$list.XXXXXX") && cd "$download" || exit 1
        trap 'rm -rf "$download"' EXIT
        timeout 120 apt-get -qq download '?source-package(^papi$)' >log 2>&1 ||
            { echo "apt-get cannot download PAPI's packages: $(tail -n 1 log)" >&2; exit 1; }
        for package in *.deb; do dpkg-deb --fsys-tarfile "$package" | tar -t >>list || exit 1; done
        mv list "$list"
    fi
    cat "$list"
)
