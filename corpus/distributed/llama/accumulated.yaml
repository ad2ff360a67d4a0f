# As fsdp.yaml, with short micro-batches and foreach AdamW.
memory_limit: 80GiB
symbols: {s77: 1, s97: 1, s27: 1024, s38: 1024}
step:
  pieces:
    - name: embedding
      graph: embedding_forward.py
      backward: embedding_backward.py
      parameters: [primals_1]
    - name: block
      graph: block_forward.py
      backward: block_backward.py
      parameters: [primals_1, primals_5, primals_6, primals_7, primals_9, primals_10, primals_11, primals_12, primals_13]
      repeat: 32
    - name: head
      graph: head_forward.py
      backward: head_backward.py
      parameters: [primals_1, primals_5]
      keep_gathered: true
  parameters: {dtype: f32, reduce_dtype: f32, shards: 8}
  optimizer: {kind: adamw, implementation: foreach}
  micro_batches: 4
  sizes: {batch: [s77, s97], sequence: [s27, s38]}
