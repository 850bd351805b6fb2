library_sources += files(
  'barrier.c', 'cgroup.c', 'hardware.c', 'ledger.c', 'phases.c', 'pool.c',
  'region.c', 'topology.c', 'virtual.c',
)
