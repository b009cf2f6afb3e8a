// Whether a CPU's map gains from a constant for an operand's stride `along` its lines. `down` is the stride
// from one line to the next.

#if IK_HAS_VECTOR_ROUTINES && IK_LONG_LATENCY
// Where vectors would run backwards or have gaps, g++ leaves the loop around the math calls scalar. With a
// stride that it cannot shuffle, or does not know, it moves the items one by one and keeps the vectors.
#define IK_STATES(along, down) \
  ((along) == IK_DEPTH && IK_DEPTH <= 4 ? (down) != 0 : (along) >= 5 && (along) <= 7)
#else
#define IK_STATES(along, down) 1
#endif
