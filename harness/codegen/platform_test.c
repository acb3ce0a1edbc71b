/* On the host a long bound is a time, so that it outlasts a thread that is queued for another processor. */
#include "base/clock.h"
#include "base/expect.h"
#include "codegen/kernel/platform.h"

int main(void)
{
    double start = sw_clock_seconds();
    for (sw_u32 left = 1U << 22; left; left--)
        sw_between_polls(left);
    EXPECT(sw_clock_seconds() - start > 0.15);
    return sw_expect_status();
}
