#include "study/residency.h"

#include "base/names.h"
#include "gpu/architecture.h"
#include "gpu/key.h"
#include "study/layers.h"

#include <string.h>

enum { MOST_COUNT = 1 << 20, MOST_SMEM = 1 << 30 };

#define MOST_GRID (INT64_C(1) << 40)

static const char *const settable[] = {"gpu",      "threads", "regs",          "smem", "barriers",
                                       "carveout", "blocks",  "blocks_per_sm", "grid", NULL};

struct finder {
    struct arena *arena;
    struct residency *residency;
    const GPtrArray *settings;
    GError **error;
    GHashTable *launches_on; /* a model's name, or "" for --gpu, to its launches without a log */
    GHashTable *builds;      /* every kernel of the log with its capability */
};

static const struct setting *given(const struct finder *finder, const char *name) {
    int index = setting_index(finder->settings, name);
    return index < 0 ? NULL : finder->settings->pdata[index];
}

static void note(struct finder *finder, const char *sentence) {
    names_add(finder->residency->notes, sentence);
}

static bool check_settings(struct finder *finder, bool logged) {
    for (guint i = 0; i < finder->settings->len; i++) {
        const struct setting *setting = finder->settings->pdata[i];
        if (strcmp(setting->name, "warps") == 0 || strcmp(setting->name, "maxregs") == 0)
            return fail_at(finder->error, setting->place,
                           "'%s' is for simulations; describe a block with --threads and --regs",
                           setting->name);
        if (names_find(settable, setting->name) < 0 && !gpu_key_find(setting->name))
            return fail_unknown_of(finder->error, setting->place, "name", setting->name, settable);
    }
    if (logged && given(finder, "regs"))
        return fail_at(finder->error, given(finder, "regs")->place,
                       "the log gives each kernel's registers; leave out --regs or --ptxas");
    if (logged && !given(finder, "threads"))
        return fail(finder->error,
                    "a log does not give the block size: add --threads 256, or a range such as "
                    "32..1024:32, and --smem for any dynamic shared memory");
    return true;
}

static bool read_needs(struct resident_launch *launch, GError **error) {
    struct block_needs *needs = &launch->needs;
    const struct {
        const char *name;
        int least, most, *field;
    } counts[] = {
        {"threads", 1, MOST_COUNT, &needs->threads},
        {"regs", 0, MOST_COUNT, &needs->regs},
        {"smem", 0, MOST_SMEM, &needs->smem},
        {"barriers", 0, BLOCK_BARRIERS, &needs->barriers},
        {"carveout", CARVEOUT_DEFAULT, 100, &needs->carveout_pct},
        {"blocks_per_sm", 1, MOST_COUNT, &needs->most_blocks},
        {"blocks", 1, MOST_COUNT, &launch->wanted_blocks},
    };
    needs->carveout_pct = CARVEOUT_DEFAULT;
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        int64_t whole = *counts[i].field;
        if (!point_whole(launch->point, counts[i].name, counts[i].least, counts[i].most, &whole,
                         error))
            return false;
        *counts[i].field = (int)whole;
    }
    return point_whole(launch->point, "grid", 1, MOST_GRID, &launch->grid, error);
}

static bool read_gpu(struct finder *finder, struct resident_launch *launch) {
    const struct point *point = launch->point;
    const struct gpu *gpu = launch->gpu = point_gpu(finder->arena, point, finder->error);
    if (!gpu)
        return false;
    if (launch->needs.carveout_pct != CARVEOUT_DEFAULT && gpu->carveouts.count == 0)
        note(finder, arena_printf(finder->arena,
                                  "%s has no carve-outs, so --carveout changes "
                                  "nothing there.",
                                  gpu->name));
    return !launch->grid || gpu->sms ||
           fail_at(finder->error, point_value(point, "grid").place,
                   "the waves of a grid depend on the number of SMs, which %s does not give; name "
                   "a GPU, or add --set gpu.sms=N",
                   gpu->name);
}

static bool expand(struct finder *finder, const char *model, struct sweep *sweep) {
    struct arena *arena = finder->arena;
    GPtrArray *settings = arena_list(arena);
    layers_lay_over(settings, finder->settings);
    if (*model)
        g_ptr_array_add(settings, setting_of_word(arena, "gpu", model, NOWHERE));
    if (!given(finder, "threads"))
        g_ptr_array_add(settings, setting_from_argument(arena, "threads=32..gpu.max_threads:32",
                                                        finder->error));
    struct variant *variant = ARENA_NEW(arena, struct variant, 1);
    *variant = (struct variant){.settings = layers_complete(arena, settings, finder->error),
                                .names = arena_list(arena)};
    for (guint i = 0; variant->settings && i < variant->settings->len; i++)
        names_add(variant->names, ((struct setting *)variant->settings->pdata[i])->name);
    return variant->settings && sweep_add(arena, variant, sweep, finder->error);
}

