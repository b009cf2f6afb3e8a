// The function chain: sixteen functions that undo each other in pairs, applied sixteen times.
float S(float x) {
  x = atan(tan(asin(sin(acos(cos(x))))));
  x = atanh(tanh(asinh(sinh(acosh(cosh(x))))));
  return pow(sqrt(log(exp(x))), 2);
}

float S4(float x) { return S(S(S(S(x)))); }
float S16(float x) { return S4(S4(S4(S4(x)))); }
