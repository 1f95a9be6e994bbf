/* When a write or a tool fails, every command says so and keeps what was there. Names and paths
 * stay text. Shell scripts stand in for the tools. */
#include "support/support.h"

#define CUDA "run k.cu --gpu a100 --threads 32 --format csv"
#define WITH_STAND_INS "export PATH=$PWD/bin:$PATH XDG_CACHE_HOME=$PWD/cache; "

static const char *const commands[] = {
    "run s.yaml --html",
    "run s.yaml --measured m.csv",
    "calibrate s.yaml --measured m.csv --fit fp32.latency",
    "occupancy --gpu a100 --threads 32..64:32 --ptxas build.log",
    "explain s.yaml",
    "timeline s.yaml --trace",
};

static int write_inputs(void **state) {
    (void)state;
    scratch_write("s.yaml", "launch: {warps: 1..2}\nkernel: loop 10 { x = fma(x) }\n");
    scratch_write("m.csv", "warps,ipc\n1,0.2\n2,0.4\n");
    scratch_write("build.log", "ptxas info : Used 32 registers\n");
    scratch_write("k.cu", "__global__ void k() {}\n");
    return 0;
}

static void stand_in(const char *tool, const char *script) {
    scratch_write(format("bin/%s", tool), format("#!/bin/sh\n%s\n", script));
    assert_int_equal(run_in_scratch(NULL, format("chmod +x bin/%s", tool)).status, 0);
}

static void expect(int status, const char *script, const char *cause) {
    struct outcome_of_command outcome = hidelat_in_shell(script);
    assert_contains(outcome.err, cause);
    assert_int_equal(outcome.status, status);
}

static void every_command_reports_a_write_that_fails(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(commands); i++) {
        expect(STATUS_TROUBLE, format("ulimit -f 0; hidelat %s --out full", commands[i]),
               "cannot write 'full/");
        assert_string_equal(hidelat_in_shell("ls -A full").out, "");
        expect(STATUS_TROUBLE, format("hidelat %s --out s.yaml/inside", commands[i]),
               "cannot make the folder");
        expect(STATUS_TROUBLE, format("hidelat %s > /dev/full", commands[i]),
               "cannot write to standard output");
    }
}

/* The script and the data fit in 16 blocks, and no picture does. */
static void a_picture_cut_short_does_not_replace_the_last_one(void **state) {
    (void)state;
    scratch_write("cut/gflops-vs-warps.png", "old");
    expect(STATUS_TROUBLE, "ulimit -f 16; hidelat run s.yaml --out cut", "gnuplot");
    assert_string_equal(scratch_read("cut/gflops-vs-warps.png"), "old");
    assert_string_equal(hidelat_in_shell("LC_ALL=C ls -A cut").out,
                        "gflops-vs-warps.dat\ngflops-vs-warps.gp\ngflops-vs-warps.png\n"
                        "results.csv\n");
}

static void a_gnuplot_that_fails_is_reported(void **state) {
    (void)state;
    static const char *const failures[][2] = {
        {"echo no such terminal >&2; exit 1", "gnuplot failed on timeline.gp: no such terminal"},
        {"kill -KILL $$", "gnuplot failed on timeline.gp"},
        {"exit 0", "gnuplot did not finish timeline.png"},
    };
    for (size_t i = 0; i < COUNT(failures); i++) {
        stand_in("gnuplot", failures[i][0]);
        expect(STATUS_TROUBLE, WITH_STAND_INS "hidelat timeline s.yaml", failures[i][1]);
    }
}

static void an_nvcc_that_fails_is_reported(void **state) {
    (void)state;
    stand_in("nvdisasm", "exit 0");
    stand_in("nvcc", "echo no host compiler >&2; exit 1");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "hidelat " CUDA, "nvcc failed:\nno host compiler");
    stand_in("nvcc", "kill -KILL $$");
    expect(STATUS_TROUBLE, WITH_STAND_INS "hidelat " CUDA, "nvcc was killed");
    stand_in("nvcc", "exit 0");
    expect(STATUS_TROUBLE, WITH_STAND_INS "hidelat " CUDA, "nvcc wrote no cubin");
}

static void nvcc_is_limited_in_time_and_memory(void **state) {
    (void)state;
    stand_in("nvdisasm", "exit 0");
    stand_in("nvcc", "echo $(ulimit -t) s, $(ulimit -d) KB >&2; exit 1");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "hidelat " CUDA, format("600 s, %d KB", 8 << 20));
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "ulimit -S -t 50; hidelat " CUDA, "\n50 s,");
}

/* As nvcc does, the stand-in hands each include path to a shell in double quotes. */
static void no_path_or_name_reaches_the_shell_behind_nvcc(void **state) {
    (void)state;
    stand_in("nvdisasm", "exit 0");
    stand_in("nvcc", "printf '%s\\n' \"$@\" > arguments\n"
                     "for a; do case $a in -I*) sh -c \"ls \\\"${a#-I}/h.h\\\"\" >&2;; esac; done\n"
                     "exit 1");
    scratch_write("O'Hara, Ann/headers/h.h", "");
    scratch_write("O'Hara, Ann/s.yaml", "gpu: a100\nlaunch: {threads: 32}\nincludes: [headers]\n"
                                        "entry: k<$(touch ran)>\ndefines: {A: '\"`touch ran`\"'}\n"
                                        "source: $(touch ran).cu\n");
    scratch_write("O'Hara, Ann/$(touch ran).cu", "");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "hidelat run \"O'Hara, Ann/s.yaml\"",
           "/O'Hara, Ann/headers/h.h");
    assert_lacks(scratch_read("arguments"), "Hara");
    assert_lacks(scratch_read("arguments"), "touch");
    scratch_write("$(touch ran)/h.h", "");
    struct outcome_of_command outcome =
        hidelat_in_shell(WITH_STAND_INS "hidelat " CUDA " -I '$(touch ran)'");
    assert_contains(outcome.err, format("failed:\n%s", scratch_path("$(touch ran)/h.h")));
    assert_null(scratch_read("ran"));
}

