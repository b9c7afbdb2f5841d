"""The rules, written once and compiled by numba. Private: programs use `Game` and the environments.

`single_game` and `batched` hold what Python calls. Kernels check nothing, so their callers must.
"""
