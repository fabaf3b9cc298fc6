"""Networks that systems share.

Arrays end in their shape: B rows, L tokens a row, D width, N heads, H width of a head, S segments a row.
"""
