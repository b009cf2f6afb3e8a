// What tests ask of the stand-in for NVIDIA's driver. It runs no kernels, but knows which work must wait for
// which. STAND_IN_DRIVER is its version, and STAND_IN_CARDS lists compute capabilities.
#pragma once

extern "C" {
void* stand_in_stream();
/// Any later use of the stream ends the process.
void stand_in_destroy(void* stream);
/// Queues a piece of work, and returns its number.
int stand_in_work(void* stream);
/// The number that the next piece of work gets. Launches, copies and transforms are work, and so is a free.
int stand_in_next_work();
bool stand_in_precedes(int earlier, int later);

struct StandInGraphs {
  int prepared, launched, updates, alive;
};
/// Counts since the process began. STAND_IN_FIXED_COPIES makes it refuse to update a graph's copies.
StandInGraphs stand_in_graphs();
}
