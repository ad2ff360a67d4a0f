"""Scripts that draw facts from PyTorch. fxi does not need them to build or run."""
