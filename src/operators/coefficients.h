/* Written by coefficients.sollya. Terms go from the lowest power up. */
#pragma once

#if IN_DOUBLE
static const Real pi_parts[] = {0x1.921fb54442d18p1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106};
static const Real ln2_parts[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
static const Real exp_terms[] = {0x1p0,
                                 0x1.000000000000cp-1,
                                 0x1.555555555551bp-3,
                                 0x1.555555554fe66p-5,
                                 0x1.111111111fa07p-7,
                                 0x1.6c16c185e9d99p-10,
                                 0x1.a01a01558a2d1p-13,
                                 0x1.a019961366fecp-16,
                                 0x1.71dec6227f3b9p-19,
                                 0x1.28b0a1537b248p-22,
                                 0x1.ae14720a3de1fp-26};
static const Real pow_exp_terms[] = {
    0x1.000000000000ap-1,  0x1.55555555554fep-3,  0x1.55555555506bap-5,  0x1.1111111126b3p-7,
    0x1.6c16c18477aefp-10, 0x1.a01a012ff2944p-13, 0x1.a019995cdc7a7p-16, 0x1.71df18e2549e2p-19,
    0x1.28adfefa75cap-22,  0x1.ad9303fd4d2cap-26};
static const Real log_terms[] = {0x1.5555555555592p-2, 0x1.999999997ff41p-3, 0x1.24924941de7bap-3,
                                 0x1.c71c5216a7ebcp-4, 0x1.74663c7d6daeep-4, 0x1.39a1f25e2558p-4,
                                 0x1.2f036e00e6597p-4};
static const Real pow_log_terms[] = {
    0x1.5555555555555p-2, 0x1.9999999999d0cp-3, 0x1.249249243a015p-3, 0x1.c71c724ac5846p-4,
    0x1.745ce1fae29a2p-4, 0x1.3b201c34d4a1ap-4, 0x1.0f67f7abde2d1p-4, 0x1.0f07bc25919ddp-4};
static const Real sin_terms[] = {
    -0x1.5555555555555p-3,  0x1.11111111110c8p-7,  -0x1.a01a01a014d7ap-13, 0x1.71de3a52a150ap-19,
    -0x1.ae6454d4e0d0ep-26, 0x1.6123cd2a63ef7p-33, -0x1.ae438f5dc350ap-41, 0x1.8833f712d7404p-49};
static const Real tanh_terms[] = {0x1.555555555553ep-2, -0x1.6c16c16bebc8cp-6, 0x1.1566aaf240f87p-9,
                                  -0x1.bbd41c3474c58p-13, 0x1.63768db88bf9ep-16};
static const Real asin_terms[] = {
    0x1.555555555539p-3,  0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5,  0x1.f1c72c38fb342p-6,
    0x1.6e89f440197a7p-6, 0x1.1c6be1a687738p-6, 0x1.c6fdc1aaa5333p-7,  0x1.8ec2fca604435p-7,
    0x1.abcf5cd7c44fp-8,  0x1.3ff4a990b2876p-6, -0x1.09d32833a0d88p-6, 0x1.056d6c8139f23p-5};
static const Real atan_terms[] = {
    -0x1.5555555555526p-2, 0x1.99999999955b4p-3,  -0x1.249249237f57dp-3,  0x1.c71c717fcf76dp-4,
    -0x1.745d11ae74c7ap-4, 0x1.3b13669a2a047p-4,  -0x1.110e5126fd02dp-4,  0x1.e1bba66c1a4b8p-5,
    -0x1.ae5e72c0e6984p-5, 0x1.82dad79d1736p-5,   -0x1.59a3ff2ac6667p-5,  0x1.2c2e5ccfd4e26p-5,
    -0x1.e9fa0da6643e9p-6, 0x1.683cc98472e13p-6,  -0x1.c78fcd542af16p-7,  0x1.d7b927bbdceedp-8,
    -0x1.7a399ad4364a2p-9, 0x1.b3facbcd7bb8ap-11, -0x1.3f364d4b9695cp-13, 0x1.bbed9f7b04237p-17};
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
