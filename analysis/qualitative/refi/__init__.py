"""This package reads and writes REFI-QDA projects (.qdpx) and codebooks (.qdc).

That is the exchange format of NVivo, MAXQDA, ATLAS.ti and QualCoder.
"""
