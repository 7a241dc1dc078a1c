"""Lets lexmill stand in for a part of another library. Each library has one module."""
