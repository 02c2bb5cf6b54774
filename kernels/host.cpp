// Runs a launch's blocks on the host's threads. setup.py includes every .cu file ahead of this.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/team.cuh"

namespace host {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Waking a thread takes longer than many a stage, so a thread stays awake this long for the next.
constexpr auto WAKEFUL = 300us;
// The launching thread returns to Python this often, where Ctrl-C can reach it.
constexpr auto SLICE = 20ms;

template <class Condition>
bool stay_awake_for(Condition holds) {
  for (const auto end = Clock::now() + WAKEFUL; Clock::now() < end; std::this_thread::yield()) {
    for (int look = 0; look < 256; ++look) {
      if (holds()) return true;
    }
  }
  return false;
}

template <class Condition>
void wait_for(Condition holds, Clock::time_point deadline = Clock::time_point::max()) {
  if (stay_awake_for(holds)) return;
  while (!holds() && Clock::now() < deadline) std::this_thread::sleep_for(20us);
}

// One launch, in memory that backend/_cpu.py owns. That sets the first five fields and zeroes the
// rest.
struct Grid {
  static constexpr int MOST_SHARES = 16;

  void (*kernel)(const char* words);
  const char* words;
  i64 n_blocks;
  i64 n_stages;
  i64 n_threads;
  bool is_posted;
  std::atomic<bool> is_closed;
  std::atomic<int> n_helping;
  // Each counter has a cache line to itself.
  struct Counter {
    char gap[56];
    std::atomic<i64> count;
  } finished, claimed[MOST_SHARES];

  i64 stage() const { return finished.count / n_blocks; }

  // Runs blocks until none is left, or it is time to stop. A thread begins each stage with the same
  // share of the blocks, whose data its cache holds, and then helps with the others.
  void work(i64 thread, Clock::time_point deadline) {
    const i64 n_shares = smaller(n_threads, i64(MOST_SHARES));
    const auto must_stop = [&] { return is_closed || Clock::now() >= deadline; };
    running_blocks = n_blocks, running_threads = n_threads;
    while ((running_stage = stage()) < n_stages) {
      for (i64 turn = thread; turn < thread + n_shares; ++turn) {
        while (claim(turn % n_shares, n_shares)) {
          kernel(words);
          ++finished.count;
          if (must_stop()) return;
        }
      }
      if (thread > 0 && running_stage == n_stages - 1) return;
      const i64 stage_end = (running_stage + 1) * n_blocks;
      wait_for([&] { return finished.count >= stage_end || is_closed; }, deadline);
      if (must_stop()) return;
    }
  }

 private:
  bool claim(i64 share, i64 n_shares) {
    const i64 size = (n_blocks - share + n_shares - 1) / n_shares, first = running_stage * size;
    for (i64 ticket = claimed[share].count; ticket < first + size;) {
      running_block = share + (ticket - first) * n_shares;
      if (claimed[share].count.compare_exchange_weak(ticket, ticket + 1)) return true;
    }
    return false;
  }
};

static_assert(sizeof(Grid) <= 8 * 144, "see _Grid in backend/_cpu.py");

// The threads that help whichever launches are open. They last as long as the process.
class Helpers {
 public:
  void invite(Grid* grid) {
    {
      const std::lock_guard lock(mutex);
      hire(grid->n_threads - 1);
      for (i64 thread = grid->n_threads - 1; thread > 0; --thread) open.push_back({grid, thread});
      n_open = open.size();
    }
    for (i64 thread = 1; thread < grid->n_threads; ++thread) wake.notify_one();
  }

  // Returns once no helper has anything more to do with the grid.
  void dismiss(Grid* grid) {
    grid->is_closed = true;
    {
      const std::lock_guard lock(mutex);
      const auto is_ours = [&](Invitation invitation) { return invitation.grid == grid; };
      open.erase(std::remove_if(open.begin(), open.end(), is_ours), open.end());
      n_open = open.size();
    }
    wait_for([&] { return grid->n_helping == 0; });
  }

 private:
  struct Invitation {
    Grid* grid;
    i64 thread;
  };

  void hire(i64 wanted) try {
    for (; n_hired < wanted; ++n_hired) std::thread([this] { serve(); }).detach();
  } catch (const std::system_error&) {
    // A launch needs no helper to finish.
  }

  void serve() {
    for (;;) {
      stay_awake_for([&] { return n_open > 0; });
      std::unique_lock lock(mutex, std::defer_lock);
      if (!stay_awake_for([&] { return lock.try_lock(); })) lock.lock();
      wake.wait(lock, [&] { return !open.empty(); });
      const auto [grid, thread] = open.back();
      open.pop_back(), --n_open, ++grid->n_helping;
      lock.unlock();
      grid->work(thread, Clock::time_point::max());
      --grid->n_helping;
    }
  }

  std::mutex mutex;
  std::condition_variable wake;
  std::vector<Invitation> open;
  std::atomic<i64> n_open = 0;
  i64 n_hired = 0;
};

}  // namespace host

EXPORT host::Helpers* new_helpers() { return new host::Helpers; }

// Leaves a launch's remaining blocks unclaimed, and waits for those that are running.
EXPORT void close_grid(host::Grid* grid, host::Helpers* helpers) {
  if (grid->n_threads > 1) helpers->dismiss(grid);
}

// Works on a launch for a slice of time. Returns whether it is over, and closed.
EXPORT bool run_grid(host::Grid* grid, host::Helpers* helpers) {
  if (grid->n_threads > 1 && !grid->is_posted) helpers->invite(grid), grid->is_posted = true;
  grid->work(0, host::Clock::now() + host::SLICE);
  if (grid->stage() < grid->n_stages) return false;
  close_grid(grid, helpers);
  return true;
}
