library_sources += files(
  'advance.c', 'breeding.c', 'checkpoint/file.c', 'checkpoint/restore.c', 'choice/choice.c', 'choice/listing.c',
  'choice/modelling.c', 'choice/sweeps.c', 'choice/tidying.c', 'formulas/effort.c', 'formulas/guesses.c', 'formulas/matching.c',
  'formulas/offspring.c', 'formulas/pieces.c', 'formulas/proposals.c', 'formulas/quotients.c', 'formulas/refinement.c',
  'formulas/steps.c', 'formulas/walk.c', 'generation.c', 'islands/islands.c',
  'islands/migration.c', 'islands/ranks.c', 'language.c', 'linear/boolean.c', 'linear/linear.c', 'linear/variation.c',
  'parameters.c', 'problem/conversion.c', 'problem/problem.c', 'problem/rows.c', 'problem/samples.c',
  'problem/constraints.c', 'problem/weights.c', 'choice/notes.c', 'terms/convergence.c',
  'results.c', 'select/elites.c', 'select/front.c', 'select/lexicase.c', 'select/tournament.c', 'selection.c',
  'setup.c', 'stopping.c', 'terms/growth.c', 'terms/screening.c', 'terms/terms.c', 'terms/variation.c',
)
