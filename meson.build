project(
  'lineal', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=true'],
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

# A wheel holds the Python package alone.
installs_c = not get_option('wheel') and not meson.is_subproject()

subdir('profiler')
subdir('src')

# The command lands in the top of the build folder.
command_library = static_library('command', command_sources, link_with: whatif_library, dependencies: tools)
command = executable(
  'lineal', 'src/cli/main.c', 'src/cli/alone.c',
  link_with: command_library, dependencies: tools, install: installs_c,
)
mpi = dependency('mpi', language: 'c', required: installs_c ? get_option('mpi') : false, include_type: 'system')
mpi_commands = []
if mpi.found() and installs_c
  mpi_commands += executable(
    'lineal-mpi', 'src/cli/main.c', 'src/cli/mpi.c',
    link_with: command_library, dependencies: [tools, mpi], install: true,
  )
endif

if not meson.is_subproject()
  subdir('python')
endif
if installs_c
  subdir('packaging')
  subdir('bench')
  subdir('examples')
  if get_option('tests').allowed()
    subdir('tests')
  endif
endif
