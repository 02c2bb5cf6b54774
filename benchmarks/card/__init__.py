"""The parts of gpu_check.py."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
