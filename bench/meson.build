harness = static_library('harness', 'harness.c', dependencies: tools)
foreach name : ['adapt', 'cache', 'evaluator', 'functions', 'growth', 'native', 'profiler', 'race', 'tables']
  executable(name, name + '.c', link_with: harness, dependencies: tools)
endforeach
executable('causal', 'causal.c', 'causal_programs.c', link_with: harness, dependencies: tools)
