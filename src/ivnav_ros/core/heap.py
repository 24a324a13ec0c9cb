"""The C heap, whose gaps glibc would keep for good."""

import ctypes

_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)


def return_freed_memory() -> None:
    if _TRIM:
        _TRIM(0)
