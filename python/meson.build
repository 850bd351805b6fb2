# The package is also laid out in the build folder, for the tests and the benchmarks.
subdir('lineal')
