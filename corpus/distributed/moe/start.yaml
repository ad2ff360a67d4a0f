world_size: 4
graphs: forward.py
backward: backward.py
memory_limit: 2GiB
