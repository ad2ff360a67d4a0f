class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "i64[1, 4096][4096, 1]cpu", primals_2, primals_3: "bf16[128256, 512][512, 1]cpu", primals_4):
        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view: "i64[1, 4096][4096, 1]cpu" = torch.ops.aten.view.default(primals_1, [1, 4096]);  primals_1 = None

        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # File: tools/llama.py:52 in forward, code: return self.table(x)
        embedding: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.embedding.default(primals_3, view);  primals_3 = None

        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_gather_into_tensor: "bf16[8, 4096, 512][2097152, 512, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(embedding, 8, '0');  embedding = None
        wait_tensor: "bf16[8, 4096, 512][2097152, 512, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor);  all_gather_into_tensor = None

        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # File: torch/distributed/tensor/parallel/style.py:149 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        split = torch.ops.aten.split.Tensor(wait_tensor, 1);  wait_tensor = None
        getitem: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[0]
        getitem_1: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[1]
        getitem_2: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[2]
        getitem_3: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[3]
        getitem_4: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[4]
        getitem_5: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[5]
        getitem_6: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[6]
        getitem_7: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = split[7];  split = None
        cat: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.cat.default([getitem, getitem_1, getitem_2, getitem_3, getitem_4, getitem_5, getitem_6, getitem_7], 2);  getitem = getitem_1 = getitem_2 = getitem_3 = getitem_4 = getitem_5 = getitem_6 = getitem_7 = None
        slice_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.slice.Tensor(cat, 2, 0, 4096);  cat = None

        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(slice_1, [1, 4096, 4096]);  slice_1 = None
        return (view_1, view, primals_2)
