library_sources += files(
  'backend.c', 'bits.c', 'doubles.c', 'ir/bounds.c', 'ir/own.c', 'ir/plan.c', 'ir/share.c', 'ir/speculation.c',
  'jit/pages.c', 'probe.c', 'results.c', 'scalar/scalar.c',
)
if host_machine.cpu_family() == 'x86_64'
  library_sources += files('jit/fragment.c', 'jit/native.c', 'jit/recipe.c', 'jit/stencil.c', 'jit/uses.c')
endif
vector_sources += files('vector/doubles.c', 'vector/interpreter.c')
