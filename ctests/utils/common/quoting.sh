#!/usr/bin/env bash
# Tests that any text survives CSV and XML, through a program that quotes its arguments.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

# The objects may need their flags to link, as with a sanitizer.
read -ra compiler < <(sed -nE 's/^(CC|CFLAGS) := //p' "$build/Makefile" | xargs)
"${compiler[@]}" -I"$(dirname "$0")/../../../utils" -x c "$(dirname "$0")/quote.c.in" -x none \
    "$build"/obj/utils/common/{quoting,heap,json_text}.o -ljansson -o "$scratch/quote" || exit 2

csv_keeps_separators_and_quotes() {
    run "$scratch/quote" csv plain 'a,b' 'say "x"' $'two\nlines' ''
    expect_parsed csv "rows == [['plain', 'a,b', 'say \"x\"', 'two\\nlines', '']]"
}

csv_holds_no_formula() {
    run "$scratch/quote" csv '=1+1' +1 -1 @A1 1-1
    expect_parsed csv "rows == [[\"'=1+1\", \"'+1\", \"'-1\", \"'@A1\", '1-1']]"
    run "$scratch/quote" csv ' =1' '"=1' $'\t1' 'a;=1' 'a; @b;c'
    expect_parsed csv "rows == [[\"' =1\", '\\'\"=1', \"'\\t1\", \"a;'=1\", \"a;' @b;c\"]]"
}

xml_keeps_markup_and_line_breaks() {
    run "$scratch/quote" xml '<a b="c">&amp;' $'\'\t\r\n' $'\303\251'
    expect_parsed xml "[i.get('text') for i in root] == ['<a b=\"c\">&amp;', '\\'\\t\\r\\n', '\\xe9']"
}

xml_replaces_what_it_cannot_hold() {
    run "$scratch/quote" xml $'a\001b' $'a\377b' $'a\357\277\277b'
    expect_parsed xml "[item.get('text') for item in root] == ['a\\ufffdb'] * 3"
}

run_checks csv_keeps_separators_and_quotes csv_holds_no_formula \
    xml_keeps_markup_and_line_breaks xml_replaces_what_it_cannot_hold
