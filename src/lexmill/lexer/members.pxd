# What it takes to give an extension type the attributes that CPython reads fastest.

from lexmill.core.typedefs cimport *

cdef extern from "structmember.h":
    ctypedef struct PyMemberDef:
        const char* name
        int type
        intp_t offset
        int flags
        const char* doc

    enum:
        T_OBJECT_EX
        READONLY

    object PyDescr_NewMember(type owner, PyMemberDef* member)
    void PyType_Modified(type owner)
