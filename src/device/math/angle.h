// provides: ik_angle_fN

// quadrant pi/2 + r, with |r| about pi/4 at most. head + tail is r with more digits.
typedef struct {
  ik_real_fN r, head, tail;
  ik_bits_fN quadrant;  // Only the low two bits count.
} ik_angle_fN;
