modules = [
  '__init__.py', '__main__.py', '_constraints.py', '_estimators.py', '_evaluator.py', '_extensions.py', '_fit.py',
  '_frames.py', '_library.py', '_matching.py', '_models.py', '_population.py', '_primitives.py', '_profile.py',
  '_profiler.py', '_runs.py', '_studies.py', '_tables.py', '_tree_names.py', '_trees.py', '_tune.py',
  'py.typed',
]
package_folder = ''
if get_option('wheel')
  python = import('python').find_installation(pure: false)
  python.install_sources(modules, subdir: 'lineal')
  package_folder = python.get_install_dir() / 'lineal'
else
  foreach module : modules
    configure_file(input: module, output: module, copy: true)
  endforeach
endif

# With the profiler inside, the package needs no other library of Lineal's.
package_library = shared_library(
  '_lineal', '_reports.c',
  name_prefix: '',
  link_whole: [static_lineal, static_causal],
  link_with: tools_library,
  include_directories: includes,
  dependencies: libraries + causal_needs,
  install: get_option('wheel'),
  install_dir: package_folder,
)
package_nodes = shared_module(
  '_nodes', '_nodes.c',
  name_prefix: '',
  include_directories: public_include,
  install: get_option('wheel'),
  install_dir: package_folder,
)
package_command = executable(
  '_command', '../../src/cli/main.c', '../../src/cli/alone.c',
  link_with: command_library,
  dependencies: tools,
  install: get_option('wheel'),
  install_dir: package_folder,
)
