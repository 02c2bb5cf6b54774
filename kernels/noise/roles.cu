// Who leads in each of many variants.
#include "core/team.cuh"

namespace roles {

constexpr i64 WHOLE = 232792560;  // as in noise/_roles.py

// Variants by communities, all zero at first.
struct Communities {
  i64* best_other;  // the greatest strength below the boss's
  i32* n_bosses;    // vertices that tie for boss
  i32* n_best_others;
  i32* size;
};

// By vertex, summed over the variants in parts of WHOLE.
struct Posts {
  i64* boss;
  i64* manager;
  i64* managed;  // the others in its community, as often as it is their manager
};

// The strongest vertex is the boss, and each community's strongest other vertex is its manager. A
// vertex without weight leads nothing. Equals get the chances that a fair draw would give them.
KERNEL(count_posts, const i64* strengths, const i32* partitions, i64 n_variants, i64 n_vertices,
       Communities communities, Posts posts) {
  for (i64 variant : Warp::items(n_variants)) {
    const i64 origin = variant * n_vertices;
    const i64* strength = strengths + origin;
    const auto for_each_vertex = [&](auto visit) {
      for (i64 vertex : Warp::share(n_vertices))
        visit(vertex, origin + partitions[origin + vertex]);
      Warp::sync();
    };

    i64 most = 1, all_bosses = 0;
    for (i64 vertex : Warp::share(n_vertices)) most = larger(most, strength[vertex]);
    most = Warp::max(most);
    for_each_vertex([&](i64 vertex, i64 own) {
      const bool is_boss = strength[vertex] == most;
      all_bosses += is_boss;
      Warp::add(communities.size + own, 1);
      Warp::add(communities.n_bosses + own, i32(is_boss));
      if (!is_boss) atomic_max(communities.best_other + own, strength[vertex]);
    });
    all_bosses = Warp::sum(all_bosses);
    const auto is_best_other = [&](i64 vertex, i64 own) {
      return strength[vertex] > 0 && strength[vertex] == communities.best_other[own];
    };
    for_each_vertex([&](i64 vertex, i64 own) {
      if (is_best_other(vertex, own)) Warp::add(communities.n_best_others + own, 1);
    });

    for_each_vertex([&](i64 vertex, i64 own) {
      const i32 bosses = communities.n_bosses[own];
      i64 manager = 0;
      if (strength[vertex] == most) {
        atomic_add(posts.boss + vertex, WHOLE / all_bosses);
        manager = bosses > 1 ? WHOLE / bosses : WHOLE - WHOLE / all_bosses;
      } else if (bosses < 2 && is_best_other(vertex, own)) {
        manager = WHOLE / (bosses ? all_bosses : 1) / communities.n_best_others[own];
      }
      if (manager == 0) return;
      atomic_add(posts.manager + vertex, manager);
      atomic_add(posts.managed + vertex, manager * (communities.size[own] - 1));
    });
  }
}

}  // namespace roles
