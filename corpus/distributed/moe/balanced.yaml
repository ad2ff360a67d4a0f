world_size: 4
graphs: forward.py
backward: backward.py
memory_limit: 2GiB
value_dependencies:
  rules:
    - match: moe
      handler: moe_routing
      path: balanced
      inputs:
        num_experts: 8
        bind: {local_expert_loads: [u8, u9]}
