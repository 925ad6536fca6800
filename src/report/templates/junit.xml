<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" {{ totals(all_cases().as_slice(), of_the_run.as_slice())|safe }} time="{{ "{:.3}"|format(report.seconds) }}">
{%- for (name, cases) in suites %}
  <testsuite name="{{ name }}" {{ totals(cases, [].as_slice())|safe }} skipped="{{ count("skipped", cases, [].as_slice()) }}" time="{{ "{:.3}"|format(seconds(cases)) }}" timestamp="{{ report.started_at.trim_end_matches('Z') }}">
    <properties>
      <property name="verdict" value="{{ report.verdict }}"/>
      <property name="revision" value="{{ report.revision }}"/>
    {%- for warning in report.warnings %}
      <property name="warning" value="{{ warning }}"/>
    {%- endfor %}
    </properties>
  {%- for case in cases %}
    <testcase name="{{ case.name }}" classname="{{ class(case) }}" time="{{ "{:.3}"|format(case.seconds) }}"
    {%- if case.outcome == Outcome::Passed && case.earlier_attempts.is_empty() -%}
    />
    {%- else -%}
    >
      {%- if let Some(element) = element(case) %}
      <{{ element }} message="{{ message(case) }}">{{ details(case) }}</{{ element }}>
      {%- endif %}
      {%- for attempt in case.earlier_attempts %}
      <{{ attempt_element(case, attempt) }} type="{{ attempt.setback }}" message="{{ attempt.reason }}"/>
      {%- endfor %}
      {%- if case.outcome == Outcome::Warned %}
      <system-out>{{ details(case) }}</system-out>
      {%- endif %}
    </testcase>
    {%- endif %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
{%- if !of_the_run.is_empty() %}
  <testsuite name="run" {{ totals([].as_slice(), of_the_run.as_slice())|safe }} skipped="0" time="0">
  {%- for (element, message) in of_the_run %}
    <testcase name="{{ message }}" classname="run" time="0"><{{ element }} message="{{ message }}"/></testcase>
  {%- endfor %}
  </testsuite>
{%- endif %}
</testsuites>

