/* The sampler's shared object as data, so that the command needs no file beside it. */
    .section .rodata
    .global sampler_image, sampler_image_end
    .hidden sampler_image, sampler_image_end
sampler_image:
    .incbin SAMPLER
sampler_image_end:
    .section .note.GNU-stack, "", %progbits
