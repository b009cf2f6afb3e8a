// How the table of a transform is laid out. The first five of these numbers decide bits.

#define IK_MOST_SMALL_RADIX 13
#define IK_MOST_RADIX 127
#define IK_PRIME_CHUNK 8  // terms in one chain of a prime's sums

// Up to this many twiddles for one input of a stage are each in the table. More are made from two entries:
// coarse + coarse * fine, where `fine` has had 1 taken off.
#define IK_MOST_DIRECT 4096
#define IK_FINE 256
#define IK_SLACK 16  // lets a vector read on; the fine entries start over there
#define IK_TWIDDLE_PITCH(count) \
  ((count) <= IK_MOST_DIRECT ? (count) : IK_FINE + IK_SLACK + (count) / IK_FINE + IK_SLACK)

// Entry (q - 1, k) of an odd radix's roots is the cosine and sine of 2 pi q k / radix.
#define IK_ROOT_PITCH(radix) (((radix) / 2 + 9) / 2 * 2)
