"""The most accurate nodes that fit in so many bytes, and the columns that they need.

Drawn nodes are cheap to fit and dear to store: it takes many to do what a few well-placed ones can.
So a ``net`` of drawn nodes is tuned while it is pruned, small ``trees`` take what room it leaves,
and ``search`` lets held-out rows choose their ``mix``. ``narrowing`` drops what no node reads.
``rules`` finds the cheapest nodes of all, for a fit without a budget too.
"""
