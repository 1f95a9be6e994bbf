#include "gpu/occupancy.h"

#include <inttypes.h>

const char *const limit_names[] = {"registers", "shared_memory", "warps",
                                   "blocks",    "barriers",      NULL};

static int64_t round_up(int64_t amount, int unit) {
    return unit > 1 ? (amount + unit - 1) / unit * unit : amount;
}

static int64_t regs_allocated(const struct gpu *gpu, int regs, int warps) {
    int64_t holders = gpu->reg_block_warps ? round_up(warps, gpu->reg_block_warps) : 1;
    return round_up(holders * regs * WARP_SIZE, gpu->reg_unit);
}

static int warps_in_file(const struct gpu *gpu, int64_t regs_per_warp) {
    int partitions = MAX(gpu->reg_partitions, 1);
    return regs_per_warp ? (int)(gpu->regs / partitions / regs_per_warp) * partitions : NO_LIMIT;
}

/* The launch check assumes that every partition takes as many warps as the fullest. */
static int warps_charged(const struct gpu *gpu, int warps) {
    return (int)round_up(warps, gpu->reg_block_warps
                                    ? gpu->reg_block_warps
                                    : MAX(gpu->reg_partitions, gpu->reg_fit_partitions));
}

static int64_t regs_charged(const struct gpu *gpu, const struct occupancy *occupancy) {
    return occupancy->regs_allocated *
           (gpu->reg_block_warps ? 1 : warps_charged(gpu, occupancy->warps_per_block));
}

static int block_regs(const struct gpu *gpu) {
    return gpu->regs_per_block ? MIN(gpu->regs_per_block, gpu->regs) : gpu->regs;
}

static int registers_allow(const struct gpu *gpu, int regs, const struct occupancy *occupancy) {
    if (regs == 0)
        return NO_LIMIT;
    if ((gpu->max_regs && regs > gpu->max_regs) || regs_charged(gpu, occupancy) > block_regs(gpu))
        return 0;
    return gpu->reg_block_warps ? (int)(gpu->regs / occupancy->regs_allocated)
                                : occupancy->register_warps / occupancy->warps_per_block;
}

static int carveout_holding(const struct gpu *gpu, int64_t bytes) {
    for (int i = 0; i < gpu->carveouts.count; i++)
        if (gpu->carveouts.bytes[i] >= bytes)
            return MIN(gpu->carveouts.bytes[i], gpu->smem);
    return gpu->smem;
}

/* A carve-out is a preference: the driver still makes room for one block. */
static int smem_capacity(const struct gpu *gpu, int carveout_pct, int64_t allocated) {
    if (carveout_pct == CARVEOUT_DEFAULT)
        return gpu->smem;
    return carveout_holding(gpu, MAX((int64_t)gpu->smem * carveout_pct / 100, allocated));
}

/* The most that a block may ask for, which leaves room for the reserve and the rounding. */
static int block_smem(const struct gpu *gpu) {
    int room =
        gpu->smem_per_block ? MIN(gpu->smem_per_block + gpu->smem_reserved, gpu->smem) : gpu->smem;
    return MAX(room - room % MAX(gpu->smem_unit, 1) - gpu->smem_reserved, 0);
}

static int smem_allows(const struct gpu *gpu, const struct occupancy *occupancy) {
    int64_t allocated = occupancy->smem_allocated;
    if (allocated == 0)
        return NO_LIMIT;
    if (gpu->smem_per_block && allocated > gpu->smem_per_block + gpu->smem_reserved)
        return 0;
    return (int)(occupancy->smem_capacity / allocated);
}

static int l1_left(const struct gpu *gpu, int carveout_pct, const struct occupancy *occupancy) {
    if (gpu->carveouts.count == 0)
        return gpu->l1.bytes;
    int carved = carveout_pct == CARVEOUT_DEFAULT
                     ? carveout_holding(gpu, occupancy->blocks * occupancy->smem_allocated)
                     : occupancy->smem_capacity;
    return MAX(gpu->l1.bytes - carved, 0);
}

static void settle(const struct gpu *gpu, struct block_needs needs, struct occupancy *occupancy) {
    occupancy->blocks = NO_LIMIT;
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        occupancy->blocks = MIN(occupancy->blocks, occupancy->allowed[limit]);
    occupancy->l1_bytes = l1_left(gpu, needs.carveout_pct, occupancy);
}

