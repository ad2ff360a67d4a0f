# Llama 8B in bf16 under tensor parallelism on 8 ranks, with 4,096 tokens.
world_size: 8
memory_limit: 80GiB
step:
  pieces:
    - name: embedding
      graph: tp_embedding_forward.py
      backward: tp_embedding_backward.py
      parameters: [primals_3]
    - name: block
      graph: tp_block_forward.py
      backward: tp_block_backward.py
      parameters: [primals_1, primals_4, primals_6, primals_8, primals_11, primals_13, primals_14, primals_16, primals_18]
      repeat: 32
    - name: head
      graph: tp_head_forward.py
      backward: tp_head_backward.py
      parameters: [primals_1, primals_4]
  optimizer: {kind: adamw, implementation: fused}
