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
  __attribute__((always_inline)) void copy(long at, const ik_values_of& from, long count) {
#define IK_COPY(k, type, path) __builtin_memcpy(field##k + at, from.field##k, count * sizeof(type));
    IK_FIELDS(IK_COPY)
  }
};
