"""`make bench`: the figures in docs/performance.md."""
