library_sources += files(
  'breeding.c', 'checkpoint.c', 'choice.c', 'experiment.c', 'front.c', 'generation.c', 'growth.c',
  'migration.c', 'modelling.c', 'parameters.c', 'problem.c', 'ranking.c', 'ranks.c', 'resume.c',
  'run.c', 'selection.c', 'setup.c', 'terms.c', 'tree.c', 'variation.c', 'workshop.c',
)
