// Reports an array of variable length that a CPU thread's stack cannot hold.
// provides: ik_refuse_private_array
#pragma once

extern "C" void isokern_kernel_fault(const char* message);
extern "C" int snprintf(char* to, ulong room, const char* format, ...);

IK_CALLED void ik_refuse_private_array(const char* name, long most) {
  char message[300];
  snprintf(message, sizeof message, "'%s' needs more than the %ld bytes of private memory that an item has: pass an array instead", name, most);
  isokern_kernel_fault(message);
}
