"""Peak memory of a call, on Linux."""

import ctypes
import multiprocessing
import re
from pathlib import Path


def _kilobytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _measure(entrant, connection):
    call = entrant.prepare()
    # Memory that earlier rows freed would otherwise be used again without showing.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _kilobytes("VmRSS")
    call()
    connection.send((_kilobytes("VmHWM") - before) * 1024)


def peak_bytes(entrant):
    """How far the entrant's call raises resident memory, in a forked process."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_measure, args=(entrant, sender))
    process.start()
    sender.close()
    peak = receiver.recv()
    process.join()
    return peak


def compare_peaks(ours, peer):
    """What a `Figure` shows."""
    our_peak, their_peak = peak_bytes(ours), peak_bytes(peer)
    shown = f"{our_peak / 1e6:,.0f} MB", f"{peer.name}: {their_peak / 1e6:,.0f} MB"
    return *shown, their_peak / max(our_peak, 1)
