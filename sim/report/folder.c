#include "report/folder.h"

#include <errno.h>
#include <glib/gstdio.h>

bool folder_open(struct arena *arena, const char *path, struct folder *folder, GError **error) {
    *folder = (struct folder){arena, path};
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail_system(error, "cannot make the folder '%s': %s; choose another with --out", path,
                       g_strerror(errno));
}

static const char *destination(const struct folder *folder, const char *name, GError **error) {
    const char *path =
        arena_keep(folder->arena, g_build_filename(folder->path, name, NULL), g_free);
    if (!source_was_read(path))
        return path;
    fail(error, "'%s' is an input, and would be replaced; choose another folder with --out", path);
    return NULL;
}

bool folder_write(const struct folder *folder, const char *name, const GString *bytes,
                  GError **error) {
    const char *path = destination(folder, name, error);
    GError *cause = NULL;
    if (!path || g_file_set_contents_full(path, bytes->str, (gssize)bytes->len,
                                          G_FILE_SET_CONTENTS_CONSISTENT, 0666, &cause))
        return path;
    fail_system(error, "cannot write '%s': %s", path, cause->message);
    g_error_free(cause);
    return false;
}

bool folder_adopt(const struct folder *folder, const char *from, const char *name, GError **error) {
    const char *path = destination(folder, name, error);
    return path && (g_rename(from, path) == 0 ||
                    fail_system(error, "cannot write '%s': %s", path, g_strerror(errno)));
}

void folder_remove(const struct folder *folder, const char *name) {
    const char *path = destination(folder, name, NULL);
    if (path)
        g_unlink(path);
}
