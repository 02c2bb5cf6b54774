// Lists of unequal length, laid end to end: `Lists` in ensemble/_lists.py.
#pragma once
#include "core/team.cuh"

struct Lists {
  const i64* starts;
  const i32* items;
};
