#include "study/lever.h"

#include "base/names.h"
#include "study/layers.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_BLOCK = 64 };

const char *lever_obstacle(struct arena *arena, GError *error) {
    const char *cause = strstr(error->message, ": error: ");
    cause = cause ? cause + strlen(": error: ") : error->message;
    cause = arena_strndup(arena, cause, strcspn(cause, "\n"));
    g_error_free(error);
    return cause;
}

/* A swept setting, held at the value that it has at the point. */
static struct setting *pin(struct arena *arena, const struct setting *swept, struct value value,
                           GError **error) {
    if (value.kind != VALUE_NAME)
        return setting_from_argument(
            arena, arena_printf(arena, "%s=%s", swept->name, value_spelling(arena, value)), error);
    for (guint i = 0; i < swept->items->len; i++) { /* a model file goes by its path, as written */
        const struct item *item = &g_array_index(swept->items, struct item, i);
        if (item->place.text == value.place.text && item->place.offset == value.place.offset)
            return setting_of_word(arena, swept->name, item->word, item->place);
    }
    return setting_of_word(arena, swept->name, value.name, value.place);
}

static GPtrArray *settings_with(const struct subject *subject, const char *changes,
                                GError **error) {
    struct arena *arena = subject->arena;
    const struct point *point = subject->point;
    GPtrArray *settings = arena_list(arena);
    for (guint i = 0; i < point->variant->settings->len; i++) {
        struct setting *setting = point->variant->settings->pdata[i];
        g_ptr_array_add(settings,
                        setting->swept ? pin(arena, setting, *point->values[i], error) : setting);
    }
    GPtrArray *upper = arena_list(arena);
    char **each = arena_keep(arena, g_strsplit(changes, " ", -1), (GDestroyNotify)g_strfreev);
    for (; *each; each++)
        g_ptr_array_add(upper, setting_from_argument(arena, *each, error));
    if (*error)
        return NULL;
    layers_lay_over(settings, upper);
    return layers_complete(arena, settings, error);
}

static struct lever lever_setting(const struct subject *subject, const char *title,
                                  const char *changes) {
    struct arena *arena = subject->arena;
    struct lever lever = {title, changes, .same_kernel = true};
    GError *error = NULL;
    struct variant *variant = ARENA_NEW(arena, struct variant, 1);
    *variant = *subject->point->variant;
    variant->settings = settings_with(subject, changes, &error);
    variant->names = arena_list(arena);
    for (guint i = 0; variant->settings && i < variant->settings->len; i++)
        names_add(variant->names, ((struct setting *)variant->settings->pdata[i])->name);
    struct sweep sweep = sweep_new(arena);
    if (variant->settings && sweep_add(arena, variant, &sweep, &error))
        lever.point = *sweep_point(&sweep, 0);
    else
        lever.obstacle = lever_obstacle(arena, error);
    return lever;
}

void levers_add(GArray *levers, struct lever lever) {
    for (guint i = 0; i < levers->len; i++) {
        const struct lever *other = &g_array_index(levers, struct lever, i);
        if (lever.settings ? g_strcmp0(lever.settings, other->settings) == 0
                           : lever.granted_blocks && lever.granted_blocks == other->granted_blocks)
            return;
    }
    g_array_append_val(levers, lever);
}

static bool is_set(const struct subject *subject, const char *name) {
    return point_value(subject->point, name).kind != VALUE_NONE;
}

/* More blocks than fit are granted all the same: that shows what occupancy alone is worth. */
static void add_residency(GArray *levers, const struct subject *subject, const char *title,
                          int blocks) {
    struct arena *arena = subject->arena;
    const struct setup *setup = &subject->setup;
    int warps = blocks * setup->occupancy.warps_per_block;
    struct block_needs uncapped = setup->needs;
    uncapped.most_blocks = 0;
    bool by_warps = is_set(subject, "warps") && !setup->needs.most_blocks;
    if (blocks < 1 || blocks == setup->occupancy.blocks || warps > GPU_MAX_WARPS)
        return;
    if (by_warps ? warps <= setup->gpu.max_warps
                 : blocks < setup->occupancy.blocks ||
                       (!is_set(subject, "warps") &&
                        blocks <= occupancy_of(&setup->gpu, uncapped).blocks)) {
        const char *name = by_warps ? "warps" : "blocks_per_sm";
        levers_add(levers,
                   lever_setting(subject, title, arena_printf(arena, "%s=%d", name, blocks)));
        return;
    }
    title = arena_printf(arena, "%s, %s", title,
                         warps > setup->gpu.max_warps ? "past the GPU's limit" : "if it were free");
    levers_add(levers, (struct lever){title, .point = *subject->point, .granted_blocks = blocks,
                                      .same_kernel = true});
}

