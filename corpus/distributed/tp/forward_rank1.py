class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu", primals_2, primals_3: "bf16[1024, 2048][2048, 1]cpu", primals_4, primals_5: "bf16[1024, 2048][2048, 1]cpu", primals_6, primals_7: "bf16[1024, 2048][2048, 1]cpu", primals_8, primals_9: "bf16[2048, 1024][1024, 1]cpu", primals_10, primals_11: "bf16[4096, 2048][2048, 1]cpu", primals_12, primals_13: "bf16[2048, 4096][4096, 1]cpu", primals_14):
        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '1': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(primals_1, [2, 2048, 2048])

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '1': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_3)
        view_1: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.view.default(view, [4096, 2048]);  view = None
        mm: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view_1, t);  t = None
        _unsafe_view: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [2, 2048, 1024]);  mm = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '1': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_2: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [2, 2048, 1024]);  _unsafe_view = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_3: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.view.default(view_2, [2, 2048, 8, 128]);  view_2 = None
        transpose: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(view_3, 1, 2);  view_3 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '2': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_1: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_5)
        mm_1: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view_1, t_1);  t_1 = None
        _unsafe_view_1: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_1, [2, 2048, 1024]);  mm_1 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '2': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_6: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_1, [2, 2048, 1024]);  _unsafe_view_1 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_7: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.view.default(view_6, [2, 2048, 8, 128]);  view_6 = None
        transpose_1: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(view_7, 1, 2);  view_7 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '3': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_2: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_7)
        mm_2: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view_1, t_2);  t_2 = None
        _unsafe_view_2: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_2, [2, 2048, 1024]);  mm_2 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '3': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_10: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_2, [2, 2048, 1024]);  _unsafe_view_2 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_11: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.view.default(view_10, [2, 2048, 8, 128]);  view_10 = None
        transpose_2: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(view_11, 1, 2);  view_11 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # File: tools/capture_distributed.py:36 in forward, code: mixed = functional.scaled_dot_product_attention(*heads, is_causal=True)
        _scaled_dot_product_flash_attention_for_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(transpose, transpose_1, transpose_2, 0.0, True)
        getitem: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu[0]
        getitem_1: "f32[2, 8, 2048][16384, 1, 8]cpu" = _scaled_dot_product_flash_attention_for_cpu[1];  _scaled_dot_product_flash_attention_for_cpu = None
        detach: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.detach.default(getitem)

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # File: tools/capture_distributed.py:37 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        transpose_3: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem, 1, 2);  getitem = None
        view_12: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(transpose_3, [2, 2048, 1024]);  transpose_3 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:237 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_13: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(view_12, [2, 2048, 1024]);  view_12 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:37 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_3: "bf16[1024, 2048][1, 1024]cpu" = torch.ops.aten.t.default(primals_9);  primals_9 = None
        view_14: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_13, [4096, 1024]);  view_13 = None
        mm_3: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_14, t_3)
        _unsafe_view_3: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [2, 2048, 2048]);  mm_3 = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:298 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_reduce: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_3, 'sum', '0');  _unsafe_view_3 = None
        wait_tensor: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce);  all_reduce = None

        # nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_15: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [2, 2048, 2048]);  wait_tensor = None

        # File: tools/capture_distributed.py:55 in forward, code: x = x + self.attention(x)
        add: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(primals_1, view_15);  primals_1 = view_15 = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '6': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_16: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(add, [2, 2048, 2048])

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '6': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_4: "bf16[2048, 4096][1, 2048]cpu" = torch.ops.aten.t.default(primals_11);  primals_11 = None
        view_17: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.view.default(view_16, [4096, 2048]);  view_16 = None
        mm_4: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_17, t_4)
        _unsafe_view_4: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [2, 2048, 4096])

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '6': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_18: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_4, [2, 2048, 4096]);  _unsafe_view_4 = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.gelu.default(view_18);  view_18 = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '7': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:237 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_19: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.view.default(gelu, [2, 2048, 4096]);  gelu = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '7': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_5: "bf16[4096, 2048][1, 4096]cpu" = torch.ops.aten.t.default(primals_13);  primals_13 = None
        view_20: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_19, [4096, 4096]);  view_19 = None
        mm_5: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_20, t_5)
        _unsafe_view_5: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [2, 2048, 2048]);  mm_5 = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '7': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:298 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_reduce_1: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_5, 'sum', '0');  _unsafe_view_5 = None
        wait_tensor_1: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_1);  all_reduce_1 = None

        # nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '7': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_21: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(wait_tensor_1, [2, 2048, 2048]);  wait_tensor_1 = None

        # File: tools/capture_distributed.py:56 in forward, code: return x + self.mlp(x)
        add_1: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(add, view_21);  add = view_21 = None

        # fwd_nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '7': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_8: "bf16[2048, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_5);  t_5 = None

        # fwd_nn_module_stack: {'5': ("L['self'].mlp", <class '__main__.Mlp'>), '6': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_12: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:37 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_16: "bf16[2048, 1024][1024, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:36 in forward, code: mixed = functional.scaled_dot_product_attention(*heads, is_causal=True)
        detach_1: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        return (add_1, primals_3, primals_5, primals_7, view_1, transpose, transpose_1, transpose_2, getitem_1, view_14, view_17, mm_4, view_20, t_8, t_12, t_16, detach_1, primals_4)
