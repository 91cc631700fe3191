# shellcheck shell=bash
# What pmu-vm and pmu-vm-x86 share: the folders that a guest sees, and the job that it runs.

# shellcheck disable=SC2034 # for the scripts that source this file
guest_cache=${PMU_VM_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/pmu-vm}
shares=()

die() { echo "${0##*/}: $*" >&2; exit 2; }

usage() { sed -n '2,/^set /s/^# \{0,1\}//p' "$0"; exit 2; }

quote() { local word; for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done; }

# add_share TAG FOLDER [,OPTION]: appends QEMU's options for one folder to `shares`.
add_share() {
    shares+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}"
        -device "virtio-9p-device,fsdev=$1,mount_tag=$1")
}

# begin_job FOLDER...: makes the folder $job, whose script "boot" begins by mounting those folders.
begin_job() {
    local folder count=0
    job=$(mktemp -d)
    trap 'rm -rf "$job"' EXIT
    chmod 755 "$job"
    add_share job "$job"
    for folder; do
        add_share "dir$((++count))" "$folder"
        echo "share dir$count $(quote "$folder") ,cache=mmap"
    done >"$job/boot"
}

# write_command VARIABLES COMMAND...: writes the script "command", which "boot" is to run.
write_command() {
    printf 'export %s\ncd %s && %s\necho $? >/tmp/.status\n' "$1" "$(quote "$PWD")" "$(quote "${@:2}")" \
        >"$job/command"
}

job_status() {
    [[ -s $job/status ]] || die "the guest stopped before the command ended"
    return "$(<"$job/status")"
}