static void add_residencies(GArray *levers, const struct subject *subject) {
    const struct occupancy *occupancy = &subject->setup.occupancy;
    int blocks = occupancy->blocks;
    int most = subject->setup.gpu.max_warps / occupancy->warps_per_block;
    bool warps = is_set(subject, "warps");
    if (blocks < most)
        add_residency(levers, subject, warps ? "one more warp" : "one more block", blocks + 1);
    if (blocks < most)
        add_residency(levers, subject, "full occupancy", most);
    if (2 * blocks < most || 4 * blocks > 3 * most || most < 4)
        add_residency(levers, subject, "twice the warps", 2 * blocks);
    add_residency(levers, subject, warps ? "one warp fewer" : "one block fewer", blocks - 1);
    if (blocks >= 4)
        add_residency(levers, subject, "half the warps", blocks / 2);
}

/* The most of a resource with which it alone would allow `blocks`; 0 if no amount would. */
static int most_allowing(const struct setup *setup, enum limit limit, int blocks) {
    struct block_needs needs = setup->needs;
    int *amount = limit == LIMIT_REGISTERS ? &needs.regs : &needs.smem;
    while (*amount > 0 && occupancy_of(&setup->gpu, needs).allowed[limit] < blocks)
        --*amount;
    return *amount;
}

static const char *cap_setting(const struct subject *subject, int regs) {
    return arena_printf(subject->arena, "maxregs=%d", regs);
}

/* Two steps of the staircase, and the way back from a cap that spills. */
static void add_register_caps(GArray *levers, const struct subject *subject) {
    const struct setup *setup = &subject->setup;
    struct block_needs needs = setup->needs;
    struct occupancy occupancy = setup->occupancy;
    for (int step = 0; step < 2 && occupancy.allowed[LIMIT_REGISTERS] == occupancy.blocks; step++) {
        needs.regs = most_allowing(setup, LIMIT_REGISTERS, occupancy.blocks + 1);
        occupancy = occupancy_of(&setup->gpu, needs);
        if (needs.regs == 0 || occupancy.blocks == setup->occupancy.blocks)
            break;
        levers_add(levers,
                   lever_setting(subject,
                                 arena_printf(subject->arena, "cap registers at %d", needs.regs),
                                 cap_setting(subject, needs.regs)));
    }
    int loosest = setup->gpu.max_regs ? setup->gpu.max_regs : setup->gpu.regs / WARP_SIZE;
    struct value cap = point_value(subject->point, "maxregs");
    if (cap.kind != VALUE_NONE && cap.number < loosest && setup->program.spill_bytes > 0)
        levers_add(levers,
                   lever_setting(subject, "lift the register cap", cap_setting(subject, loosest)));
}

/* Only what `smem` states can be given up: the kernel's own arrays cannot shrink. */
static void add_less_shared_memory(GArray *levers, const struct subject *subject) {
    struct arena *arena = subject->arena;
    const struct setup *setup = &subject->setup;
    int blocks = setup->occupancy.blocks;
    if (setup->occupancy.allowed[LIMIT_SHARED_MEMORY] != blocks || setup->needs.smem == 0)
        return;
    int bytes = most_allowing(setup, LIMIT_SHARED_MEMORY, blocks + 1);
    const char *title = arena_printf(arena, "cut shared memory to %d bytes", bytes);
    if (bytes < setup->program.smem) {
        levers_add(levers,
                   (struct lever){title, .obstacle = arena_printf(
                                             arena, "the kernel's shared arrays take %d bytes",
                                             setup->program.smem)});
        return;
    }
    int stated = (int)point_value(subject->point, "smem").number - (setup->needs.smem - bytes);
    const char *less = arena_printf(arena, "smem=%d", stated);
    levers_add(levers, lever_setting(subject, title, less));
    int regs = most_allowing(setup, LIMIT_REGISTERS, blocks + 1);
    if (regs > 0 && regs < setup->needs.regs)
        levers_add(levers,
                   lever_setting(subject, "cut registers and shared memory",
                                 arena_printf(arena, "%s %s", cap_setting(subject, regs), less)));
}

/* The grid changes with the block, so that the launch has the same threads. */
static void add_block_size(GArray *levers, const struct subject *subject, int threads) {
    struct arena *arena = subject->arena;
    const char *title = arena_printf(arena, "blocks of %d threads", threads);
    const char *changes = arena_printf(arena, "threads=%d", threads);
    struct lever lever = lever_setting(subject, title, changes);
    struct value grid = point_value(subject->point, "grid");
    double scale = (double)subject->setup.needs.threads / threads;
    grid.number *= scale;
    grid.x *= scale;
    if (grid.kind != VALUE_NONE && !lever.obstacle &&
        point_value(&lever.point, "grid").number != grid.number) {
        if (grid.number != floor(grid.number) || grid.x != floor(grid.x))
            return;
        lever =
            lever_setting(subject, title,
                          arena_printf(arena, "%s grid=%s", changes, value_spelling(arena, grid)));
    }
    lever.resizes_blocks = true;
    levers_add(levers, lever);
}

