// Gives each row of a graph a team that suits its length, so that hubs hold nothing up.
#pragma once
#include "core/team.cuh"

constexpr int SKIP_ROW = -1;
constexpr int ENTRIES_PER_LANE = 4;

using ShortRowTeam = Team<8>;

// Calls `work(team, item)` for each item whose `length_of(item)` is not SKIP_ROW, in any order.
// The whole block calls this together.
template <class LengthOf, class Work>
DEVICE void for_each_row(Span items, LengthOf length_of, Work work) {
  if constexpr (BLOCK_LANES == 1) {
    for (i64 item : Lane::items(items)) {
      if (length_of(item) != SKIP_ROW) work(Lane{}, item);
    }
  } else {
    BLOCK_SHARED i32 queued[3];
    BLOCK_SHARED u8 queues[3][BLOCK_LANES];
    for (i64 tile = items.first; tile < items.last; tile += BLOCK_LANES) {
      if (block_lane() < 3) queued[block_lane()] = 0;
      sync_block();
      const i64 length =
          tile + block_lane() < items.last ? length_of(tile + block_lane()) : SKIP_ROW;
      if (length != SKIP_ROW) {
        const int queue = (length > ENTRIES_PER_LANE * ShortRowTeam::size) +
                          (length > ENTRIES_PER_LANE * Warp::size);
        queues[queue][atomic_add(queued + queue, 1)] = block_lane();
      }
      sync_block();
      const auto drain = [&](auto team, int queue) {
        for (i64 i : team.items(Span{0, queued[queue]})) work(team, tile + queues[queue][i]);
        sync_block();
      };
      drain(ShortRowTeam{}, 0);
      drain(Warp{}, 1);
      drain(Block{}, 2);
    }
  }
}
