from lexmill.core.typedefs cimport *

cdef enum:
    MAPPED_BYTES = 13  # the longest result that a `Mapping` holds
    NOT_SIMPLE = 0xFF
    WIDEST_CHARACTER = 4

# What one character is normalized to, and the combining classes at the two ends of that. As in
# Unicode's FCD check, neighbours interact if the first's trail class is above the second's lead.
cdef struct Mapping:
    uint8_t data[MAPPED_BYTES]
    uint8_t length
    uint8_t lead_class
    uint8_t trail_class  # 0 until the rule has been asked

# A class is Unicode's canonical combining class plus one, or one of these.
cdef enum:
    COMBINES_BACKWARD = 0  # the lead of a character that always depends on the one before
    CLASS_ZERO = 1  # the trail of one that does not end in a combining mark
    SIMPLE_CLASS = 2  # ASCII takes the fast path if its trail is no higher and its lead no lower
    STARTER = 254  # a lead at which a cluster may begin
    COMBINES_FORWARD = 255  # the trail of a character that always affects the one after