static bool mentions(const struct kernel *kernel, const char *name, const char *part) {
    return g_hash_table_contains(kernel->names, g_intern_string(name)) ||
           g_hash_table_contains(kernel->names, g_intern_string(part));
}

/* A block with rows is the shape of a tile, and not free to change. */
static void add_block_sizes(GArray *levers, const struct subject *subject) {
    const struct kernel *kernel = subject->point->variant->kernel;
    int threads = subject->setup.needs.threads;
    if (point_value(subject->point, "threads").kind != VALUE_NUMBER)
        return;
    if (!kernel && (!subject->setup.program.reads_block_size || subject->setup.needs.smem > 0)) {
        levers_add(levers, (struct lever){"other block sizes",
                                          .obstacle = "the kernel ignores blockDim or has shared "
                                                      "memory, so it may be for this size alone"});
        return;
    }
    if (kernel && subject->setup.program.array_count > 0 && mentions(kernel, "bid", "bid.x") &&
        !mentions(kernel, "threads", "threads.x")) {
        levers_add(levers, (struct lever){"other block sizes",
                                          .obstacle = "the kernel uses bid but not threads, so its "
                                                      "indices are for this size alone"});
        return;
    }
    for (int size = SMALLEST_BLOCK; size <= subject->setup.gpu.max_threads; size *= 2)
        if (size != threads && size <= 4 * threads && 4 * size >= threads)
            add_block_size(levers, subject, size);
}

GArray *levers_of_launch(const struct subject *subject) {
    GArray *levers = arena_array(subject->arena, sizeof(struct lever));
    add_residencies(levers, subject);
    add_register_caps(levers, subject);
    add_less_shared_memory(levers, subject);
    add_block_sizes(levers, subject);
    return levers;
}

static bool agrees_but_for(const struct point *point, const struct subject *subject,
                           const struct sweep *sweep, const char *name) {
    for (guint i = 0; i < sweep->names->len; i++) {
        struct value own = point_value(subject->point, sweep->names->pdata[i]);
        struct value other = point_value(point, sweep->names->pdata[i]);
        if (strcmp(sweep->names->pdata[i], name) != 0 && own.kind != VALUE_NONE &&
            other.kind != VALUE_NONE && !value_equal(own, other))
            return false;
    }
    return point_value(point, name).kind != VALUE_NONE &&
           strcmp(point->model->name, subject->point->model->name) == 0;
}

static void add_neighbour(GArray *levers, const struct subject *subject, const struct point *point,
                          const char *name, bool after) {
    static const char *const sides[2][2] = {{"smaller", "larger"}, {"previous", "next"}};
    struct arena *arena = subject->arena;
    struct value value = point_value(point, name);
    const char *title = arena_printf(arena, "%s %s", sides[value.kind == VALUE_NAME][after], name);
    const char *change = arena_printf(arena, "%s=%s", name, value_spelling(arena, value));
    if (change[strspn(change, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=._+-")])
        change = arena_keep(arena, g_shell_quote(change), g_free);
    levers_add(levers, (struct lever){title, change, .point = *point,
                                      .same_kernel = names_find(launch_keys, name) >= 0});
}

/* Numbers are neighbours by size, and names by their order in the sweep. */
void levers_add_neighbours(GArray *levers, const struct subject *subject, const struct sweep *sweep,
                           const char *name) {
    struct value own = point_value(subject->point, name);
    const struct point *nearest[2] = {NULL, NULL};
    bool passed = false;
    for (guint i = 0; own.kind != VALUE_NONE && i < sweep->points->len; i++) {
        const struct point *point = sweep_point(sweep, i);
        struct value value = point_value(point, name);
        if (!agrees_but_for(point, subject, sweep, name))
            continue;
        passed |= value_equal(value, own);
        bool after = own.kind == VALUE_NAME ? passed : value.number > own.number;
        bool nearer = !nearest[after] ||
                      (own.kind == VALUE_NAME
                           ? !after
                           : fabs(value.number - own.number) <
                                 fabs(point_value(nearest[after], name).number - own.number));
        if (nearer && !value_equal(value, own))
            nearest[after] = point;
    }
    for (int side = 0; side < 2; side++)
        if (nearest[side])
            add_neighbour(levers, subject, nearest[side], name, side);
}
