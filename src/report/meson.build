tools_sources += files(
  'advice.c', 'axis.c', 'chart.c', 'compare.c', 'document.c', 'forecast.c', 'html.c', 'json.c', 'overlay.c', 'profile.c',
  'classes.c', 'fit.c', 'plots.c', 'profile_charts.c', 'profile_json.c', 'run.c', 'run_html.c', 'run_json.c', 'run_text.c',
  'study.c', 'study_charts.c', 'suite.c', 'terminal.c', 'tune.c',
  'verdict.c',
)
