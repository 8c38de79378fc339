"""An exception for each status of the C API."""

from _photic import api


class Error(Exception):
    """Any failure, such as a write or a device that failed."""


class InvalidError(Error, ValueError):
    """A wrong argument, option or input file, or one past a limit."""


class UnavailableError(Error):
    """The device or library that was asked for is not on this machine."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or on the GPU."""


class CancelledError(Error):
    """The samples so far are kept."""


class OverBudgetError(Error):
    """Out of time or rays before the goal. The samples so far are kept."""


class Notice(UserWarning):
    """Something was skipped, mended or moved to another device."""


BY_STATUS = {
    api.PHOTIC_INVALID: InvalidError,
    api.PHOTIC_UNAVAILABLE: UnavailableError,
    api.PHOTIC_OUT_OF_MEMORY: OutOfMemoryError,
    api.PHOTIC_CANCELLED: CancelledError,
    api.PHOTIC_FAILED: Error,
    api.PHOTIC_OVER_BUDGET: OverBudgetError,
}
