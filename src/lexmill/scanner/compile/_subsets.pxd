# A list of threads, as its last thread and the list before that one. Link 0 is the empty list.
cdef struct Link:
    int thread
    int earlier
    int latest  # the link last made from this one
