#!/bin/sh
# Tests of papi_xml_event_info.
# shellcheck source=ctests/harness/checks.inc
. "$(dirname "$0")/../../harness/checks.inc"

the_document_describes_machine_and_events() {
    run_on_synthetic_machine papi_xml_event_info
    expect_line '^  <totalCPUs value="24"/>$'
    expect_line '^    <event index="59" name="PAPI_TOT_CYC" desc=".+">$'
    expect_parsed xml "root.tag == 'eventinfo'" "root.find('hardware/nodes').get('value') == '4'" \
        "[kind.get('type') for kind in root.find('component')] == ['NATIVE', 'PRESET']" \
        "root.find('component/eventset/event[@name=\"perf::PAGE-FAULTS\"]').get('desc')"
}

flags_choose_the_kind_and_the_component() {
    run_on_timer papi_xml_event_info -p
    expect_line 'name="PAPI_TOT_CYC"'
    expect_no_line 'NATIVE|PAPI_TOT_INS'
    run_on_timer papi_xml_event_info -n -c 0
    expect_line 'name="perf::PAGE-FAULTS"'
    expect_no_line PRESET
    expect_equal components "$(grep '<component' "$out")" '<component index="0" type="CPU" id="timer">'
    expect_bad_numbers papi_xml_event_info -c 99
}

given_events_narrow_the_list() {
    run papi_xml_event_info perf::PAGE-FAULTS
    expect_line 'name="perf::MINOR-FAULTS"'
    expect_no_line 'name="perf::PAGE-FAULTS"'
    run_with_status 1 papi_xml_event_info NO_SUCH_EVENT
    expect_error NO_SUCH_EVENT
    expect_no_line .
}

markup_in_a_name_stays_text() {
    run_with_cpu_model '&quot;/&gt;&lt;b&gt;&amp;' papi_xml_event_info -p
    expect_line '^  <model string="&quot;/&gt;&lt;b&gt;&amp;"/>$'
    expect_parsed xml "root.find('hardware/model').get('string') == '\"/><b>&'"
}

json_has_the_same_events() {
    run_on_timer papi_xml_event_info --json -p -c 0
    expect_json "list(named) == ['timer']" "'natives' not in named['timer']" \
        "'PAPI_TOT_CYC' in [event['name'] for event in named['timer']['presets']]"
}

run_checks the_document_describes_machine_and_events flags_choose_the_kind_and_the_component \
    given_events_narrow_the_list markup_in_a_name_stays_text json_has_the_same_events
