/* The baseline's fused multiply-add, against the C library's. */
#include "support.h"

#ifdef __x86_64__
#include "exec/vector/sse2.h"
#else
#include "exec/vector/neon.h"
#endif

/* The product is just short of half the last digit of 1, so in double the sum becomes a tie. */
TEST(a_sum_is_rounded_once_in_every_lane) {
    for (int lane = 0; lane < 4; lane++) {
        Vector a = splat(2), b = splat(3), c = splat(1);
        a[lane] = 0x1p-24F * (1 + 0x1p-23F);
        b[lane] = 1 - 0x1p-23F;
        c[lane] = 1 + 0x1p-23F;
        const Vector sums = multiply_add(a, b, c);
        assert_true(sums[lane] != (float)((double)a[lane] * b[lane] + c[lane]));
        for (int k = 0; k < 4; k++)
            assert_true(sums[k] == fmaf(a[k], b[k], c[k]));
    }
}

RUN_TESTS(CASE(a_sum_is_rounded_once_in_every_lane))
