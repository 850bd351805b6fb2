library_sources += files(
  'advance.c', 'breeding.c', 'checkpoint/file.c', 'checkpoint/restore.c', 'generation.c',
  'islands/islands.c', 'islands/migration.c', 'islands/ranks.c', 'language.c', 'linear/linear.c',
  'linear/boolean.c', 'linear/variation.c', 'notices.c', 'parameters.c', 'results.c', 'select/elites.c',
  'select/front.c', 'select/lexicase.c', 'select/tournament.c', 'selection.c', 'setup.c', 'terms/brood.c',
  'terms/growth.c', 'terms/modelling.c', 'terms/problem.c', 'terms/terms.c', 'terms/tree.c',
  'terms/bounds.c', 'terms/choice.c', 'terms/contenders.c', 'terms/listing.c', 'terms/noise.c',
  'terms/variation.c', 'terms/conversion.c', 'terms/formulas.c',
  'terms/guesses.c', 'terms/polish.c', 'terms/sampling.c', 'laws/pieces.c', 'laws/proposals.c',
  'laws/walk.c', 'stopping.c',
)
