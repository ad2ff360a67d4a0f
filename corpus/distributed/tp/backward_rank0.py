class GraphModule(torch.nn.Module):
    def forward(self, primals_3: "bf16[1024, 2048][2048, 1]cpu", primals_5: "bf16[1024, 2048][2048, 1]cpu", primals_7: "bf16[1024, 2048][2048, 1]cpu", view_1: "bf16[4096, 2048][2048, 1]cpu", transpose: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu", transpose_1: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu", transpose_2: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu", getitem_1: "f32[2, 8, 2048][16384, 1, 8]cpu", view_14: "bf16[4096, 1024][1024, 1]cpu", view_17: "bf16[4096, 2048][2048, 1]cpu", mm_4: "bf16[4096, 4096][4096, 1]cpu", view_20: "bf16[4096, 4096][4096, 1]cpu", t_8: "bf16[2048, 4096][4096, 1]cpu", t_12: "bf16[4096, 2048][2048, 1]cpu", t_16: "bf16[2048, 1024][1024, 1]cpu", detach_1: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu", primals_2, tangents_1: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_22: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(tangents_1, [2, 2048, 2048])

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        view_23: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.view.default(view_22, [4096, 2048]);  view_22 = None
        t_6: "bf16[2048, 4096][1, 2048]cpu" = torch.ops.aten.t.default(view_23)
        mm_6: "bf16[2048, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_6, view_20);  t_6 = view_20 = None
        t_7: "bf16[4096, 2048][1, 4096]cpu" = torch.ops.aten.t.default(mm_6);  mm_6 = None
        mm_7: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_23, t_8);  view_23 = t_8 = None
        view_24: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.view.default(mm_7, [2, 2048, 4096]);  mm_7 = None
        t_9: "bf16[2048, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_7);  t_7 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '2': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        _unsafe_view_4: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [2, 2048, 4096]);  mm_4 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '2': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_18: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_4, [2, 2048, 4096]);  _unsafe_view_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu_backward: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.gelu_backward.default(view_24, view_18);  view_24 = view_18 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '2': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_25: "bf16[2, 2048, 4096][8388608, 4096, 1]cpu" = torch.ops.aten.view.default(gelu_backward, [2, 2048, 4096]);  gelu_backward = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '2': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        view_26: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_25, [4096, 4096]);  view_25 = None
        t_10: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(view_26)
        mm_8: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_10, view_17);  t_10 = view_17 = None
        t_11: "bf16[2048, 4096][1, 2048]cpu" = torch.ops.aten.t.default(mm_8);  mm_8 = None
        mm_9: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_26, t_12);  view_26 = t_12 = None
        view_27: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(mm_9, [2, 2048, 2048]);  mm_9 = None
        t_13: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_11);  t_11 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class '__main__.Mlp'>), '2': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_2: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_27, 'sum', '0');  view_27 = None
        wait_tensor_2: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_2);  all_reduce_2 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_2: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(tangents_1, wait_tensor_2);  tangents_1 = wait_tensor_2 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_28: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(add_2, [2, 2048, 2048])

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '4': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:37 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_29: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.view.default(view_28, [4096, 2048]);  view_28 = None
        t_14: "bf16[2048, 4096][1, 2048]cpu" = torch.ops.aten.t.default(view_29)
        mm_10: "bf16[2048, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(t_14, view_14);  t_14 = view_14 = None
        t_15: "bf16[1024, 2048][1, 1024]cpu" = torch.ops.aten.t.default(mm_10);  mm_10 = None
        mm_11: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view_29, t_16);  view_29 = t_16 = None
        view_30: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(mm_11, [2, 2048, 1024]);  mm_11 = None
        t_17: "bf16[2048, 1024][1024, 1]cpu" = torch.ops.aten.t.default(t_15);  t_15 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:37 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_31: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.view.default(view_30, [2, 2048, 8, 128]);  view_30 = None
        transpose_4: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(view_31, 1, 2);  view_31 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:36 in forward, code: mixed = functional.scaled_dot_product_attention(*heads, is_causal=True)
        _scaled_dot_product_flash_attention_for_cpu_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(transpose_4, transpose, transpose_1, transpose_2, detach_1, getitem_1, 0.0, True);  transpose_4 = transpose = transpose_1 = transpose_2 = detach_1 = getitem_1 = None
        getitem_2: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[0]
        getitem_3: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[1]
        getitem_4: "bf16[2, 8, 2048, 128][2097152, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[2];  _scaled_dot_product_flash_attention_for_cpu_backward = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        transpose_5: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_4, 1, 2);  getitem_4 = None
        view_32: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(transpose_5, [2, 2048, 1024]);  transpose_5 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '5': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_33: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(view_32, [2, 2048, 1024]);  view_32 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '5': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_34: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_33, [4096, 1024]);  view_33 = None
        t_18: "bf16[1024, 4096][1, 1024]cpu" = torch.ops.aten.t.default(view_34)
        mm_12: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_18, view_1);  t_18 = None
        t_19: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(mm_12);  mm_12 = None

        # nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '5': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_2: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_7);  primals_7 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '5': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_20: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_13: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_34, t_20);  view_34 = t_20 = None
        view_35: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(mm_13, [2, 2048, 2048]);  mm_13 = None
        t_21: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_19);  t_19 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '5': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_3: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_35, 'sum', '0');  view_35 = None
        wait_tensor_3: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_3);  all_reduce_3 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_3: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(add_2, wait_tensor_3);  add_2 = wait_tensor_3 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        transpose_6: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_3, 1, 2);  getitem_3 = None
        view_36: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(transpose_6, [2, 2048, 1024]);  transpose_6 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '6': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_37: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(view_36, [2, 2048, 1024]);  view_36 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '6': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_38: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_37, [4096, 1024]);  view_37 = None
        t_22: "bf16[1024, 4096][1, 1024]cpu" = torch.ops.aten.t.default(view_38)
        mm_14: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_22, view_1);  t_22 = None
        t_23: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(mm_14);  mm_14 = None

        # nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '6': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_1: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_5);  primals_5 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '6': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_24: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_15: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_38, t_24);  view_38 = t_24 = None
        view_39: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(mm_15, [2, 2048, 2048]);  mm_15 = None
        t_25: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_23);  t_23 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '6': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_4: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_39, 'sum', '0');  view_39 = None
        wait_tensor_4: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_4);  all_reduce_4 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_4: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(add_3, wait_tensor_4);  add_3 = wait_tensor_4 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        transpose_7: "bf16[2, 2048, 8, 128][2097152, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_2, 1, 2);  getitem_2 = None
        view_40: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(transpose_7, [2, 2048, 1024]);  transpose_7 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '7': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_41: "bf16[2, 2048, 1024][2097152, 1024, 1]cpu" = torch.ops.aten.view.default(view_40, [2, 2048, 1024]);  view_40 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '7': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        view_42: "bf16[4096, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_41, [4096, 1024]);  view_41 = None
        t_26: "bf16[1024, 4096][1, 1024]cpu" = torch.ops.aten.t.default(view_42)
        mm_16: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_26, view_1);  t_26 = view_1 = None
        t_27: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(mm_16);  mm_16 = None

        # nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '7': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t: "bf16[2048, 1024][1, 2048]cpu" = torch.ops.aten.t.default(primals_3);  primals_3 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '7': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:35 in <listcomp>, code: heads = [part(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for part in (self.query, self.key, self.value)]
        t_28: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_17: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(view_42, t_28);  view_42 = t_28 = None
        view_43: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.view.default(mm_17, [2, 2048, 2048]);  mm_17 = None
        t_29: "bf16[1024, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_27);  t_27 = None

        # fwd_nn_module_stack: {'3': ("L['self'].attention", <class '__main__.Attention'>), '7': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_5: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_43, 'sum', '0');  view_43 = None
        wait_tensor_5: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_5);  all_reduce_5 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_5: "bf16[2, 2048, 2048][4194304, 2048, 1]cpu" = torch.ops.aten.add.Tensor(add_4, wait_tensor_5);  add_4 = wait_tensor_5 = None
        return (add_5, None, t_29, primals_2, t_25, primals_2, t_21, primals_2, t_17, primals_2, t_13, primals_2, t_9, primals_2)
