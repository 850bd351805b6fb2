library_sources += files(
  'adapt.c', 'adapt/cache_model.c', 'adapt/controller.c', 'admit.c', 'engine.c', 'evaluator.c',
  'fitting.c', 'generation.c', 'inspect.c', 'interpret.c', 'lexicase.c', 'machine.c', 'readouts.c', 'schedule.c',
  'selecting.c', 'stages.c', 'submit.c', 'trace_row.c', 'work.c',
)
