library_sources += files('barrier.c', 'cgroup.c', 'phases.c', 'pool.c', 'region.c', 'topology.c')
