"""Importing this makes a context on isokern's default device."""

from isokern.compat.pycuda.driver import Device

device = Device(0)
context = device.make_context()
