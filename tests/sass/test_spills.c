/* Only the spills that steer are followed. Each case stores a trip count on the stack, among other
 * numbers, and loads it back into R5. */
#include "sass/written.h"

static void a_count_comes_back_from_the_stack(void **state) {
    (void)state;
    static const struct {
        const char *code;
        int trips;
    } cases[] = {
        {"STL [R1+0x4], R6; STL [R1+0x8], R7; LDL R5, [R1+0x4];", 6},
        {"STL [R1+0x4], R6; STL [R1+0x4], R7; LDL R5, [R1+0x4];", 7},
        {"STL [R1+0x4], R6; @!P1 STL [R1+0x4], R7; LDL R5, [R1+0x4];", 6},
        {"STL [R1+0x4], R6; @P1 BRA `(.M); STL [R1+0x4], R7; .M: LDL R5, [R1+0x4];", 6},
        {"STL.64 [R1+0x8], R6; LDL R5, [R1+0xc];", 7},
        {"STL [R1+0xc], R6; LDL.64 R4, [R1+0x8];", 6},
        {"STL [R1+0x4], R6; IADD3 R8, R1, 0x4, RZ; LDL R5, [R8];", 6},
        {"STL [R1+0x4], R6; IADD3 R8, R1, 0x4, RZ; STL [R8], R7; LDL R5, [R1+0x4];", 7},
        {"STL [R1+0x4], R6; IADD3 R1, R1, -0x8, RZ; STL [R1+0x4], R7; LDL R5, [R1+0xc];", 6},
        {".M: IADD3 R1, R1, -0x4, RZ; @P1 STL [R1+0x4], R6; LDL R5, [R1+0x8];"
         "PLOP3.LUT P1, PT, P1, PT, PT, 0xf, 0x0; @!P1 BRA `(.M);",
         6},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *code =
            format("MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x10, RZ; MOV R6, 0x6; MOV R7, 0x7;"
                   "ISETP.EQ.AND P1, PT, R6, 0x6, PT; %s .L: FADD R2, R2, 1;"
                   "IADD3 R5, R5, -0x1, RZ; ISETP.GT.AND P0, PT, R5, RZ, PT; @P0 BRA `(.L); EXIT;",
                   cases[i].code);
        const double *values = written_result(code, NULL, "")->values;
        assert_near(values[METRIC_GFLOPS] * values[METRIC_TIME_US] * 1000, 32 * cases[i].trips,
                    1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_count_comes_back_from_the_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
