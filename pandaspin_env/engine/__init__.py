"""The rules, written once and compiled by numba. Private: programs use `Game` and the environments.

`single_game`, `batched` and `whole_moves` hold what Python calls. Kernels check nothing, so their
callers must.
"""
