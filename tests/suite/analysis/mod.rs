//! The commands that ask what a graph costs and how its ranks agree.
