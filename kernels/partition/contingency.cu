// Contingency tables of many samples against one reference: see partition/_overlaps.py.
#include "core/random.cuh"
#include "partition/entries.cuh"

namespace contingency {

constexpr i32 NOBODY = -1;

// The communities of the samples or of the reference, as tables of samples by labels. `main` has
// minus the size of its largest cell, and below that the lowest label on the other side of one.
struct Side {
  i64 n_labels;
  i64* sizes;
  i64* main;

  DEVICE i64 size(i64 sample, i32 label) const { return sizes[sample * n_labels + label]; }
  DEVICE i32 main_of(i64 sample, i32 label) const { return main[sample * n_labels + label]; }
  // A vertex that overlaps only with itself has no say.
  DEVICE i32 telling_main_of(i64 sample, i32 label) const {
    return main[sample * n_labels + label] >> 32 < -1 ? main_of(sample, label) : NOBODY;
  }
};

// A cell is the vertices that have the same two labels. Any one of them holds its size.
struct Contingency {
  i64 n_samples;
  i64 n_vertices;
  const i32* partitions;
  const i32* reference;
  i32* cell_sizes;

  template <class Visit>
  DEVICE void for_each_label(Visit visit) const {
    for_each_entry(n_samples, n_vertices, visit);
  }
};

// Counts in a hash table for each sample. A vertex counts as one, or by any `weights`.
KERNEL(count_cells, Contingency table, const i32* weights, i32* slots, i64 n_slots) {
  table.for_each_label([&](i64 at, i64 sample, i32 vertex) {
    const i32 label = table.partitions[at], home = table.reference[vertex];
    for (i64 slot = random_below(random_bits(label, home), n_slots);; slot = (slot + 1) % n_slots) {
      i32* held = slots + sample * n_slots + slot;
      i32 holder = atomic_load(held);
      if (holder == NOBODY) holder = atomic_swap_if(held, NOBODY, vertex);
      if (holder == NOBODY) holder = vertex;
      if (table.partitions[at - vertex + holder] == label && table.reference[holder] == home) {
        return void(
            atomic_add(table.cell_sizes + at - vertex + holder, weights ? weights[vertex] : 1));
      }
    }
  });
}

KERNEL(sum_cells, Contingency table, i64 by_reference, Side side) {
  table.for_each_label([&](i64 at, i64 sample, i32 vertex) {
    const i64 size = table.cell_sizes[at];
    if (size == 0) return;
    const i32 labels[] = {table.partitions[at], table.reference[vertex]};
    const i64 place = sample * side.n_labels + labels[by_reference];
    atomic_add(side.sizes + place, size);
    atomic_min(side.main + place, i64(u64(-size) << 32 | u32(labels[!by_reference])));
  });
}

// Fills vertices by samples with the reference's community that each sample votes for.
KERNEL(cast_votes, Contingency table, Side ours, Side theirs, i32* votes) {
  table.for_each_label([&](i64 at, i64 sample, i32 vertex) {
    const i32 label = table.partitions[at], home = table.reference[vertex];
    const bool is_kept = theirs.telling_main_of(sample, home) == label ||
                         ours.size(sample, label) + theirs.size(sample, home) == 2;
    votes[vertex * table.n_samples + sample] = is_kept ? home : ours.telling_main_of(sample, label);
  });
}

// Counts, for each of the reference's communities, its members' company in the samples.
KERNEL(count_company, Contingency table, Side ours, i64* of_members, i64* of_anyone) {
  table.for_each_label([&](i64 at, i64 sample, i32 vertex) {
    const i64 size = table.cell_sizes[at], home = table.reference[vertex];
    if (size == 0) return;
    atomic_add(of_members + home, size * (size - 1));
    atomic_add(of_anyone + home, size * (ours.size(sample, table.partitions[at]) - 1));
  });
}

// Lists each cell whose community is mostly of another of the reference's: those two, both ways
// round and in any order, with the cell's size.
KERNEL(list_trades, Contingency table, Side ours, i32* groups, i32* partners, i32* sizes,
       i64* n_listed) {
  table.for_each_label([&](i64 at, i64 sample, i32 vertex) {
    const i64 size = table.cell_sizes[at];
    const i32 home = table.reference[vertex], host = ours.main_of(sample, table.partitions[at]);
    if (size == 0 || host == home) return;
    const i64 first = atomic_add(n_listed, i64(2));
    groups[first] = partners[first + 1] = home, groups[first + 1] = partners[first] = host;
    sizes[first] = sizes[first + 1] = size;
  });
}

}  // namespace contingency
