world_size: 2
graphs: forward_rank{rank}.py
backward: backward_rank{rank}.py
memory_limit: 1GiB
# Two moments in f32. `add_5` is the gradient of the input.
optimizer: {bytes_per_parameter: 8, except: [add_5]}
