command_sources = files(
  'bench.c', 'compare.c', 'config.c', 'eval.c', 'evolving.c', 'export.c', 'files.c', 'flags.c',
  'forecast.c', 'history.c', 'launch.c', 'model.c', 'output.c', 'predict.c', 'profile.c', 'progress.c',
  'render.c', 'replay.c', 'run.c', 'topology.c', 'trace.c', 'tune.c', 'warnings.c', 'whatif.c',
  'fit.c', 'workload.c',
)

build_flags = ['-O' + get_option('optimization')] + arithmetic_flags + get_option('c_args')
build_flags += get_option('b_lto') ? ['-flto'] : []
build_flags += get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=@0@'.format(get_option('b_sanitize'))]
command_sources += vcs_tag(
  input: configure_file(
    input: 'build.c.in',
    output: 'build.c.in',
    configuration: {
      'COMPILER': cc.get_id() + ' ' + cc.version(),
      'FLAGS': ' '.join(build_flags).replace('\\', '\\\\').replace('"', '\\"'),
    },
  ),
  output: 'build.c',
  # Naming the repository keeps an unpacked release from taking the commit of one around it.
  command: ['git', '-C', meson.project_source_root(), '--git-dir=.git', 'describe', '--always', '--dirty'],
  replace_string: 'COMMIT_HERE',
  fallback: 'unknown',
)
