/* The quick ways to evaluate a term, which give one number. They may give up, and never say why. */
#pragma once

#include "program/lanes.h"

struct uniform {
    int64_t value;
    bool found;
};

/* For a leaf, or a term that is the same in every lane. It gives up on a choice or a fault. */
struct uniform uniform_of(const struct term *term, const struct warp_position *position);

/* The sum of a linear form's other terms. */
struct uniform uniform_of_others(const struct linear *linear, const struct warp_position *position);

/* Returns false if the term has no linear form, or that might overflow. */
G_ALWAYS_INLINE static inline bool
uniform_stride(const struct term *term, const struct warp_position *position, struct lanes *lanes) {
    const struct linear *linear = term->linear;
    if (!linear || (uint64_t)position->block > UINT32_MAX)
        return false;
    struct uniform others =
        linear->count ? uniform_of_others(linear, position) : (struct uniform){0, true};
    lanes->scattered = false;
    lanes->base = linear->constant + linear->per_warp * position->warp +
                  linear->per_block * position->block + others.value;
    lanes->stride = linear->per_lane;
    return others.found;
}
