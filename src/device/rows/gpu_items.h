// How a GPU's threads share a row. 2^width_shift of them take a stretch of it: each has IK_DEPTH runs,
// and neighbouring threads have neighbouring runs. If IK_HELD, the first stretch is the whole row.

#define IK_WIDTH_SHIFT ((uint)a->v.width_shift)
#define IK_LANE (IK_THREAD & ((1u << IK_WIDTH_SHIFT) - 1))
#define IK_LENGTH ((int)a->v.length)
#define IK_STRETCH (IK_DEPTH * IK_RUN << IK_WIDTH_SHIFT)
#define IK_RUN_OF(d) (((d) << IK_WIDTH_SHIFT) + IK_LANE)
#define IK_FIRST_OF(stretch, d) ((stretch) + (int)IK_RUN_OF(d) * IK_RUN)

// Past the row's end it loads the first items again, so that no branch parts the loads.
IK_FN void ik_load_stretch(const ik_args* a, ik_place row, int stretch, ik_items (*items)[IK_RUN]) {
  IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
    const int first = IK_FIRST_OF(stretch, d);
#if IK_WHOLE
    ik_load_run(a, ik_locate(a, row, IK_KEPT, IK_RANK, first < IK_LENGTH ? first : 0), items[d]);
#else
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) items[d][k] =
        ik_load(a, ik_locate(a, row, IK_KEPT, IK_RANK, first + k < IK_LENGTH ? first + k : 0));
#endif
  }
}
