project(
  'lineal', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'b_ndebug=true'],
)

cc = meson.get_compiler('c')
# Every operator rounds once, on every path. Never add -ffast-math or -march here.
arithmetic_flags = ['-ffp-contract=off', '-fno-math-errno']
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DLINEAL_VERSION="@0@"'.format(meson.project_version()),
  arithmetic_flags,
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
mpi_wanted = installs_c and get_option('mpi').allowed()
mpi_sources = files('src/cli/main.c', 'src/cli/mpi.c')
mpich = dependency('mpich', required: false, include_type: 'system')
mpi = get_option('mpich') ? mpich : dependency('mpi', language: 'c', required: false, include_type: 'system')
mpi = mpi.found() ? mpi : mpich
assert(mpi.found() or not (installs_c and get_option('mpi').enabled()), 'MPI was asked for, and not found')
mpi_commands = []
if mpi.found() and mpi_wanted
  mpi_commands += executable(
    'lineal-mpi', mpi_sources, link_with: command_library, dependencies: [tools, mpi], install: true,
  )
endif
# For the tests, where both kinds of MPI are installed.
if mpich.found() and mpi_wanted
  mpi_commands += executable(
    'lineal-mpich', mpi_sources, link_with: command_library, dependencies: [tools, mpich], build_by_default: false,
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
