"""REFI-QDA projects (.qdpx) and codebooks (.qdc), the exchange format of NVivo, MAXQDA, ATLAS.ti and QualCoder."""
