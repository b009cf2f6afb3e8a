// What `#include <type_traits>` gives. isokern's preprocessor reads this file.
#pragma once

#ifdef ik_has_cpp
template <class A, class B> struct is_same { static constexpr bool value = false; };
template <class A> struct is_same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

template <bool holds, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool holds, class A, class B> using conditional_t = typename conditional<holds, A, B>::type;

template <bool holds, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool holds, class T = void> using enable_if_t = typename enable_if<holds, T>::type;
#endif
