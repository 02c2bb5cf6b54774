// Who leads in each of many variants.
#include "core/team.cuh"

namespace roles {

// As in noise/_roles.py.
constexpr u8 BOSS = 0, MANAGER = 1, MEMBER = 2;

// The strongest vertex is the boss, and each community's strongest other vertex is its manager.
// Ties go to the lowest code, and a vertex without weight leads nothing. All arrays are variants
// by vertices; `strongest` starts at zero and `manager` at n_vertices.
KERNEL(assign_roles, const i64* strengths, const i32* partitions, i64 n_variants, i64 n_vertices,
       i64* strongest, i32* manager, u8* roles) {
  for (i64 variant : Warp::items(n_variants)) {
    const i64 origin = variant * n_vertices;
    const i64* strength = strengths + origin;
    const auto community = [&](i64 vertex) { return origin + partitions[origin + vertex]; };

    i64 most = 0, boss = n_vertices;
    for (i64 vertex : Warp::share(n_vertices)) {
      if (strength[vertex] > most) most = strength[boss = vertex];
    }
    boss = -Warp::max(most == Warp::max(most) ? -boss : -n_vertices);

    for (i64 vertex : Warp::share(n_vertices)) {
      if (vertex != boss) atomic_max(strongest + community(vertex), strength[vertex]);
    }
    Warp::sync();
    for (i64 vertex : Warp::share(n_vertices)) {
      if (vertex != boss && strength[vertex] > 0 &&
          strength[vertex] == strongest[community(vertex)]) {
        atomic_min(manager + community(vertex), i32(vertex));
      }
    }
    Warp::sync();
    for (i64 vertex : Warp::share(n_vertices)) {
      roles[origin + vertex] = vertex == boss                         ? BOSS
                               : vertex == manager[community(vertex)] ? MANAGER
                                                                      : MEMBER;
    }
  }
}

}  // namespace roles
