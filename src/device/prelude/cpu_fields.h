// Values with one array for each field, so that loops over them vectorise. Needs `ik_value` and
// IK_FIELDS.
template <int size>
struct ik_values_of {
#define IK_DECLARE(k, type, path) alignas(64) type field##k[size];
#define IK_GET(k, type, path) value path = field##k[j];
#define IK_SET(k, type, path) field##k[j] = value path;
  IK_FIELDS(IK_DECLARE)
  __attribute__((always_inline)) ik_value get(long j) const {
    ik_value value;
    IK_FIELDS(IK_GET)
    return value;
  }
  __attribute__((always_inline)) void set(long j, const ik_value& value) { IK_FIELDS(IK_SET) }
  template <class Values>
  __attribute__((always_inline)) void copy(long at, const Values& from, long count) {
#define IK_COPY(k, type, path) \
  IK_SIMD_LOOP for (long j = 0; j < count; ++j) field##k[at + j] = from.field##k[j];
    IK_FIELDS(IK_COPY)
  }
};
