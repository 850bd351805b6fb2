pipeline_example = executable('image_pipeline', 'image_pipeline.c', dependencies: causal_dep)
