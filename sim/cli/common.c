#include "cli/cli.h"

#include "cli/progress.h"
#include "report/records.h"
#include "study/measured.h"

static bool open_points(const struct invocation *invocation, struct study *study, GError **error) {
    struct arena *arena = invocation->arena;
    const char *measured = invocation->given[OPTION_MEASURED];
    if (measured)
        return measured_open(arena, invocation->operand, invocation->settings, measured, study,
                             error);
    const struct scenario *scenario =
        scenario_load(arena, invocation->operand, invocation->settings, error);
    return scenario && study_open(arena, scenario, study, error);
}

bool cli_compile(struct study *study, GError **error) {
    struct progress progress;
    progress_begin(&progress, "Compiling", study->count);
    bool ok = study_compile(study, error);
    progress_end(&progress);
    return ok;
}

bool cli_open_study(const struct invocation *invocation, struct study *study, GError **error) {
    if (!open_points(invocation, study, error))
        return false;
    const struct scenario *scenario = study->scenario;
    for (guint i = 0; i < scenario->warnings->len; i++)
        console_say("%s", (char *)scenario->warnings->pdata[i]);
    study_set_effort(study, invocation->given[OPTION_EXACT] ? EFFORT_EXACT : EFFORT_USUAL);
    study->seed = invocation->seed;
    study->threads = invocation->threads;
    /* A slice compiles only what its own points need. */
    return invocation->given[OPTION_SHARD] || cli_compile(study, error);
}

bool cli_writes_files(const struct invocation *invocation) {
    return invocation->format == FORMAT_TABLE || invocation->given[OPTION_OUT];
}

bool cli_open_folder(const struct invocation *invocation, const char *name, struct folder *folder,
                     GError **error) {
    const char *out = invocation->given[OPTION_OUT];
    return folder_open(invocation->arena,
                       out ? out : arena_printf(invocation->arena, "out/%s", name), folder, error);
}

bool cli_save_rows(const struct invocation *invocation, const struct study *study, const char *name,
                   struct folder *folder, GError **error) {
    g_autoptr(GString) csv = g_string_new("");
    records_append_csv(study, csv);
    return cli_open_folder(invocation, study->scenario->name, folder, error) &&
           folder_write(folder, name, csv, error);
}
