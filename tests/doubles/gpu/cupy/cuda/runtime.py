from call_log import recorded

from .memory import card


@recorded
def memGetInfo():
    return card.free, card.total


@recorded
def getDeviceCount():
    return 1


@recorded
def getDeviceProperties(device):
    return {"name": b"Simulated GPU", "totalGlobalMem": card.total, "major": 9, "minor": 0}


@recorded
def driverGetVersion():
    return 13000
