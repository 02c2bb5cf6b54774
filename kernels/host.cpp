// The host library's one translation unit: setup.py includes every .cu file ahead of it.
#include "core/platform.cuh"

// Leaves a launch's remaining blocks unclaimed, so that its threads stop.
EXPORT void cancel_grid(host::Grid* grid) { atomic_max(&grid->claimed, grid->size()); }
