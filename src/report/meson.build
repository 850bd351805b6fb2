tools_sources += files(
  'chart.c', 'compare.c', 'html.c', 'json.c', 'profile_html.c', 'profile_json.c', 'profile_text.c',
  'run.c', 'run_html.c', 'suite.c', 'terminal.c', 'tune.c', 'verdict.c',
)