/* The launches that the settings alone describe, on one model or, for "", on those of --gpu. */
static GArray *launches_on(struct finder *finder, const char *model) {
    GArray *launches = g_hash_table_lookup(finder->launches_on, model);
    if (launches)
        return launches;
    struct sweep sweep = sweep_new(finder->arena);
    if (!expand(finder, model, &sweep))
        return NULL;
    launches = arena_array(finder->arena, sizeof(struct resident_launch));
    for (guint i = 0; i < sweep.points->len; i++) {
        struct resident_launch launch = {sweep_point(&sweep, i)};
        if (!read_needs(&launch, finder->error) || !read_gpu(finder, &launch))
            return NULL;
        launch.occupancy = occupancy_of(launch.gpu, launch.needs);
        g_array_append_val(launches, launch);
    }
    finder->residency->swept = sweep.names;
    g_hash_table_insert(finder->launches_on, (char *)model, launches);
    return launches;
}

static char *build_name(struct finder *finder, const struct logged_kernel *kernel, int capability) {
    return arena_printf(finder->arena, "%d %s", capability, kernel->name);
}

/* A GPU runs the build for its own architecture, if the log has one. */
static bool runs_on(struct finder *finder, const struct logged_kernel *kernel,
                    const struct gpu *model) {
    int capability = model->arch;
    if (!capability || !kernel->arch || architecture_parse(kernel->arch) == capability)
        return true;
    bool has_own = g_hash_table_contains(finder->builds, build_name(finder, kernel, capability));
    note(finder, arena_printf(finder->arena,
                              has_own ? "On %s, only a kernel's sm_%d build is shown."
                                      : "On %s, a kernel with no build for sm_%d is shown with "
                                        "another's registers, which may differ.",
                              model->name, capability));
    return !has_own;
}

static bool add_kernel(struct finder *finder, const struct logged_kernel *kernel,
                       const GArray *launches) {
    const struct gpu *model = NULL;
    bool runs = false;
    for (guint i = 0; i < launches->len; i++) {
        struct resident_launch launch = g_array_index(launches, struct resident_launch, i);
        if (launch.point->model != model)
            runs = runs_on(finder, kernel, model = launch.point->model);
        if (!runs)
            continue;
        if (finder->residency->launches->len == SWEEP_MAX_POINTS)
            return fail(finder->error,
                        "the log and the sweep make more than the limit of %d points",
                        SWEEP_MAX_POINTS);
        launch.kernel = kernel;
        launch.static_smem = logged_static_smem(kernel, model->arch);
        launch.needs.regs = kernel->regs;
        launch.needs.smem += launch.static_smem;
        launch.needs.barriers = MAX(launch.needs.barriers, kernel->barriers);
        launch.occupancy = occupancy_of(launch.gpu, launch.needs);
        g_array_append_val(finder->residency->launches, launch);
    }
    return true;
}

/* Without --gpu, each kernel goes on the architecture that it was built for. */
static bool add_log(struct finder *finder, const GPtrArray *kernels) {
    const struct logged_kernel *homeless = NULL;
    for (guint i = 0; i < kernels->len; i++) {
        const struct logged_kernel *kernel = kernels->pdata[i];
        if (kernel->arch)
            g_hash_table_add(finder->builds,
                             build_name(finder, kernel, architecture_parse(kernel->arch)));
    }
    for (guint i = 0; i < kernels->len; i++) {
        const struct logged_kernel *kernel = kernels->pdata[i];
        if (!kernel->arch && !given(finder, "gpu"))
            return fail_at(finder->error, kernel->place,
                           "the log does not say which architecture this is for; add --gpu");
        const char *model =
            given(finder, "gpu")
                ? ""
                : architecture_model(finder->arena, architecture_parse(kernel->arch));
        const GArray *launches = model ? launches_on(finder, model) : NULL;
        if (model && (!launches || !add_kernel(finder, kernel, launches)))
            return false;
        homeless = model || homeless ? homeless : kernel;
    }
    if (!homeless)
        return true;
    note(finder, arena_printf(finder->arena,
                              "Builds for architectures with no bundled model, such as %s, are "
                              "left out; choose a GPU for them with --gpu.",
                              homeless->arch));
    return finder->residency->launches->len > 0 ||
           fail_at(finder->error, homeless->place,
                   "%s is not a bundled architecture; choose a GPU with --gpu", homeless->arch);
}

bool residency_find(struct arena *arena, const GPtrArray *settings, const struct resource_log *log,
                    struct residency *residency, GError **error) {
    *residency = (struct residency){arena, arena_array(arena, sizeof(struct resident_launch)),
                                    .notes = arena_list(arena)};
    struct finder finder = {arena,
                            residency,
                            settings,
                            error,
                            arena_table(arena, g_str_hash, g_str_equal),
                            arena_table(arena, g_str_hash, g_str_equal)};
    if (!check_settings(&finder, log))
        return false;
    if (log && !given(&finder, "smem"))
        note(&finder, "A log does not give dynamic shared memory; add any with --smem.");
    if (log)
        return add_log(&finder, log->kernels);
    if (!given(&finder, "gpu"))
        note(&finder, "This is the textbook GPU; choose a real one with --gpu, as in --gpu sm_86.");
    if (!given(&finder, "regs") && !given(&finder, "blocks"))
        note(&finder, "Registers are not counted; give them with --regs, or a log with --ptxas.");
    residency->launches = launches_on(&finder, "");
    return residency->launches;
}
