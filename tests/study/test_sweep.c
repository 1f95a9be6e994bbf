#include "support/support.h"

#include <string.h>

static struct study *study_of(const char *yaml, const char *settings) {
    GError *error = NULL;
    struct study *study =
        open_scenario(format("%s\nkernel: for n { mov() }\n", yaml), settings, &error);
    assert_ok(study, error);
    return study;
}

/* Each point's values of the names, as "1,a 2,a". */
static const char *values(const char *yaml, const char *settings, const char *names) {
    const struct study *study = study_of(yaml, settings);
    char **split = arena_keep(test_arena(), g_strsplit(names, ",", -1), (GDestroyNotify)g_strfreev);
    GString *out = arena_string(test_arena());
    for (size_t i = 0; i < study_size(study); i++) {
        for (char **name = split; *name; name++) {
            struct value value = point_value(sweep_point(&study->sweep, i), *name);
            g_string_append(out, name > split ? "," : " ");
            g_string_append(out, value_spelling(test_arena(), value));
        }
    }
    return out->str + 1;
}

static void a_value_is_a_number_a_name_an_expression_a_list_or_a_range(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"32K", "32768"},
        {"dram", "dram"},
        {"2*(3+4)", "14"},
        {"1,2,4", "1 2 4"},
        {"[1,2,4]", "1 2 4"},
        {"1..4", "1 2 3 4"},
        {"3..3", "3"},
        {"8x8x4,8x32,8x8x1,2x3x2*2", "8x8x4 8x32 8x8 2x3x4"},
        {"32..128:32", "32 64 96 128"},
        {"1..8:3", "1 4 7"},
        {"0..0.3:0.1", "0 0.1 0.2 0.3"},
        {"1..2,8", "1 2 8"},
        {"1K..3K:1K", "1024 2048 3072"},
        {"16x16,64", "16x16 64"},
        {"warps/2", "0.5"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(values(format("params:\n  n: %s", cases[i][0]), "warps=1", "n"),
                            cases[i][1]);
        assert_string_equal(values("params: {n: 9}", format("warps=1 n=%s", cases[i][0]), "n"),
                            cases[i][1]);
    }
}

static void sweeps_multiply_and_the_launch_size_varies_fastest(void **state) {
    (void)state;
    assert_string_equal(values("launch: {warps: [4, 8]}\nparams: {n: 1..3}", "", "n,warps"),
                        "1,4 1,8 2,4 2,8 3,4 3,8");
}

static void only_the_kernel_is_required(void **state) {
    (void)state;
    const struct study *study = study_of("", "");
    assert_int_equal(study_size(study), 64);
    assert_string_equal(sweep_point(&study->sweep, 0)->model->name, "textbook");
    assert_string_equal(study->scenario->title, "t");
    assert_int_equal(study_size(study_of("gpu: [g80, GTX 480]", "")), 24 + 48);
    assert_string_equal(values("params: {gpu.max_warps: 3}", "", "warps"), "1 2 3");
}

static void expressions_read_any_other_setting_in_any_order(void **state) {
    (void)state;
    assert_string_equal(values("params: {n: threads / 32 * outs, outs: [1, 4]}\n"
                               "launch: {grid: 4K / threads, threads: 32 x 32/outs}",
                               "", "threads,n,grid"),
                        "32x32,32,4 32x8,32,16");
    assert_string_equal(values("params: {n: [1, 2]}\nlaunch: {warps: 1..4/n}", "", "n,warps"),
                        "1,1 1,2 1,3 1,4 2,1 2,2");
}

static void a_gpu_key_can_be_swept_and_can_read_the_models_own_value(void **state) {
    (void)state;
    assert_string_equal(values("params: {gpu.dram.latency: [100, gpu.dram.latency * 2]}", "warps=1",
                               "gpu.dram.latency"),
                        "100 800");
    assert_string_equal(values("", "warps=1 gpu.policy=gto,round-robin", "gpu.policy"),
                        "greedy-then-oldest round-robin");
    assert_near(
        kernel_metric("ipc", "loop 200 { p = load(dram, p) }", "warps=1 gpu.dram.latency=50"),
        1.0 / 50, 0.01);
}

static const char variants[] = "params: {n: 1}\n"
                               "launch: {threads: 64}\n"
                               "variants:\n"
                               "  plain:\n"
                               "  flat: {n: [2, 3], gpu: g80}\n"
                               "  nested: {params: {n: 4}, launch: {warps: 5}}";

static void a_variant_beats_the_file_and_may_sweep(void **state) {
    (void)state;
    assert_string_equal(values(variants, "", "variant,gpu,n,threads,warps"),
                        "plain,textbook,1,64, flat,g80,2,64, flat,g80,3,64, nested,textbook,4,,5");
}

static void the_command_line_beats_a_variant(void **state) {
    (void)state;
    assert_string_equal(
        values(variants, "n=7 gpu=gtx480 threads=96", "variant,gpu,n,threads,warps"),
        "plain,gtx480,7,96, flat,gtx480,7,96, nested,gtx480,7,96,");
    assert_string_equal(values(variants, "variant=nested,plain warps=2", "variant,threads,warps"),
                        "nested,,2 plain,,2");
}

