"""Runs graphs in fxi and in PyTorch on the same inputs."""
