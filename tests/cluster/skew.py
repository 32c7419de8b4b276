"""Programs whose time of day is wrong, through libfaketime. This machine's clock is never touched."""
import dataclasses
from pathlib import Path

import pytest


def skewed(cluster, seconds):
    """The same host, on which all that is started from now on is that far ahead."""
    return _faked(cluster, f"FAKETIME={seconds:+d}", "FAKETIME_DONT_FAKE_MONOTONIC=1")


def hurried(cluster, factor):
    """The same host, on which all clocks are an hour ahead, and run that many times as fast."""
    return _faked(cluster, f"FAKETIME=+1h x{factor}")


def _faked(cluster, *settings):
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not library:
        pytest.skip("needs libfaketime")
    fake = ("env", f"LD_PRELOAD={library}", *settings)
    return dataclasses.replace(cluster, prefix=cluster.prefix + fake)
