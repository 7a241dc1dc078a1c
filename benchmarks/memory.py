"""The memory that a call takes, on Linux."""

import ctypes
import multiprocessing
import re
from pathlib import Path


def _kilobytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def _baseline():
    # Memory that earlier rows freed would otherwise be used again without showing.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return _kilobytes("VmRSS")


def peak_during(call):
    """How far the call raises resident memory, and what it returns."""
    before = _baseline()
    result = call()
    return (_kilobytes("VmHWM") - before) * 1024, result


def left_by(call):
    """How much more memory is resident after the call, once its result is dropped."""
    before = _baseline()
    call()
    return (_kilobytes("VmRSS") - before) * 1024


def in_fork(call, *arguments):
    """What the call returns in a forked process, which leaves this one's caches as they were."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=lambda: sender.send(call(*arguments)))
    process.start()
    sender.close()
    result = receiver.recv()
    process.join()
    return result


def peak_bytes(entrant):
    """How far the entrant's call raises resident memory."""
    return in_fork(lambda: peak_during(entrant.prepare())[0])


def compare_peaks(ours, peer):
    """What a `Figure` shows."""
    our_peak, their_peak = peak_bytes(ours), peak_bytes(peer)
    shown = f"{our_peak / 1e6:,.0f} MB", f"{peer.name}: {their_peak / 1e6:,.0f} MB"
    return *shown, their_peak / max(our_peak, 1)
