class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu", primals_4: "bf16[512, 4096][4096, 1]cpu", primals_6: "bf16[128, 4096][4096, 1]cpu", primals_8: "bf16[128, 4096][4096, 1]cpu", primals_11: "bf16[4096, 512][512, 1]cpu", primals_13: "bf16[4096][1]cpu", rsqrt: "f32[1, 4096, 1][4096, 1, 1]cpu", view_1: "bf16[4096, 4096][4096, 1]cpu", getitem_2: "f32[4096, 1, 64][64, 64, 1]cpu", getitem_3: "f32[4096, 1, 64][64, 64, 1]cpu", transpose: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu", transpose_1: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu", transpose_2: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu", getitem_9: "f32[1, 4, 4096][16384, 1, 4]cpu", view_14: "bf16[4096, 512][512, 1]cpu", wait_tensor: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu", rsqrt_1: "f32[1, 4096, 1][4096, 1, 1]cpu", view_17: "bf16[4096, 4096][4096, 1]cpu", mm_4: "bf16[4096, 1792][1792, 1]cpu", mm_5: "bf16[4096, 1792][1792, 1]cpu", view_23: "bf16[4096, 1792][1792, 1]cpu", t_9: "bf16[4096, 1792][1792, 1]cpu", t_13: "bf16[1792, 4096][4096, 1]cpu", t_17: "bf16[1792, 4096][4096, 1]cpu", detach_4: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu", primals_3, tangents_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_25: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(tangents_1, [1, 4096, 4096])

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_26: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_25, [4096, 4096]);  view_25 = None
        t_7: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(view_26)
        mm_7: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.mm.default(t_7, view_23);  t_7 = view_23 = None
        t_8: "bf16[1792, 4096][1, 1792]cpu" = torch.ops.aten.t.default(mm_7);  mm_7 = None
        mm_8: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.mm.default(view_26, t_9);  view_26 = t_9 = None
        view_27: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(mm_8, [1, 4096, 1792]);  mm_8 = None
        t_10: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.t.default(t_8);  t_8 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        _unsafe_view_4: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [1, 4096, 1792]);  mm_4 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_18: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_4, [1, 4096, 1792]);  _unsafe_view_4 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.silu.default(view_18)

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_13: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.mul.Tensor(view_27, silu);  silu = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        _unsafe_view_5: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [1, 4096, 1792]);  mm_5 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_21: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_5, [1, 4096, 1792]);  _unsafe_view_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_14: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.mul.Tensor(view_27, view_21);  view_27 = view_21 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_28: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(mul_13, [1, 4096, 1792]);  mul_13 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_29: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.view.default(view_28, [4096, 1792]);  view_28 = None
        t_11: "bf16[1792, 4096][1, 1792]cpu" = torch.ops.aten.t.default(view_29)
        mm_9: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_11, view_17);  t_11 = None
        t_12: "bf16[4096, 1792][1, 4096]cpu" = torch.ops.aten.t.default(mm_9);  mm_9 = None
        mm_10: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_29, t_13);  view_29 = t_13 = None
        view_30: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_10, [1, 4096, 4096]);  mm_10 = None
        t_14: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_12);  t_12 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_30, 'sum', '0');  view_30 = None
        wait_tensor_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_2);  all_reduce_2 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu_backward: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.silu_backward.default(mul_14, view_18);  mul_14 = view_18 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_31: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(silu_backward, [1, 4096, 1792]);  silu_backward = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_32: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.view.default(view_31, [4096, 1792]);  view_31 = None
        t_15: "bf16[1792, 4096][1, 1792]cpu" = torch.ops.aten.t.default(view_32)
        mm_11: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_15, view_17);  t_15 = view_17 = None
        t_16: "bf16[4096, 1792][1, 4096]cpu" = torch.ops.aten.t.default(mm_11);  mm_11 = None
        mm_12: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_32, t_17);  view_32 = t_17 = None
        view_33: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_12, [1, 4096, 4096]);  mm_12 = None
        t_18: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_16);  t_16 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_3: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_33, 'sum', '0');  view_33 = None
        wait_tensor_3: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_3);  all_reduce_3 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_6: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(wait_tensor_2, wait_tensor_3);  wait_tensor_2 = wait_tensor_3 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_8: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_6, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  add_6 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_15: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [1, 4096, 4096]);  wait_tensor = None

        # Backward of forward node: File: tools/llama.py:62 in forward, code: x = x + self.attention(self.attention_norm(x), angles)
        add_3: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(primals_2, view_15);  view_15 = None

        # nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_3, dtype = torch.float32);  add_3 = None
        mul_10: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_6, rsqrt_1)

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_15: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_8, mul_10);  mul_10 = None
        mul_16: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_8, primals_13);  _to_copy_8 = primals_13 = None
        sum_1: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_15, [0, 1], True);  mul_15 = None
        view_34: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_1, [4096]);  sum_1 = None
        _to_copy_9: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_34, dtype = torch.bfloat16);  view_34 = None
        mul_17: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_16, _to_copy_6)
        mul_18: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_16, rsqrt_1);  mul_16 = None
        sum_2: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_17, [2], True);  mul_17 = None

        # nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_2: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt_1);  rsqrt_1 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_3: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(detach_2);  detach_2 = None
        pow_3: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_3, 3);  detach_3 = None
        mul_19: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_2, -0.5);  sum_2 = None
        mul_20: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_19, pow_3);  mul_19 = pow_3 = None
        expand: "f32[1, 4096, 4096][4096, 1, 0]cpu" = torch.ops.aten.expand.default(mul_20, [1, 4096, 4096]);  mul_20 = None
        div: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand, 4096);  expand = None
        pow_4: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy_6, 1.0);  _to_copy_6 = None
        mul_21: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_4, 2.0);  pow_4 = None
        mul_22: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div, mul_21);  div = mul_21 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_7: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_18, mul_22);  mul_18 = mul_22 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_10: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_7, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_7 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_8: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(tangents_1, _to_copy_10);  tangents_1 = _to_copy_10 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_35: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(add_8, [1, 4096, 4096])

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_36: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_35, [4096, 4096]);  view_35 = None
        t_19: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(view_36)
        mm_13: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.mm.default(t_19, view_14);  t_19 = view_14 = None
        t_20: "bf16[512, 4096][1, 512]cpu" = torch.ops.aten.t.default(mm_13);  mm_13 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_3: "bf16[512, 4096][1, 512]cpu" = torch.ops.aten.t.default(primals_11);  primals_11 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_21: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None
        mm_14: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.mm.default(view_36, t_21);  view_36 = t_21 = None
        view_37: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(mm_14, [1, 4096, 512]);  mm_14 = None
        t_22: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.t.default(t_20);  t_20 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_38: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.view.default(view_37, [1, 4096, 4, 128]);  view_37 = None
        transpose_4: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = torch.ops.aten.transpose.int(view_38, 1, 2);  view_38 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        _scaled_dot_product_flash_attention_for_cpu_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(transpose_4, transpose, transpose_1, transpose_2, detach_4, getitem_9, 0.0, True);  transpose_4 = transpose = transpose_1 = transpose_2 = detach_4 = getitem_9 = None
        getitem_10: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[0]
        getitem_11: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[1]
        getitem_12: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[2];  _scaled_dot_product_flash_attention_for_cpu_backward = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:32 in <genexpr>, code: query, key, value = (own.transpose(1, 2) for own in (rotate(query, angles), rotate(key, angles), value))
        transpose_5: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_12, 1, 2);  getitem_12 = None
        transpose_6: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_11, 1, 2);  getitem_11 = None
        transpose_7: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_10, 1, 2);  getitem_10 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        _to_copy_11: "f32[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten._to_copy.default(transpose_6, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  transpose_6 = None
        slice_1: "f32[1, 4096, 1, 64][524288, 128, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_11, 3, 0, 64)
        slice_2: "f32[1, 4096, 1, 64][524288, 128, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_11, 3, 64, 128);  _to_copy_11 = None
        mul_23: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_2, getitem_3)
        mul_24: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_2, getitem_2);  slice_2 = None
        neg: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.neg.default(slice_1)
        mul_25: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(neg, getitem_3);  neg = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_9: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_24, mul_25);  mul_24 = mul_25 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_26: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_1, getitem_2);  slice_1 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_10: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_23, mul_26);  mul_23 = mul_26 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        cat_2: "f32[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.cat.default([add_10, add_9], 3);  add_10 = add_9 = None
        _to_copy_12: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_2, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_2 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        _to_copy_13: "f32[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten._to_copy.default(transpose_7, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  transpose_7 = None
        slice_3: "f32[1, 4096, 4, 64][2097152, 512, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_13, 3, 0, 64)
        slice_4: "f32[1, 4096, 4, 64][2097152, 512, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_13, 3, 64, 128);  _to_copy_13 = None
        mul_27: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_4, getitem_3)
        mul_28: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_4, getitem_2);  slice_4 = None
        neg_1: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.neg.default(slice_3)
        mul_29: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(neg_1, getitem_3);  neg_1 = getitem_3 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_11: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_28, mul_29);  mul_28 = mul_29 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_30: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_3, getitem_2);  slice_3 = getitem_2 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_12: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_27, mul_30);  mul_27 = mul_30 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        cat_3: "f32[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.cat.default([add_12, add_11], 3);  add_12 = add_11 = None
        _to_copy_14: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_3, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_3 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_39: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(transpose_5, [1, 4096, 128]);  transpose_5 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_40: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(view_39, [1, 4096, 128]);  view_39 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_41: "bf16[4096, 128][128, 1]cpu" = torch.ops.aten.view.default(view_40, [4096, 128]);  view_40 = None
        t_23: "bf16[128, 4096][1, 128]cpu" = torch.ops.aten.t.default(view_41)
        mm_15: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_23, view_1);  t_23 = None
        t_24: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(mm_15);  mm_15 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_2: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(primals_8);  primals_8 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_25: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_16: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_41, t_25);  view_41 = t_25 = None
        view_42: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_16, [1, 4096, 4096]);  mm_16 = None
        t_26: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_24);  t_24 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_4: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_42, 'sum', '0');  view_42 = None
        wait_tensor_4: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_4);  all_reduce_4 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_43: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(_to_copy_12, [1, 4096, 128]);  _to_copy_12 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_44: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(view_43, [1, 4096, 128]);  view_43 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_45: "bf16[4096, 128][128, 1]cpu" = torch.ops.aten.view.default(view_44, [4096, 128]);  view_44 = None
        t_27: "bf16[128, 4096][1, 128]cpu" = torch.ops.aten.t.default(view_45)
        mm_17: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_27, view_1);  t_27 = None
        t_28: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(mm_17);  mm_17 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_1: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(primals_6);  primals_6 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_29: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_18: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_45, t_29);  view_45 = t_29 = None
        view_46: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_18, [1, 4096, 4096]);  mm_18 = None
        t_30: "bf16[128, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_28);  t_28 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_5: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_46, 'sum', '0');  view_46 = None
        wait_tensor_5: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_5);  all_reduce_5 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_13: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(wait_tensor_4, wait_tensor_5);  wait_tensor_4 = wait_tensor_5 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_47: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(_to_copy_14, [1, 4096, 512]);  _to_copy_14 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_48: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(view_47, [1, 4096, 512]);  view_47 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_49: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.view.default(view_48, [4096, 512]);  view_48 = None
        t_31: "bf16[512, 4096][1, 512]cpu" = torch.ops.aten.t.default(view_49)
        mm_19: "bf16[512, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_31, view_1);  t_31 = view_1 = None
        t_32: "bf16[4096, 512][1, 4096]cpu" = torch.ops.aten.t.default(mm_19);  mm_19 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t: "bf16[4096, 512][1, 4096]cpu" = torch.ops.aten.t.default(primals_4);  primals_4 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_33: "bf16[512, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_20: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_49, t_33);  view_49 = t_33 = None
        view_50: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(mm_20, [1, 4096, 4096]);  mm_20 = None
        t_34: "bf16[512, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_32);  t_32 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        all_reduce_6: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_50, 'sum', '0');  view_50 = None
        wait_tensor_6: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_6);  all_reduce_6 = None

        # Backward of forward node: File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        add_14: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_13, wait_tensor_6);  add_13 = wait_tensor_6 = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_15: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_14, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  add_14 = None

        # nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_2, dtype = torch.float32);  primals_2 = None
        mul: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt)

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_31: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_15, mul);  mul = None
        mul_32: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_15, primals_1);  _to_copy_15 = primals_1 = None
        sum_3: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_31, [0, 1], True);  mul_31 = None
        view_51: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_3, [4096]);  sum_3 = None
        _to_copy_16: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_51, dtype = torch.bfloat16);  view_51 = None
        mul_33: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_32, _to_copy)
        mul_34: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_32, rsqrt);  mul_32 = None
        sum_4: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_33, [2], True);  mul_33 = None

        # nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt);  rsqrt = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_5: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        pow_5: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_5, 3);  detach_5 = None
        mul_35: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_4, -0.5);  sum_4 = None
        mul_36: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_35, pow_5);  mul_35 = pow_5 = None
        expand_1: "f32[1, 4096, 4096][4096, 1, 0]cpu" = torch.ops.aten.expand.default(mul_36, [1, 4096, 4096]);  mul_36 = None
        div_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand_1, 4096);  expand_1 = None
        pow_6: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 1.0);  _to_copy = None
        mul_37: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_6, 2.0);  pow_6 = None
        mul_38: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div_1, mul_37);  div_1 = mul_37 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_15: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_34, mul_38);  mul_34 = mul_38 = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_17: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_15, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_15 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_16: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_8, _to_copy_17);  add_8 = _to_copy_17 = None
        return (_to_copy_16, add_16, None, t_34, primals_3, t_30, primals_3, t_26, primals_3, None, t_22, primals_3, _to_copy_9, t_18, primals_3, t_14, primals_3, t_10, primals_3)
