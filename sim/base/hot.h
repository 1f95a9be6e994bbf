/* Hints to the compiler, for the code that runs for every instruction. */
#pragma once

#include <glib.h>

#define HOT G_ALWAYS_INLINE static inline

/* GLib's pair pass the condition through a variable, and gcc then often loses the hint. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
