// How a GPU's threads share a row. IK_WIDTH of them take a stretch of it: each has IK_DEPTH runs, and
// neighbouring threads have neighbouring runs. If IK_HELD, the first stretch is the whole row.

#define IK_LANE ((int)(IK_THREAD % IK_WIDTH))
#define IK_LENGTH ((int)a->v.length)
#define IK_STRETCH (IK_DEPTH * IK_RUN * IK_WIDTH)
#define IK_RUN_OF(d) ((d)*IK_WIDTH + IK_LANE)
#define IK_FIRST_OF(stretch, d) ((stretch) + IK_RUN_OF(d) * IK_RUN)
// A row that is held fills more than half of its stretch.
#define IK_IS_THERE(item, d) ((IK_HELD && 2 * ((d) + 1) <= IK_DEPTH) || (item) < IK_LENGTH)

#if IK_NVIDIA && IK_WIDTH <= 32 && IK_THREADS >= 32
#define IK_ROW_BARRIER() asm volatile("bar.warp.sync 0xffffffff;" : : : "memory")
#else
#define IK_ROW_BARRIER() IK_BARRIER()
#endif

// Past the row's end it loads the first items again, so that no branch parts the loads.
IK_FN void ik_load_stretch(const ik_args* a, ik_place row, int stretch, ik_items (*items)[IK_RUN]) {
  IK_UNROLL for (int d = 0; d < IK_DEPTH; ++d) {
    const int first = IK_FIRST_OF(stretch, d);
#if IK_WHOLE
    ik_load_run(a, ik_locate(a, row, IK_KEPT, IK_RANK, IK_IS_THERE(first, d) ? first : 0), items[d]);
#else
    IK_UNROLL for (int k = 0; k < IK_RUN; ++k) items[d][k] =
        ik_load(a, ik_locate(a, row, IK_KEPT, IK_RANK, IK_IS_THERE(first + k, d) ? first + k : 0));
#endif
  }
}
