"""With this folder on PYTHONPATH, a Python process has an emulated GPU. See docs/testing.md."""

import gpu_emulator

gpu_emulator.plug_in()
