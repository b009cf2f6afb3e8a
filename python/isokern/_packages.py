"""Tells the library where pip has put NVIDIA's packages."""

import os
import sys

from isokern import _core

FOLDERS = [
    os.path.abspath(folder)
    for folder in sys.path
    if isinstance(folder, str) and os.path.isdir(os.path.join(folder, "nvidia"))
]

for _folder in FOLDERS:
    _core._add_package_folder(_folder)
