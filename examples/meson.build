pipeline_example = executable('image_pipeline', 'image_pipeline.c', dependencies: causal_dep)
evolution_example = executable('own_evolution', 'own_evolution.c', dependencies: lineal_dep)
executable('fit_table', 'fit_table.c', dependencies: lineal_dep)
executable('frames', 'frames.c', dependencies: dependency('openmp', required: false))
