class GraphModule(torch.nn.Module):
    def forward(self, view: "i64[1, 4096][4096, 1]cpu", primals_2, tangents_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(tangents_1, [1, 4096, 4096]);  tangents_1 = None

        # fwd_nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        split_1 = torch.ops.aten.split.Tensor(view_2, 512, 2);  view_2 = None
        getitem_8: "bf16[1, 4096, 512][16777216, 4096, 1]cpu" = split_1[0];  split_1 = None
        clone: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.clone.default(getitem_8);  getitem_8 = None

        # fwd_nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # Backward of forward node: File: tools/llama.py:52 in forward, code: return self.table(x)
        embedding_dense_backward: "bf16[128256, 512][512, 1]cpu" = torch.ops.aten.embedding_dense_backward.default(clone, view, 128256, -1, False);  clone = view = None
        return (None, None, embedding_dense_backward, primals_2)
