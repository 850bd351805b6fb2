library_sources += files(
  'adapt.c', 'adapt/cache_model.c', 'adapt/controller.c', 'admit.c', 'engine.c', 'evaluator.c',
  'generation.c', 'inspect.c', 'interpret.c', 'machine.c', 'readouts.c', 'schedule.c', 'stages.c', 'submit.c',
  'trace_row.c', 'work.c',
)
library_sources += files('notices.c')
