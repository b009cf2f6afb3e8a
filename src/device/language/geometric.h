// OpenCL's geometric functions, written out because drivers differ in how they round them.
// provides: ikf_dot ikf_cross ikf_length ikf_distance ikf_normalize
#pragma once

#include "vector_type.h"

// Squares that would overflow or vanish are scaled by a power of two first, which rounds nothing.
#define IK_LENGTHS(V, T, root, far, large) \
  IK_OVERLOAD T ik_length_scale(V p) { \
    const T squares = ikf_dot(p, p); \
    return squares > large ? 1 / far : squares < 1 / large ? far : 1; \
  } \
  IK_OVERLOAD T ikf_length(V p) { \
    const T scale = ik_length_scale(p); \
    return root(ikf_dot(p * scale, p * scale)) * (scale > 1 ? 1 / far : scale < 1 ? far : 1); \
  } \
  IK_OVERLOAD T ikf_distance(V p, V q) { return ikf_length(p - q); } \
  IK_OVERLOAD V ikf_normalize(V p) { \
    const V scaled = p * ik_length_scale(p); \
    const T length_of_it = root(ikf_dot(scaled, scaled)); \
    return scaled / (length_of_it == 0 ? 1 : length_of_it); \
  }

#define IK_CROSS(V) \
  IK_OVERLOAD V ikf_cross(V p, V q) { \
    V r = 0; \
    r.x = p.y * q.z - p.z * q.y; \
    r.y = p.z * q.x - p.x * q.z; \
    r.z = p.x * q.y - p.y * q.x; \
    return r; \
  }

#define IK_GEOMETRIC(T, root, far, large) \
  IK_OVERLOAD T ikf_dot(T p, T q) { return p * q; } \
  IK_OVERLOAD T ikf_dot(ikv_##T##2 p, ikv_##T##2 q) { return p.x * q.x + p.y * q.y; } \
  IK_OVERLOAD T ikf_dot(ikv_##T##3 p, ikv_##T##3 q) { return p.x * q.x + p.y * q.y + p.z * q.z; } \
  IK_OVERLOAD T ikf_dot(ikv_##T##4 p, ikv_##T##4 q) { return p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w; } \
  IK_CROSS(ikv_##T##3) IK_CROSS(ikv_##T##4) \
  IK_LENGTHS(T, T, root, far, large) IK_LENGTHS(ikv_##T##2, T, root, far, large) \
  IK_LENGTHS(ikv_##T##3, T, root, far, large) IK_LENGTHS(ikv_##T##4, T, root, far, large)

IK_GEOMETRIC(float, ik_sqrt_f32, 0x1p96f, 0x1p100f)
#if IK_HAS_DOUBLE
IK_GEOMETRIC(double, ik_sqrt_f64, 0x1p600, 0x1p900)
#endif
