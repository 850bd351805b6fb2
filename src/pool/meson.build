library_sources += files('barrier.c', 'cgroup.c', 'hardware.c', 'phases.c', 'pool.c', 'region.c', 'topology.c')
