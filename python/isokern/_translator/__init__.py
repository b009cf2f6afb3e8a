"""Turns Python functions into kernel text.

A function is translated for the types of one call. Each expression gives a value of `values.py`, which holds
the C text that computes it, and statements add lines to a `Body`.
"""
