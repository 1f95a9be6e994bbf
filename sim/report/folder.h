/* The folder that a command's files go to. Each file appears whole or not at all, and none
 * replaces a file that the command read. */
#pragma once

#include "base/error.h"

struct folder {
    struct arena *arena;
    const char *path;
};

bool folder_open(struct arena *arena, const char *path, struct folder *folder, GError **error);
bool folder_write(const struct folder *folder, const char *name, const GString *bytes,
                  GError **error);

/* Moves a file from elsewhere on the same disk into the folder. */
bool folder_adopt(const struct folder *folder, const char *from, const char *name, GError **error);

/* Removes a file if it is there, unless it is an input. */
void folder_remove(const struct folder *folder, const char *name);
