#include "base/arena.h"

#include <string.h>

/* Every point has an arena, and most of them hold fewer things than this. */
enum { FIRST_ROOM = 64 };

struct arena {
    GArray *owned;
};

struct owned {
    void *object;
    GDestroyNotify destroy;
};

struct arena *arena_new(void) {
    struct arena *arena = g_new(struct arena, 1);
    arena->owned = g_array_sized_new(FALSE, FALSE, sizeof(struct owned), FIRST_ROOM);
    return arena;
}

void arena_free(struct arena *arena) {
    for (guint i = arena->owned->len; i-- > 0;) {
        struct owned owned = g_array_index(arena->owned, struct owned, i);
        owned.destroy(owned.object);
    }
    g_array_unref(arena->owned);
    g_free(arena);
}

void *arena_keep(struct arena *arena, void *object, GDestroyNotify destroy) {
    struct owned owned = {object, destroy};
    g_array_append_val(arena->owned, owned);
    return object;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    return arena_keep(arena, g_malloc0_n(MAX(count, 1), size), g_free);
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *chars = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_keep(arena, chars, g_free);
}

char *arena_strndup(struct arena *arena, const char *chars, size_t length) {
    return arena_keep(arena, g_strndup(chars, length), g_free);
}

char *arena_replace(struct arena *arena, const char *chars, const char *from, const char *to) {
    GString *replaced = arena_string(arena);
    size_t length = strlen(from);
    while (*chars) { /* under AddressSanitizer, each strstr() would measure the whole rest */
        if (*chars == *from && strncmp(chars, from, length) == 0) {
            g_string_append(replaced, to);
            chars += length;
        } else {
            g_string_append_c(replaced, *chars++);
        }
    }
    return replaced->str;
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

GString *arena_string(struct arena *arena) {
    return arena_keep(arena, g_string_new(""), free_string);
}

GPtrArray *arena_list(struct arena *arena) {
    return arena_keep(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GArray *arena_array(struct arena *arena, size_t item_size) {
    GArray *array = g_array_new(FALSE, TRUE, (guint)item_size);
    return arena_keep(arena, array, (GDestroyNotify)g_array_unref);
}

GHashTable *arena_table(struct arena *arena, GHashFunc hash, GEqualFunc equal) {
    return arena_keep(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}
