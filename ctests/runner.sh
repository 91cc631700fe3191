# shellcheck shell=sh
# Sourced by the test runners, on the host and under the guest's busybox.

# run_program LABEL COMMAND...: prints COMMAND's results as "PASS LABEL/name". A program that
# reports nothing, or ends badly without naming a failed test, is a failure itself.
run_program() (
    label=$1
    shift
    { "$@" 2>&1 </dev/null && printf '\nEXIT 0\n' || printf '\nEXIT %s\n' $?; } |
        awk -v label="$label" -v command="$*" '
            /^EXIT [0-9]+$/ { status = $2; next }
            /^FAIL / { failures++ }
            /^(PASS|FAIL|SKIP) / { results++; $0 = $1 " " label "/" substr($0, 6) }
            NF { print; fflush() }
            END {
                if (status > 1 || (status == 1 && !failures))
                    print "FAIL " label "/program: " command " ended with status " status
                else if (!results)
                    print "FAIL " label "/program: " command " ran no test"
            }'
)

# run_scripts LABEL CTESTS BUILD: runs the test scripts, those in ftests/ too. The guest has no
# bash, compiler or Python, so only scripts that begin with "#!/bin/sh" run there.
run_scripts() (
    for script in "$2"/*/*.sh "$2"/../ftests/*.sh; do
        [ -x "$script" ] || continue
        [ -z "${PMU_VM:-}" ] || [ "$(head -n 1 "$script")" = '#!/bin/sh' ] || continue
        if [ -n "${PMU_VM:-}" ]; then run_program "$1" "$script" "$3"; else run_program "$1" timeout 600 "$script" "$3"; fi
    done
)

# The caller's own settings must not decide what is tested.
unset TALLY_BACKEND TALLY_PARK TALLY_QUIET TALLY_ESTIMATES
