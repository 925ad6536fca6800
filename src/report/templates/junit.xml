<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="relay-conformance" {{ totals(all().as_slice(), of_the_run.as_slice())|safe }} time="{{ "{:.3}"|format(report.seconds) }}">
{%- for (name, cases) in suites %}
  <testsuite name="{{ name }}" {{ totals(cases, [].as_slice())|safe }} time="{{ "{:.3}"|format(seconds(cases)) }}" timestamp="{{ report.started_at.trim_end_matches('Z') }}">
    <properties>
      <property name="verdict" value="{{ report.verdict }}"/>
      <property name="revision" value="{{ report.revision }}"/>
    </properties>
  {%- for case in cases %}
    <testcase name="{{ case.name }}" classname="{{ class(case) }}" file="{{ case.file }}" line="{{ case.line }}" time="{{ "{:.3}"|format(case.seconds) }}"
    {%- if let Some(element) = element(case) -%}
    >
      <{{ element }} message="{{ message(case) }}">{{ details(case) }}</{{ element }}>
    </testcase>
    {%- else if case.outcome == Outcome::Warned -%}
    >
      <system-out>{{ details(case) }}</system-out>
    </testcase>
    {%- else -%}
    />
    {%- endif %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
{%- if !of_the_run.is_empty() %}
  <testsuite name="run" {{ totals([].as_slice(), of_the_run.as_slice())|safe }} time="0">
  {%- for (element, message) in of_the_run %}
    <testcase name="{{ message }}" classname="run" time="0"><{{ element }} message="{{ message }}"/></testcase>
  {%- endfor %}
  </testsuite>
{%- endif %}
</testsuites>

