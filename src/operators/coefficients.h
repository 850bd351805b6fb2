/* Written by coefficients.sollya. Terms go from the lowest power up. */
#pragma once

#include <stdint.h>

#if IN_DOUBLE
static const Real pi_parts[] = {0x1.921fb54442d18p1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106};
static const Real ln2_parts[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
static const Real exp_terms[] = {0x1p0,
                                 0x1.000000000000cp-1,
                                 0x1.555555555551bp-3,
                                 0x1.555555554fe66p-5,
                                 0x1.111111111fa07p-7,
                                 0x1.6c16c185e9d9ap-10,
                                 0x1.a01a01558a2d4p-13,
                                 0x1.a019961366b05p-16,
                                 0x1.71dec6227e856p-19,
                                 0x1.28b0a153d9e31p-22,
                                 0x1.ae14720bbbabfp-26};
static const Real pow_exp_terms[] = {
    0x1.000000000000ap-1,  0x1.55555555554fep-3,  0x1.55555555506bap-5,  0x1.1111111126b3p-7,
    0x1.6c16c18477afp-10,  0x1.a01a012ff2954p-13, 0x1.a019995cdc321p-16, 0x1.71df18e24f005p-19,
    0x1.28adfefac7716p-22, 0x1.ad93040c2fd2fp-26};
static const Real log_terms[] = {0x1.5555555555592p-2, 0x1.999999997ff41p-3, 0x1.24924941de7bap-3,
                                 0x1.c71c5216a7ebdp-4, 0x1.74663c7d6da75p-4, 0x1.39a1f25e268f1p-4,
                                 0x1.2f036e00d5909p-4};
static const Real pow_log_terms[] = {
    0x1.5555555555555p-2, 0x1.9999999999d0cp-3, 0x1.249249243a015p-3, 0x1.c71c724ac5846p-4,
    0x1.745ce1fae299bp-4, 0x1.3b201c34d4d74p-4, 0x1.0f67f7abd5cedp-4, 0x1.0f07bc25fefdcp-4};
static const Real sin_terms[] = {
    -0x1.5555555555555p-3,  0x1.11111111110c8p-7,  -0x1.a01a01a014d7ap-13, 0x1.71de3a52a150ap-19,
    -0x1.ae6454d4e0d0ep-26, 0x1.6123cd2a63ef7p-33, -0x1.ae438f5dc350ap-41, 0x1.8833f712d7404p-49};
static const Real tanh_terms[] = {0x1.555555555553ep-2, -0x1.6c16c16bebc8cp-6, 0x1.1566aaf240f7bp-9,
                                  -0x1.bbd41c3470ae4p-13, 0x1.63768db5e56c4p-16};
static const Real asin_terms[] = {
    0x1.555555555539p-3,  0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5,  0x1.f1c72c38fb342p-6,
    0x1.6e89f440197a7p-6, 0x1.1c6be1a687738p-6, 0x1.c6fdc1aaa5332p-7,  0x1.8ec2fca60444ep-7,
    0x1.abcf5cd7c4303p-8, 0x1.3ff4a990b2acep-6, -0x1.09d32833a132cp-6, 0x1.056d6c813a1d3p-5};
static const Real atan_terms[] = {
    -0x1.5555555555526p-2, 0x1.99999999955b4p-3,  -0x1.249249237f57dp-3,  0x1.c71c717fcf76dp-4,
    -0x1.745d11ae74c7ap-4, 0x1.3b13669a2a046p-4,  -0x1.110e5126fd016p-4,  0x1.e1bba66c1a2fap-5,
    -0x1.ae5e72c0e6067p-5, 0x1.82dad79d15981p-5,  -0x1.59a3ff2ac4fc7p-5,  0x1.2c2e5ccfdc298p-5,
    -0x1.e9fa0da6a966fp-6, 0x1.683cc98510659p-6,  -0x1.c78fcd55f7221p-7,  0x1.d7b927bf7091ep-8,
    -0x1.7a399ad910373p-9, 0x1.b3facbd61b306p-11, -0x1.3f364d54ab0ccp-13, 0x1.bbed9f8c39537p-17};
static const uint64_t inverse_pi[] = {
    0x0000000000000000, 0x517cc1b727220a94, 0xfe13abe8fa9a6ee0, 0x6db14acc9e21c820,
    0xff28b1d5ef5de2b0, 0xdb92371d2126e970, 0x0324977504e8c90e, 0x7f0ef58e5894d39f,
    0x74411afa975da242, 0x74ce38135a2fbf20, 0x9cc8eb1cc1a99cfa, 0x4e422fc5defc941d,
    0x8ffc4bffef02cc07, 0xf79788c5ad05368f, 0xb69b3f6793e584db, 0xa7a31fb34f2ff516,
    0xba93dd63f5f2f8bd, 0x9e839cfbc5294975, 0x35fdafd88fc6ae84, 0x2b0198237e3db5d5};
static const uint64_t fixed_pi[] = {0x6487ed5110b4611a};
#else
static const Real pi_parts[] = {0x1.921fb4p1, 0x1.4442dp-23, 0x1.846988p-47};
static const Real ln2_parts[] = {0x1.62e4p-1, 0x1.7f7d1cp-20};
static const Real exp_terms[] = {0x1.fffff6p-1, 0x1.fffdc6p-2, 0x1.555a8p-3, 0x1.573a22p-5,
                                 0x1.0f9fb6p-7};
static const Real pow_exp_terms[] = {0x1.fffffap-2, 0x1.555492p-3, 0x1.555a26p-5, 0x1.12398p-7,
                                     0x1.694ca6p-10};
static const Real log_terms[] = {0x1.55557ap-2, 0x1.995ed8p-3, 0x1.31e044p-3};
static const Real pow_log_terms[] = {0x1.555554p-2, 0x1.999bd4p-3, 0x1.23f1ap-3, 0x1.ec1e4p-4};
static const Real sin_terms[] = {-0x1.555548p-3, 0x1.110e3ep-7, -0x1.9f551p-13, 0x1.5c2dd6p-19};
static const Real tanh_terms[] = {0x1.55551ep-2, -0x1.6aa3e4p-6};
static const Real asin_terms[] = {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6,
                                  0x1.5959aap-5};
static const Real atan_terms[] = {-0x1.5554dcp-2, 0x1.9978eep-3, -0x1.230abp-3,  0x1.b4dfdcp-4,
                                  -0x1.3553f4p-4, 0x1.61f756p-5, -0x1.0c23fep-6, 0x1.7ec1c4p-9};
#endif
