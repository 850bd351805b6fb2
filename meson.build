project(
  'lineal', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DLINEAL_VERSION="@0@"'.format(meson.project_version()),
  # Every operator rounds once, on every path. Never add -ffast-math or -march here.
  '-ffp-contract=off', '-fno-math-errno',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla',
  '-Wno-missing-field-initializers',
  language: 'c',
)

threads = dependency('threads')
libm = cc.find_library('m')

subdir('profiler')
subdir('src')

# The command lands in the top of the build folder.
command = executable('lineal', command_sources, dependencies: tools, install: true)
install_subdir('include/lineal', install_dir: get_option('includedir'))

if not meson.is_subproject()
  subdir('bench')
  subdir('examples')
  subdir('tests')
endif
