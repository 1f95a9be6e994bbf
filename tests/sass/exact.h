/* Holds an extrapolated result to that of --exact. */
#pragma once

#include "support/support.h"

/* Rates and times must agree to 1%, and hit rates to 2 points. Returns `extrapolated_pct`. */
double extrapolated_as_exact(const char *yaml, const char *settings);
