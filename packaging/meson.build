install_subdir('../include/lineal', install_dir: get_option('includedir'))
install_headers('../profiler/include/causal.h', '../profiler/include/causal_progress.h')
install_man('lineal.1')
install_data(
  'lineal.bash', rename: 'lineal',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
)

archives = []
foreach name, internal : {'lineal': static_lineal, 'causal': static_causal}
  archives += custom_target(
    'lib' + name + '.a',
    input: internal,
    output: 'lib' + name + '.a',
    command: [
      find_program('seal-archive'), '@INPUT@', '@OUTPUT@',
      find_program('objcopy'), find_program('ar'), cc.cmd_array(),
    ],
    install: true,
    install_dir: get_option('libdir'),
  )
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name: 'causal',
  description: 'A causal profiler for programs with named phases',
  libraries: ['-L${libdir}', '-lcausal'],
  libraries_private: ['-pthread', '-lm', '-ljansson', '-lpfm'],
)
pkgconfig.generate(
  name: 'lineal',
  description: 'A multithreaded population evaluator for linear genetic programming',
  libraries: ['-L${libdir}', '-llineal'],
  libraries_private: [
    '-lcausal', '-lhwloc', '-ljansson', '-lcsv', '-lutf8proc', '-lz', '-lpfm', '-lm',
    '-pthread',
  ],
)
