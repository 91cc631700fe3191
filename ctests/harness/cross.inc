# shellcheck shell=bash
# The other machines that Tally is built for, and Debian's packages for them, fetched without root.

# describe_machine ARCH: sets triplet and emulator, or fails for an unknown machine.
# shellcheck disable=SC2034 # for the scripts that source this file
describe_machine() {
    case $1 in
    arm64) triplet=aarch64-linux-gnu emulator=qemu-aarch64 ;;
    armhf) triplet=arm-linux-gnueabihf emulator=qemu-arm ;;
    mips64el) triplet=mips64el-linux-gnuabi64 emulator=qemu-mips64el ;;
    ppc64el) triplet=powerpc64le-linux-gnu emulator=qemu-ppc64le ;;
    s390x) triplet=s390x-linux-gnu emulator=qemu-s390x ;;
    *) return 1 ;;
    esac
}

# What a cross-build links with.
sysroot_libraries=(libc6-dev libpfm4-dev libhwloc-dev libcunit1-dev libdw-dev libjansson-dev
    libiberty-dev libyajl-dev)

# foreign_apt ARCH WORK TOOL ARGUMENT...: runs an apt tool against package lists in the folder
# WORK, leaving the host's untouched.
foreign_apt() {
    "$3" -qq -oAPT::Architecture="$1" -oAPT::Architectures="$1" -oAPT::Sandbox::User="$(id -un)" \
        -oDebug::NoLocking=1 -oDir::State::Lists="$2/lists" -oDir::State::status="$2/status" \
        -oDir::Cache="$2/cache" "${@:4}"
}

# unpack FOLDER DEB...
unpack() { local deb; for deb in "${@:2}"; do dpkg -x "$deb" "$1"; done; }

# fetch_sysroot ARCH WORK SYSROOT PACKAGE...: unpacks the packages and what they depend on.
fetch_sysroot() {
    local link
    mkdir -p "$2"/{lists/partial,cache/archives/partial}
    : >"$2/status"
    foreign_apt "$1" "$2" apt-get update
    foreign_apt "$1" "$2" apt-get install -y -d --no-install-recommends "${@:4}"
    unpack "$3" "$2"/cache/archives/*.deb
    # Absolute links would point at the host's libraries.
    find "$3" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$3$(readlink "$link")" "$link"
    done
}

# cached_sysroot ARCH: prints the sysroot, which the first call fetches.
cached_sysroot() (
    set -e
    home=${XDG_CACHE_HOME:-$HOME/.cache}/tally-cross/$1
    # libc-bin has the locale C.UTF-8, whose files depend on the byte order.
    packages=("${sysroot_libraries[@]}" libc-bin)
    mkdir -p "$home"
    exec 9>"$home/lock"; flock 9
    if [[ $(cat "$home/ready" 2>/dev/null) != "${packages[*]}" ]]; then
        rm -rf "$home"/{ready,apt,sysroot}
        fetch_sysroot "$1" "$home/apt" "$home/sysroot" "${packages[@]}" >&2
        rm -rf "$home/apt"
        echo "${packages[*]}" >"$home/ready"
    fi
    echo "$home/sysroot"
)
