from lexmill.core.structs cimport SLACK, Payload
from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport MAX_SPANS

# A cached word's payload is its values, or their address if they overflow, and last their count.
# A token is one value, its id; or with offsets a triple: id, first byte and last byte in the word.
cdef enum:
    INLINE_VALUES = 3
    VALUE_COUNT = 3  # the index of the count
    TRIPLE = 3
    QUEUED_WORDS = 8192  # how many wait for their tokens, so that the model gets many at once
    QUEUE_ROOM = QUEUED_WORDS + MAX_SPANS + 8
    FEW_PAYLOADS = 8
    FEW_WORDS = 64
    DEFERRED_WORDS = 512
    DEFERRED_BYTES = 4096

# Some words of a text, as the pre-tokenizer split found them. A kind is the rule that matched.
cdef struct WordSpans:
    bytes_t data
    intp_t length
    int64_t* starts
    int64_t* ends
    int32_t* kinds
    intp_t count

# Copies of words that came a few at a time. They are looked up together, since a look-up is
# mostly a wait for memory, and many can share one.
cdef struct DeferredWords:
    uint8_t data[DEFERRED_BYTES + SLACK]
    int64_t starts[DEFERRED_WORDS]
    int64_t ends[DEFERRED_WORDS]
    int32_t kinds[DEFERRED_WORDS]
    int32_t places[DEFERRED_WORDS]  # in the queue
    Payload payloads[DEFERRED_WORDS]
    intp_t size
    intp_t count

# Where the next token and its offsets are written.
cdef struct TokenCursor:
    uint32_t* ids
    int64_t* starts
    int64_t* ends