struct occupancy occupancy_of(const struct gpu *gpu, struct block_needs needs) {
    int warps = (needs.threads + WARP_SIZE - 1) / WARP_SIZE;
    struct occupancy occupancy = {
        .warps_per_block = warps,
        .regs_allocated = regs_allocated(gpu, needs.regs, warps),
        .smem_allocated = round_up((int64_t)needs.smem + gpu->smem_reserved, gpu->smem_unit),
    };
    occupancy.register_warps = warps_in_file(gpu, occupancy.regs_allocated);
    occupancy.smem_capacity = smem_capacity(gpu, needs.carveout_pct, occupancy.smem_allocated);
    int *allowed = occupancy.allowed;
    allowed[LIMIT_REGISTERS] = registers_allow(gpu, needs.regs, &occupancy);
    allowed[LIMIT_SHARED_MEMORY] = smem_allows(gpu, &occupancy);
    allowed[LIMIT_WARPS] = needs.threads > gpu->max_threads ? 0 : gpu->max_warps / warps;
    allowed[LIMIT_BLOCKS] = MIN(gpu->max_blocks, needs.most_blocks ? needs.most_blocks : NO_LIMIT);
    allowed[LIMIT_BARRIERS] =
        gpu->barriers && needs.barriers ? gpu->barriers / needs.barriers : NO_LIMIT;
    settle(gpu, needs, &occupancy);
    return occupancy;
}

struct occupancy occupancy_of_warps(const struct gpu *gpu, struct block_needs needs, int warps) {
    struct occupancy occupancy = occupancy_of(gpu, needs);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        occupancy.allowed[limit] = NO_LIMIT;
    occupancy.allowed[LIMIT_WARPS] = warps <= gpu->max_warps ? warps : 0;
    if (needs.most_blocks)
        occupancy.allowed[LIMIT_BLOCKS] = needs.most_blocks;
    settle(gpu, needs, &occupancy);
    return occupancy;
}

const char *occupancy_limited_by(const struct occupancy *occupancy) {
    GString *joined = g_string_new("");
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy->allowed[limit] == occupancy->blocks)
            g_string_append(g_string_append(joined, joined->len ? "+" : ""), limit_names[limit]);
    const char *interned = g_intern_string(joined->str);
    g_string_free(joined, TRUE);
    return interned;
}

int occupancy_largest_block(const struct gpu *gpu, struct block_needs needs) {
    for (needs.threads = gpu->max_threads / WARP_SIZE * WARP_SIZE; needs.threads > 0;
         needs.threads -= WARP_SIZE)
        if (occupancy_of(gpu, needs).blocks > 0)
            break;
    return needs.threads;
}

static const char *register_excess(struct arena *arena, const struct gpu *gpu,
                                   struct block_needs needs) {
    if (gpu->max_regs && needs.regs > gpu->max_regs)
        return arena_printf(arena, "%d registers exceed the %d that a thread may have", needs.regs,
                            gpu->max_regs);
    struct occupancy occupancy = occupancy_of(gpu, needs);
    int warps = warps_charged(gpu, occupancy.warps_per_block);
    int64_t charged = regs_charged(gpu, &occupancy);
    return arena_printf(arena,
                        "%d threads of %d registers take %" PRId64 " (%d warps of %" PRId64
                        "), more than the %d registers that a block may have",
                        needs.threads, needs.regs, charged, warps, charged / warps,
                        block_regs(gpu));
}

const char *occupancy_excess(struct arena *arena, const struct gpu *gpu, struct block_needs needs,
                             enum limit limit) {
    if (limit == LIMIT_REGISTERS)
        return register_excess(arena, gpu, needs);
    if (limit == LIMIT_SHARED_MEMORY && gpu->smem_reserved > gpu->smem)
        return arena_printf(arena, "the %d bytes reserved for a block exceed the SM's %d",
                            gpu->smem_reserved, gpu->smem);
    if (limit == LIMIT_SHARED_MEMORY)
        return arena_printf(arena, "%d bytes of shared memory exceed the %d that a block may have",
                            needs.smem, block_smem(gpu));
    if (limit == LIMIT_WARPS)
        return arena_printf(arena, "%d threads exceed the %d that a block may have", needs.threads,
                            MIN(gpu->max_threads, gpu->max_warps * WARP_SIZE));
    return arena_printf(arena, "%d barriers exceed the SM's %d", needs.barriers, gpu->barriers);
}

const char *occupancy_refusal(struct arena *arena, const struct gpu *gpu,
                              struct block_needs needs) {
    struct occupancy occupancy = occupancy_of(gpu, needs);
    GString *refusal = arena_string(arena);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (occupancy.allowed[limit] == 0)
            g_string_append_printf(refusal, "%s%s", refusal->len ? "; " : "",
                                   occupancy_excess(arena, gpu, needs, (enum limit)limit));
    int largest = occupancy_largest_block(gpu, needs);
    if (largest > 0)
        g_string_append_printf(refusal, "; the largest block that fits has %d threads", largest);
    return refusal->str;
}