static void no_name_leads_out_of_the_output_folder(void **state) {
    (void)state;
    static const char yaml[] = "title: ../../title\nvariants: {../../a: , /b: }\n"
                               "launch: {warps: 1}\nkernel: x = fma(x)\n";
    scratch_write("far/in/...yaml", yaml);
    scratch_write("far/in/a\033\n.yaml", yaml);
    scratch_write("far/in/m.csv", "variant,ipc\n../../a,0.2\n/b,0.2\n");
    scratch_write("far/in/..yaml", "parent: textbook\ntitle: ../../model\n");
    struct outcome_of_command outcome = hidelat_in_shell(
        "cd far/in && hidelat run ...yaml >&2 && hidelat timeline a*.yaml >&2 && "
        "hidelat calibrate ...yaml --gpu ./..yaml --measured m.csv --fit fp32.latency >&2 && "
        "cd .. && find . -type f ! -path './in/out/...yaml/*' ! -path './in/out/a__/*' -printf x");
    assert_string_equal(outcome.out, "xxxx");
    assert_lacks(outcome.err, "\033");
}

/* Each path, and how nvcc 13.0 spells it. */
static void a_listing_finds_its_source_under_a_name_with_accents(void **state) {
    (void)state;
    static const char *const paths[][2] = {{"André/k.cu", "Andr\\303\\251/k.cu"},
                                           {"André/251.cu", "Andr\\303\\251/251.cu"},
                                           {"André/ké.cu", "Andr\\303\\251/k\\303/251.cu"}};
    for (size_t i = 0; i < COUNT(paths); i++) {
        scratch_write(paths[i][0], format("y = x * x; // number %zu\n", i));
        scratch_write("k.sass",
                      format("//## File \"%s\", line 1\nFMUL R0, R0, R0 ;\nEXIT ;\n", paths[i][1]));
        assert_contains(hidelat("explain k.sass --gpu a100 --threads 32").out,
                        format("// number %zu", i));
    }
}

static void a_scenario_from_a_pipe_takes_measurements(void **state) {
    (void)state;
    const char *expected = hidelat("run s.yaml --measured m.csv --format csv").out;
    assert_contains(expected, "\n2,ok,");
    assert_string_equal(
        hidelat_in_shell("cat s.yaml | hidelat run - --measured m.csv --format csv").out, expected);
}

/* As nvcc does, the stand-in hands a shell its TMPDIR and the real path of its source. */
static void no_temporary_folder_reaches_the_shell_behind_nvcc(void **state) {
    (void)state;
    stand_in("nvdisasm", "exit 0");
    stand_in("nvcc", "for a; do case $a in *.cu) real=$(cd \"${a%/*}\" && pwd -P);; esac; done\n"
                     "sh -c \"ls \\\"$TMPDIR\\\" \\\"$real\\\"\" >&2; echo \"$real\" >&2; exit 1");
    hidelat_in_shell("mkdir -p 'a b' '$(touch ran)' '`touch ran`'; ln -s '$(touch ran)' link");
    static const char *const folders[] = {"$PWD/'$(touch ran)'", "'`touch ran`'", "$PWD/link"};
    for (size_t i = 0; i < COUNT(folders); i++)
        expect(STATUS_BAD_INPUT, format(WITH_STAND_INS "TMPDIR=%s hidelat " CUDA, folders[i]),
               "kernel.cu");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "TMPDIR='a b' hidelat " CUDA, "/a b/hidelat-");
    assert_null(scratch_read("ran"));
}

static void a_command_that_nvcc_would_run_is_refused(void **state) {
    (void)state;
    stand_in("nvdisasm", "exit 0");
    stand_in("nvcc", "exit 1");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "hidelat " CUDA " --nvcc '-DA=$(date)'",
           "hands its flags to a shell");
    expect(STATUS_BAD_INPUT, WITH_STAND_INS "NVCC_APPEND_FLAGS='-I`pwd`' hidelat " CUDA,
           "hands NVCC_APPEND_FLAGS to a shell");
    expect(STATUS_BAD_INPUT,
           WITH_STAND_INS "cp -R bin '$(pwd)'; PATH=$PWD/'$(pwd)':$PATH hidelat " CUDA,
           "hands its own path to a shell");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_reports_a_write_that_fails),
        cmocka_unit_test(a_picture_cut_short_does_not_replace_the_last_one),
        cmocka_unit_test(a_gnuplot_that_fails_is_reported),
        cmocka_unit_test(an_nvcc_that_fails_is_reported),
        cmocka_unit_test(nvcc_is_limited_in_time_and_memory),
        cmocka_unit_test(no_path_or_name_reaches_the_shell_behind_nvcc),
        cmocka_unit_test(no_name_leads_out_of_the_output_folder),
        cmocka_unit_test(a_listing_finds_its_source_under_a_name_with_accents),
        cmocka_unit_test(a_scenario_from_a_pipe_takes_measurements),
        cmocka_unit_test(no_temporary_folder_reaches_the_shell_behind_nvcc),
        cmocka_unit_test(a_command_that_nvcc_would_run_is_refused),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
