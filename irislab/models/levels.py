"""The three depths at which A-PBS reads its trunk, and the channels at each."""

LEVELS = ("low", "mid", "high")
CHANNELS = (64, 128, 256)
