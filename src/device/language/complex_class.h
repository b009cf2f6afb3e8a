// Has math/complex_types.h name this class, for text with `complex<T>`.
// provides: IK_COMPLEX_CLASS
#pragma once

#define IK_COMPLEX_CLASS
#define IK_HAS_COMPLEX_CLASS
template <class T> struct alignas(2 * sizeof(T)) ik_complex {
  typedef T value_type;
  union { T real, x; };
  union { T imag, y; };
  constexpr ik_complex(T re = 0, T im = 0) : real(re), imag(im) {}
  template <class U> constexpr ik_complex(const ik_complex<U>& z) : real(z.real), imag(z.imag) {}
};
