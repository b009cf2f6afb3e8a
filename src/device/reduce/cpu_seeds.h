// The lowest levels of the tree, for values that start as a few numbers among constants, as a variance's do.
// Only those numbers are kept, and the levels are climbed in registers, where a compiler sees the constants.

#if ik_starts_from_seeds

#define IK_HANDS 16  // the items under a node
#define IK_VARIES(k) (!(IK_CONSTANT_FIELDS >> k & 1))

struct ik_seeds {
  ik_band items;
#define IK_SET_SEED(k, type, path) \
  if constexpr (IK_VARIES(k)) items.field##k[j] = value path;
  IK_INLINED void set(long j, const ik_value& value) { IK_FIELDS(IK_SET_SEED) }
};

// Appends the nodes over `count` seeds to the trunk. `sample` is any of their values.
IK_FN void ik_sprout(const ik_args* a, void* const* ik_arg, const ik_seeds& seeds, long count,
                     ik_value sample, ik_band& trunk, long& gathered) {
  const long nodes = count / IK_HANDS, rest = count % IK_HANDS;
#define IK_DEAL(k, type, path)                             \
  alignas(64) type hands##k[IK_HANDS][IK_BAND / IK_HANDS]; \
  if constexpr (IK_VARIES(k)) ik_deal(hands##k, seeds.items.field##k, nodes);
  IK_FIELDS(IK_DEAL)
#define IK_FROM_HAND(k, type, path) \
  if constexpr (IK_VARIES(k)) value path = hands##k[hand][j];
  // Whole vectors, so that no scalar copy of the loop is compiled.
  IK_SIMD_LOOP for (long j = 0; j < ((nodes + 7) & -8); ++j) {
    trunk.set(gathered + j, ik_bunch<IK_HANDS>(a, 0, [&](long hand) IK_INLINED {
                ik_value value = sample;
                IK_FIELDS(IK_FROM_HAND)
                return value;
              }));
  }
  gathered += nodes;
  if (rest == 0) return;
  ik_band ragged;
#define IK_FROM_SEED(k, type, path) \
  if constexpr (IK_VARIES(k)) sample path = seeds.items.field##k[count - rest + j];
  for (long j = 0; j < rest; ++j) {
    IK_FIELDS(IK_FROM_SEED)
    ragged.set(j, sample);
  }
  ik_climb(ik_arg, ragged, rest, 64);
  trunk.set(gathered++, ragged.get(0));
}

template <class Read>
IK_FN void ik_reduce_along(const ik_args* a, void* const* ik_arg, long begin, long end, ik_tree& tree,
                           const Read& read) {
  ik_seeds seeds;
  ik_band trunk;
  long gathered = 0;
  for (long first = begin; first < end; first += IK_BAND) {
    const long count = ik_fewer(IK_BAND, end - first);
    ik_value sample;
    read(first, count, [&](long at, long piece, const auto& item, const auto& fetch) IK_INLINED {
      const auto sampled = [&](long j) IK_INLINED {
        ik_value value = item(j);
        sample = value;  // Only its constants are read, so the items stay independent.
        return value;
      };
      ik_fill_band(seeds, at, piece, sampled, fetch);
    });
    ik_sprout(a, ik_arg, seeds, count, sample, trunk, gathered);
    ik_gather(a, ik_arg, trunk, gathered, first + count == end, tree);
  }
}

#endif
