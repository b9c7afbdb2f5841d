"""The rules, written once and compiled by numba. Private: programs use `Game` and the environments.

Read in this order: `cards`, `bets`, `state`, `turns`. Kernels check nothing, so their callers must.
"""
