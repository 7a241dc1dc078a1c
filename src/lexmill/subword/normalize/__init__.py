"""Normalizers, which rewrite text before it is split into words."""
