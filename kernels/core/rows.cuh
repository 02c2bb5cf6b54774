// Gives each row of a graph a team that suits its length, so that hubs hold nothing up.
#pragma once
#include "core/team.cuh"

constexpr int SKIP_ROW = -1;
constexpr int ENTRIES_PER_LANE = 4;

using ShortRowTeam = Team<8>;

template <class Lanes, class LengthOf, class Work>
DEVICE void assign_rows(Lanes, Span items, LengthOf length_of, Work work) {
  BLOCK_SHARED i32 queued[3];
  BLOCK_SHARED u8 queues[3][Lanes::size];
  for (i64 tile = items.first; tile < items.last; tile += Lanes::size) {
    if (Lanes::lane() < 3) queued[Lanes::lane()] = 0;
    Lanes::sync();
    const i64 item = tile + Lanes::lane(), length = item < items.last ? length_of(item) : SKIP_ROW;
    if (length != SKIP_ROW) {
      const int queue = (length > ENTRIES_PER_LANE * ShortRowTeam::size) +
                        (length > ENTRIES_PER_LANE * Warp::size);
      queues[queue][atomic_add(queued + queue, 1)] = Lanes::lane();
    }
    Lanes::sync();
    const auto drain = [&](auto team, int queue) {
      for (i64 i : team.items(Span{0, queued[queue]})) work(team, tile + queues[queue][i]);
      Lanes::sync();
    };
    drain(ShortRowTeam{}, 0);
    drain(Warp{}, 1);
    drain(Lanes{}, 2);
  }
}

// A lone lane has no teams to choose between.
template <class LengthOf, class Work>
DEVICE void assign_rows(Lane lane, Span items, LengthOf length_of, Work work) {
  for (i64 item = items.first; item < items.last; ++item) {
    if (length_of(item) != SKIP_ROW) work(lane, item);
  }
}

// Calls `work(team, item)` for each item whose `length_of(item)` is not SKIP_ROW, in any order.
// The whole block calls this together.
template <class LengthOf, class Work>
DEVICE void for_each_row(Span items, LengthOf length_of, Work work) {
  assign_rows(Block{}, items, length_of, work);
}
