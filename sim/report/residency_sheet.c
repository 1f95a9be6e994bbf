#include "report/residency.h"

#include "base/names.h"
#include "gpu/budget.h"

#include <math.h>
#include <string.h>

/* Cells go in by name, and the first row's names become the columns. */
struct row {
    struct sheet *sheet;
    const struct resident_launch *launch;
    bool first;
    struct arena *arena; /* of its text */
};

static void put(struct row *row, const char *name, struct value value) {
    if (row->first)
        sheet_add_column(row->sheet, name);
    sheet_add(row->sheet, value);
}

static void put_text(struct row *row, const char *name, const char *text) {
    put(row, name, text ? value_of_name(text, NOWHERE) : (struct value){VALUE_NONE});
}

/* What is unknown, out of reach or unlimited is blank. */
static void put_amount(struct row *row, const char *name, double amount) {
    put(row, name, value_of_number(amount < 0 || amount == NO_LIMIT ? NAN : amount, NOWHERE));
}

/* The cap is not the result, so it needs a column of its own. */
static void put_swept(struct row *row, const GPtrArray *swept, const char *const *except) {
    for (guint i = 0; i < swept->len; i++) {
        const char *name = swept->pdata[i];
        if (names_find(except, name) < 0)
            put(row, strcmp(name, "blocks_per_sm") == 0 ? "blocks_cap" : name,
                point_value(row->launch->point, name));
    }
}

static void put_result(struct row *row) {
    const struct resident_launch *launch = row->launch;
    const struct occupancy *occupancy = &launch->occupancy;
    put_amount(row, "blocks_per_sm", occupancy->blocks);
    put_amount(row, "warps_per_sm", occupancy_warps(occupancy));
    put_amount(row, "occupancy_pct", occupancy_pct(launch->gpu, occupancy));
    put_text(row, "limited_by", occupancy_limited_by(occupancy));
    if (launch->grid)
        put_amount(row, "waves",
                   occupancy->blocks ? (double)launch->grid / occupancy->blocks / launch->gpu->sms
                                     : NAN);
}

/* Returns what stands in the way of so many blocks, if anything does. */
static const char *put_budget(struct row *row, const char *regs, const char *smem, int blocks) {
    const struct resident_launch *launch = row->launch;
    const char *obstacle = budget_obstacle(row->arena, launch->gpu, launch->needs, blocks);
    bool none = obstacle || blocks == 0;
    put_amount(row, regs,
               none ? NO_BUDGET : budget_most(launch->gpu, launch->needs, LIMIT_REGISTERS, blocks));
    put_amount(row, smem,
               none ? NO_BUDGET
                    : budget_most(launch->gpu, launch->needs, LIMIT_SHARED_MEMORY, blocks));
    return obstacle;
}

static void put_details(struct row *row) {
    static const char *const allowed_names[LIMIT_COUNT] = {
        "blocks_by_registers", "blocks_by_shared_memory", "blocks_by_warps", "blocks_by_blocks",
        "blocks_by_barriers"};
    const struct resident_launch *launch = row->launch;
    const struct occupancy *occupancy = &launch->occupancy;
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        put_amount(row, allowed_names[limit], occupancy->allowed[limit]);
    put_amount(row, "warps_per_block", occupancy->warps_per_block);
    put_amount(row, "wasted_lanes", occupancy->warps_per_block * WARP_SIZE - launch->needs.threads);
    put_amount(row, "allocated_regs",
               (double)occupancy->regs_allocated *
                   (launch->gpu->reg_block_warps ? 1 : occupancy->warps_per_block));
    put_amount(row, "allocated_smem", (double)occupancy->smem_allocated);
    put_budget(row, "keep_regs", "keep_smem", occupancy->blocks);
    put_budget(row, "gain_regs", "gain_smem", occupancy->blocks + 1);
    put_amount(row, "best_threads", budget_best_block(launch->gpu, launch->needs));
    put_amount(row, "largest_threads", occupancy_largest_block(launch->gpu, launch->needs));
}

