// provides: ik_threefry_bits ik_threefry_uniform32 ik_threefry_uniform64 ik_threefry_normal32 ik_threefry_normal64
// provides: ik_threefry_below32 ik_threefry_below64 ik_builtin_threefry_bits ik_builtin_threefry_bits_block
// provides: ik_builtin_threefry_uniform ik_builtin_threefry_uniform_block ik_builtin_threefry_normal
// provides: ik_builtin_threefry_normal_block ik_builtin_threefry_uniform_double ik_builtin_threefry_normal_double
// provides: ik_builtin_threefry_uniform_double_block ik_builtin_threefry_normal_double_block
#define IK_VECTOR_WORDS_threefry(key, first, count, words) 0  // The compiler vectorises it well.
IK_DEFINE_DRAWS(threefry, ik_threefry_words)
