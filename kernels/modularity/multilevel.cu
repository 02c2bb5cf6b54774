// Takes each graph of a batch through the steps of schedule.cuh.
#include "modularity/steps.cuh"

namespace multilevel {

// A lone block ends its stage after about this much work, so that Ctrl-C gets a turn.
constexpr i64 MOST_WORK_A_STAGE = 1 << 28;

// See modularity/_workspace.py.
struct Workspace {
  i64 most_vertices;
  i64 words_a_row;
  i64* words;
  i64* records;
  i64* arena;
  i64 arena_words;
  i64* status;
};

enum Status { ROWS_DONE, WORDS_WANTED, STAGES_NEEDED };

// What lasts from stage to stage. One stage's copy is read while the next one's is written.
struct Record {
  Progress progress[2];
  Totals totals[3];
};

constexpr i64 RECORD_WORDS = 128;  // as in modularity/_workspace.py
static_assert(sizeof(Record) <= 8 * RECORD_WORDS);

DEVICE void begin_graph(Progress& at, Span graphs, const GraphBatch& batch, const Runs& runs,
                        i32* labels, Arena arena, Sharing sharing) {
  at.graph = graphs.first + at.n_begun++;
  if (at.graph == graphs.last) return void(at.step = DONE);
  at.level = {batch[at.graph], runs.arcs_a_graph};
  const i64 origin = at.level.graph.origin;
  at.level.graph.origin = 0, at.level.community = labels + origin;
  at.arena = arena, at.n_sweeps = at.is_descending = 0;
  at.refined_levels = smaller(runs.refined_levels, runs.most_levels - 1);
  begin_sweeps(at, START, runs.start ? runs.start + origin : nullptr, sharing);
}

// A stage takes one step of a level that blocks share, or else as many as it can.
KERNEL(cluster_graphs, GraphBatch batch, GraphBlocks graph_blocks, Runs runs, Workspace workspace,
       Outcome outcome, i64 first_stage) {
  BLOCK_SHARED Job job;  // a copy for each lane would take most of a GPU's registers
  BLOCK_SHARED bool is_ready;
  const i64 stage = first_stage + stage_index(), block = graph_blocks.share().index;
  Record& record =
      *reinterpret_cast<Record*>(workspace.records + RECORD_WORDS * graph_blocks.index());
  if (block > 0 && block >= record.progress[stage % 2].n_blocks) return;
  Progress& at = job.at;
  const Sharing sharing{graph_blocks.size, runs.most_work_unshared};
  const Arena newest{workspace.arena + graph_blocks.index() * workspace.arena_words,
                     workspace.arena_words};
  if (Block::leads()) {
    at = record.progress[stage % 2];
    job.arrays = carve({workspace.words + graph_blocks.index() * workspace.words_a_row},
                       workspace.most_vertices, graph_blocks.size, runs.refined_levels > 0);
  }

  // Returns whether the next step can be taken in this stage.
  const auto plan = [&](bool is_first, i64 work_done) {
    const i32 n_blocks = larger(at.n_blocks, 1);
    const bool was_sweeping = at.step == CHOOSE || at.step == MOVE;
    if (at.has_run) {
      advance(at, record.totals[at.n_steps++ % 3], runs, job.arrays.bounds, sharing);
      at.has_run = false;
    }
    if (at.step == NEXT_GRAPH) {
      begin_graph(at, graph_blocks.span(batch.n_graphs), batch, runs, outcome.labels, newest,
                  sharing);
      if (at.step == DONE && block == 0) atomic_add(workspace.status + ROWS_DONE, i64(1));
    }
    if (at.step == DONE || at.n_blocks != n_blocks || work_done > MOST_WORK_A_STAGE) return false;
    i64 wanted = take_room(at);
    if (wanted && at.arena.words != newest.words) at.arena = newest, wanted = take_room(at);
    // These blocks' later graphs should find room for all their levels.
    const bool has_more = at.graph + 1 < graph_blocks.span(batch.n_graphs).last;
    if (wanted) atomic_max(workspace.status + WORDS_WANTED, wanted + has_more * at.arena.used);
    if (wanted) return false;
    if (is_first || !was_sweeping || (at.step != CHOOSE && at.step != MOVE)) {
      job.sweep = sweep_of(at, job.arrays, block, runs);
      job.key = runs.keys[at.graph];
    }
    job.totals = record.totals + at.n_steps % 3;
    if (block == 0) record.totals[(at.n_steps + 1) % 3] = {};
    return at.has_run = true;
  };

  HashTables hash_tables({});
  for (i64 work_done = 0, n_steps = 0;; ++n_steps) {
    if (Block::leads()) is_ready = plan(n_steps == 0, work_done);
    Block::sync();
    if (!is_ready) break;
    if (at.step <= MOVE) {
      take_moving_step(job, runs.effort, hash_tables);
    } else if (at.step <= SUM_ROWS) {
      take_contracting_step(job, hash_tables);
    } else {
      take_finishing_step(job, outcome);
    }
    if (at.n_blocks > 1) break;
    work_done += at.level.work();
    Block::sync();
  }
  if (block > 0 || !Block::leads()) return;
  record.progress[(stage + 1) % 2] = at;
  atomic_max(workspace.status + STAGES_NEEDED, stage + 1 + fewest_steps_left(at));
}

}  // namespace multilevel
