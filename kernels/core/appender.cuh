// Numbers the items of a list that a team's lanes fill in any order.
#pragma once
#include "core/team.cuh"

// A team may fill one list of each type of Item at a time. All its lanes open and close it
// together.
template <class Team, class Item>
class Appender {
 public:
  DEVICE Appender() {
    if constexpr (Team::size > 1) {
      Team::sync();
      if (Team::leads()) shared_count() = 0;
      Team::sync();
    }
  }

  // Calls `write(place)`. To save a branch, a lone lane does so for an unwanted item too, and then
  // writes over it.
  template <class Write>
  DEVICE void append_if(bool wanted, Write write) {
    if constexpr (Team::size == 1) {
      write(own_count);
      own_count += wanted;
    } else if (wanted) {
      write(atomic_add(&shared_count(), 1));
    }
  }

  // Returns the list's length, and makes its items visible to all the lanes.
  DEVICE i64 close() const {
    Team::sync();
    if constexpr (Team::size > 1) return shared_count();
    return own_count;
  }

 private:
  static DEVICE i32& shared_count() {
    BLOCK_SHARED i32 counts[Team::per_block];
    return counts[Team::index()];
  }

  i64 own_count = 0;
};
