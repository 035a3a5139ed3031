"""The protocol's version and the headers of its binary audio messages, which client and server share."""

import struct

PROTOCOL_VERSION = 1

UPLINK_HEADER = struct.Struct("<qq")  # the first sample's index, and its capture time

DOWNLINK_HEADER = struct.Struct("<II")  # the reply, and the first sample's index in it