static void put_record(struct row *row, const struct residency *residency) {
    static const char *const always[] = {"gpu",      "threads", "regs", "smem",
                                         "barriers", "blocks",  NULL};
    const struct resident_launch *launch = row->launch;
    const struct logged_kernel *kernel = launch->kernel;
    if (kernel) {
        put_text(row, "kernel", kernel->name);
        put_text(row, "arch", kernel->arch);
    }
    put_text(row, "gpu", launch->gpu->name);
    put_swept(row, residency->swept, always);
    put_amount(row, "threads", launch->needs.threads);
    put_amount(row, "regs", launch->needs.regs ? (double)launch->needs.regs : NAN);
    put_amount(row, "smem", launch->needs.smem);
    put_amount(row, "barriers", launch->needs.barriers);
    put_text(row, "status",
             launch->occupancy.blocks ? "ok"
                                      : occupancy_refusal(row->arena, launch->gpu, launch->needs));
    put_result(row);
    put_details(row);
    if (launch->wanted_blocks) {
        put_amount(row, "blocks", launch->wanted_blocks);
        const char *obstacle = put_budget(row, "budget_regs", "budget_smem", launch->wanted_blocks);
        put_text(row, "budget_status", obstacle ? obstacle : "ok");
    }
    if (kernel) {
        put_amount(row, "static_smem", launch->static_smem);
        put_amount(row, "stack_bytes", kernel->stack_bytes);
        put_amount(row, "spill_store_bytes", kernel->spill_store_bytes);
        put_amount(row, "spill_load_bytes", kernel->spill_load_bytes);
    }
}

/* One row at a time, so that a large sweep takes no more memory than its text. */
static void append_records(const struct residency *residency, bool json, GString *out) {
    struct sheet sheet = sheet_new(residency->arena);
    for (guint i = 0; i < residency->launches->len; i++) {
        struct row row = {&sheet, residency_launch(residency, i), i == 0, arena_new()};
        put_record(&row, residency);
        if (row.first && !json)
            sheet_append_csv_header(&sheet, out);
        if (json)
            sheet_append_json_row(&sheet, row.first, ROW_A_LINE, out);
        else
            sheet_append_csv_rows(&sheet, out);
        sheet_clear(&sheet);
        arena_free(row.arena);
    }
}

void residency_append_csv(const struct residency *residency, GString *out) {
    append_records(residency, false, out);
}

void residency_append_json(const struct residency *residency, GString *out) {
    json_t *notes = json_array();
    for (guint i = 0; i < residency->notes->len; i++)
        json_array_append_new(notes,
                              value_json(value_of_name(residency->notes->pdata[i], NOWHERE)));
    g_string_append(out, "{\n  \"notes\": ");
    append_json(out, notes, 0);
    g_string_append(out, ",\n  \"points\": [");
    append_records(residency, true, out);
    g_string_append(out, "\n  ]\n}\n");
}

static void put_logged(struct row *row) {
    const struct resident_launch *launch = row->launch;
    const struct logged_kernel *kernel = launch->kernel;
    put_text(row, "arch", kernel->arch);
    put_amount(row, "regs", launch->needs.regs);
    put_amount(row, "smem", launch->needs.smem);
    put_text(row, "spills",
             kernel->spill_store_bytes == NOT_LOGGED
                 ? "?"
                 : arena_printf(row->arena, "%d/%d", kernel->spill_store_bytes,
                                MAX(kernel->spill_load_bytes, 0)));
}

/* A kernel's name may be of any length, so it comes last. */
void residency_append_table(const struct residency *residency, GString *out) {
    struct sheet sheet = sheet_new(residency->arena);
    bool several = residency->launches->len > 1;
    for (guint i = 0; i < residency->launches->len; i++) {
        struct row row = {&sheet, residency_launch(residency, i), i == 0, residency->arena};
        const struct logged_kernel *kernel = several ? row.launch->kernel : NULL;
        put_swept(&row, residency->swept, (const char *[]){kernel ? "smem" : NULL, NULL});
        if (kernel)
            put_logged(&row);
        put_result(&row);
        if (several && row.launch->wanted_blocks)
            put_budget(&row, "budget_regs", "budget_smem", row.launch->wanted_blocks);
        if (kernel)
            put_text(&row, "kernel", kernel->name);
    }
    sheet_append_text(&sheet, out);
}