static void a_variant_may_have_its_own_kernel(void **state) {
    (void)state;
    const struct study *study = analyse("launch: {warps: 1}\n"
                                        "kernel: loop 200 { x = fma(x) }\n"
                                        "variants:\n"
                                        "  same:\n"
                                        "  own: {kernel: 'loop 200 { x = load(l2, x) }'}\n",
                                        "")
                                    ->study;
    assert_near(study->results[0].values[METRIC_IPC], 1.0 / 4, 0.01);
    assert_near(study->results[1].values[METRIC_IPC], 1.0 / 200, 0.01);
}

static void a_point_that_cannot_launch_is_a_row_with_a_reason(void **state) {
    (void)state;
    const struct study *study = analyse("kernel: mov()", "threads=2048,1024")->study;
    assert_false(study->results[0].launched);
    assert_contains(study->results[0].status, "1024");
    assert_string_equal(study->results[1].status, "ok");
    assert_explains(scenario_error("kernel: mov()\nlaunch: {threads: [2048, 4096]}", ""),
                    ((struct mistake){NULL, "2:20", "no point can launch"}));
}

static void warps_ignores_the_block_and_register_limits(void **state) {
    (void)state;
    assert_near(kernel_metric("warps_per_sm", "mov()", "warps=60 regs=255"), 60, 0);
}

static void launch_keys_set_the_residency(void **state) {
    (void)state;
    static const struct {
        const char *settings;
        int blocks;
    } cases[] = {{"", 96 / 16},
                 {"smem=32K", 96 / 32},
                 {"regs=128", 65536 / 128 / 256},
                 {"maxregs=128", 6},
                 {"blocks_per_sm=4", 4}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_near(kernel_metric("blocks_per_sm", "shared a: f32[4K]; load(a[tid])",
                                  format("threads=16x16 %s", cases[i].settings)),
                    cases[i].blocks, 0);
}

static const char *warnings_of(const char *yaml, const char *settings) {
    const GPtrArray *warnings = study_of(yaml, settings)->scenario->warnings;
    return warnings->len ? warnings->pdata[0] : "";
}

static void a_spare_parameter_that_is_not_swept_is_only_a_warning(void **state) {
    (void)state;
    assert_contains(warnings_of("params: {n: 1, spare: 2}", ""),
                    "t.yaml:1:16: warning: nothing uses the parameter 'spare'");
    assert_string_equal(warnings_of("params: {n: a, a: b, b: 2}", ""), "");
}

static void a_sweep_that_an_override_leaves_idle_gets_a_warning(void **state) {
    (void)state;
    static const char yaml[] = "params: {size: [1, 2], n: 2 * size}";
    assert_string_equal(warnings_of(yaml, "n=size"), "");
    assert_contains(warnings_of(yaml, "n=4"), "t.yaml:1:10: warning: this sweep has no effect");
}

static void a_size_typed_with_commas_gets_a_warning(void **state) {
    (void)state;
    assert_contains(warnings_of("", "smem=49,152"), "for one number, write 49152");
    assert_string_equal(warnings_of("params: {n: 1}", "n=64,128 threads=32,768"), "");
}

static void a_variant_in_braces_may_start_with_a_digit(void **state) {
    (void)state;
    const char *yaml = "variants: {1 float: {}, 4 floats: {}}\nkernel: x = fadd()\n";
    assert_int_equal(study_size(analyse(yaml, "warps=1")->study), 2);
}

static void a_third_side_tells_shapes_apart(void **state) {
    (void)state;
    assert_true(analysis_all_hold(
        analyse("variants: {deep: {threads: 8x8x4, regs: 20}, flat: {threads: 8x32, regs: 30}}\n"
                "kernel: x = fma(x)\n"
                "expect:\n"
                "  - at(regs, threads=8x8x4) == 20\n"
                "  - at(regs, threads=8x32) == 30\n",
                "")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_in_braces_may_start_with_a_digit),
        cmocka_unit_test(a_value_is_a_number_a_name_an_expression_a_list_or_a_range),
        cmocka_unit_test(sweeps_multiply_and_the_launch_size_varies_fastest),
        cmocka_unit_test(only_the_kernel_is_required),
        cmocka_unit_test(expressions_read_any_other_setting_in_any_order),
        cmocka_unit_test(a_gpu_key_can_be_swept_and_can_read_the_models_own_value),
        cmocka_unit_test(a_variant_beats_the_file_and_may_sweep),
        cmocka_unit_test(the_command_line_beats_a_variant),
        cmocka_unit_test(a_variant_may_have_its_own_kernel),
        cmocka_unit_test(a_point_that_cannot_launch_is_a_row_with_a_reason),
        cmocka_unit_test(warps_ignores_the_block_and_register_limits),
        cmocka_unit_test(launch_keys_set_the_residency),
        cmocka_unit_test(a_spare_parameter_that_is_not_swept_is_only_a_warning),
        cmocka_unit_test(a_sweep_that_an_override_leaves_idle_gets_a_warning),
        cmocka_unit_test(a_size_typed_with_commas_gets_a_warning),
        cmocka_unit_test(a_third_side_tells_shapes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
