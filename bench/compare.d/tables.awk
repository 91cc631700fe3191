# Turns the lines that `measure` prints into Markdown.
BEGIN {
    FS = "|"
    title["read"] = "Read"
    title["accum"] = "Accum"
    title["reset"] = "Reset"
    title["start_stop"] = "Start + stop"
    title["region"] = "Region"
    title["first_reading"] = "Init to first reading"
    title["getppid_read"] = "Read after other work"
    title["getppid_start_getppid_stop"] = "Start + stop after other work"
    title["region_by_variable"] = "Region named by a variable"
    title["empty_pair"] = "Counted between start and stop"
    title["real_nsec"] = "`PAPI_get_real_nsec`"
    title["floor_read_syscall"] = "Bare read(2)"
    # The other work is getppid(2), whose own cost is taken off.
    spacers["getppid_read"] = 1
    spacers["getppid_start_getppid_stop"] = 2
}

NF == 7 {
    if (!(($1, $2) in row_of)) {
        row_of[$1, $2] = ++rows
        cpu[rows] = $1
        set[rows] = $2
        is_headline[rows] = $3 ~ /readme/
    }
    row = row_of[$1, $2]
    is_ratio[$5] = $7 != ""
    costs[row, $4, $5] = is_ratio[$5] ? $7 : $6
    if ($5 == "floor_read_syscall") costs[row, $4, $5] = $6
    is_timed = is_timed || $7 != ""
}

function cost(row, library, call) {
    return costs[row, library, call] - spacers[call] * costs[row, library, "getppid"]
}

function shown(row, library, call,    number) {
    if (!((row, library, call) in costs)) return "-"
    number = cost(row, library, call)
    if (is_ratio[call] && call != "floor_read_syscall") return sprintf("%.2f", number)
    if (call == "first_reading") number = int(number / 1000 + 0.5) * 1000
    number = sprintf("%.0f", number)
    while (number ~ /[0-9][0-9][0-9][0-9]/) sub(/[0-9][0-9][0-9]($|,)/, ",&", number)
    return number (is_timed ? " ns" : "")
}

function cell(row, call) {
    if (call == "floor_read_syscall") return shown(row, "tally", call)
    if ((row, "papi", call) in costs && cost(row, "tally", call) > 0 &&
        cost(row, "tally", call) >= cost(row, "papi", call))
        slower[row, call] = 1
    return shown(row, "tally", call) " / " shown(row, "papi", call)
}

function table(names, only_headlines,    calls, count, line, rule, row, i) {
    count = split(names, calls, " ")
    line = is_timed ? "| Set |" : "| Set | CPU |"
    rule = is_timed ? "|---|" : "|---|---|"
    for (i = 1; i <= count; i++) {
        line = line " " title[calls[i]] " |"
        rule = rule "---:|"
    }
    print line "\n" rule
    for (row = 1; row <= rows; row++) {
        if (only_headlines && !is_headline[row]) continue
        line = "| " set[row] " |" (is_timed ? "" : " " cpu[row] " |")
        for (i = 1; i <= count; i++) line = line " " cell(row, calls[i]) " |"
        print line
    }
    print ""
}

function list_slower(names,    calls, count, list, row, i) {
    count = split(names, calls, " ")
    for (row = 1; row <= rows; row++) {
        list = ""
        for (i = 1; i <= count; i++)
            if ((row, calls[i]) in slower) list = list (list ? "; " : "") title[calls[i]]
        if (list) print "Not faster than PAPI with " set[row] " (" cpu[row] "): " list ".\n"
    }
}

END {
    main = "read accum reset start_stop region first_reading"
    rest = "getppid_read getppid_start_getppid_stop region_by_variable empty_pair real_nsec floor_read_syscall"
    table(main)
    table(rest)
    list_slower(main " " rest)
    for (row = 1; row <= rows; row++) has_headlines = has_headlines || is_headline[row]
    if (!has_headlines) exit
    print "For the README:\n"
    table("read start_stop region first_reading", 1)
}
