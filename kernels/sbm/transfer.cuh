// The effect of moving many vertices at once, in time proportional to the number of groups.
#pragma once
#include "sbm/chain.cuh"

namespace sbm {

// Changes in the logarithms.
struct Transfer {
  Fixed likelihood, prior;

  DEVICE Fixed total() const { return likelihood + prior; }
};

// For some or all of slot r, with `edges[t]` edges to the other vertices of each slot t, going to
// slot s when there are k groups.
template <int WAYS>
DEVICE Transfer transfer(const Chain<WAYS>& chain, i32 r, i32 s, Group<WAYS> part,
                         const Edges<WAYS>* edges, i32 k) {
  using Edges = Edges<WAYS>;
  using Group = Group<WAYS>;
  const Model& model = chain.model;
  const Group old = chain.group(r), target = chain.group(s);
  const Edges to_r = part.size < old.size ? edges[r] : Edges{}, between = chain.row(r)[s];
  const Group rest{old.size - part.size, old.degree - part.degree,
                   old.inner_edges - part.inner_edges - to_r.total()};
  const Group grown{target.size + part.size, target.degree + part.degree,
                    target.inner_edges + part.inner_edges + edges[s].total()};

  Fixed others = 0;
  ROLLED for (i64 t : Block::share(chain.width)) {
    if (t == r || t == s) continue;
    const Edges from_r = chain.row(r)[t], from_s = chain.row(s)[t];
    const float rate = chain.density * chain.size[t], rise = rate * part.size;
    others += to_fixed((from_r.total() + WAYS) * log_growth(1 + rate * rest.size, rise) -
                       (from_s.total() + WAYS) * log_growth(1 + rate * target.size, rise));
    if (edges[t].total() == 0) continue;
    others += model.log_factorial_change(from_r, -edges[t]) +
              model.log_factorial_change(from_s, edges[t]) +
              to_fixed(edges[t].total() * log_ratio(1 + rate * rest.size, 1 + rate * grown.size));
  }
  const auto terms = [&](Group a, Group b, Edges shared) {
    return model.own_term(a) + model.own_term(b) + model.edge_term(shared, double(a.size) * b.size);
  };
  Fixed prior = model.log_factorial_change(old.size, -part.size) +
                model.log_factorial_change(target.size, part.size);
  if (target.size == 0) prior += model.opening_term(k + 1);
  if (rest.size == 0) prior -= model.opening_term(k);
  return {Block::sum(others) + terms(rest, grown, between + to_r.reversed() - edges[s]) -
              terms(old, target, between),
          prior};
}

}  // namespace sbm
