class GraphModule(torch.nn.Module):
    def forward(self, primals_2: "Sym(s77)", primals_3: "Sym(s27)", mul_38: "Sym(s27*s77)", primals_1: "bf16[4096][1]cpu", primals_4: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu", primals_5: "bf16[4096, 4096][4096, 1]cpu", primals_6: "bf16[1024, 4096][4096, 1]cpu", primals_7: "bf16[1024, 4096][4096, 1]cpu", primals_9: "bf16[4096, 4096][4096, 1]cpu", primals_10: "bf16[4096][1]cpu", primals_11: "bf16[14336, 4096][4096, 1]cpu", primals_12: "bf16[14336, 4096][4096, 1]cpu", primals_13: "bf16[4096, 14336][14336, 1]cpu", rsqrt: "f32[s77, s27, 1][s27, 1, 1]cpu", view: "bf16[s27*s77, 4096][4096, 1]cpu", getitem_2: "f32[s27, 1, 64][64, 64, 1]cpu", getitem_3: "f32[s27, 1, 64][64, 64, 1]cpu", transpose: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu", transpose_1: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu", transpose_2: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu", getitem_9: "f32[s77, 32, s27][32*s27, 1, 32]cpu", view_7: "bf16[s27*s77, 4096][4096, 1]cpu", mm_3: "bf16[s27*s77, 4096][4096, 1]cpu", rsqrt_1: "f32[s77, s27, 1][s27, 1, 1]cpu", view_8: "bf16[s27*s77, 4096][4096, 1]cpu", mm_4: "bf16[s27*s77, 14336][14336, 1]cpu", mm_5: "bf16[s27*s77, 14336][14336, 1]cpu", view_10: "bf16[s27*s77, 14336][14336, 1]cpu", detach_4: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu", tangents_1: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_11: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(tangents_1, [mul_38, 4096])
        t_7: "bf16[4096, s27*s77][1, 4096]cpu" = torch.ops.aten.t.default(view_11)
        mm_7: "bf16[4096, 14336][14336, 1]cpu" = torch.ops.aten.mm.default(t_7, view_10);  t_7 = view_10 = None
        t_8: "bf16[14336, 4096][1, 14336]cpu" = torch.ops.aten.t.default(mm_7);  mm_7 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_6: "bf16[14336, 4096][1, 14336]cpu" = torch.ops.aten.t.default(primals_13);  primals_13 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '1': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_9: "bf16[4096, 14336][14336, 1]cpu" = torch.ops.aten.t.default(t_6);  t_6 = None
        mm_8: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.mm.default(view_11, t_9);  view_11 = t_9 = None
        view_12: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.view.default(mm_8, [primals_2, primals_3, 14336]);  mm_8 = None
        t_10: "bf16[4096, 14336][14336, 1]cpu" = torch.ops.aten.t.default(t_8);  t_8 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        _unsafe_view_4: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [primals_2, primals_3, 14336]);  mm_4 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.silu.default(_unsafe_view_4)

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_347: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.mul.Tensor(view_12, silu);  silu = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        _unsafe_view_5: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [primals_2, primals_3, 14336]);  mm_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_348: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.mul.Tensor(view_12, _unsafe_view_5);  view_12 = _unsafe_view_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_13: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.view.default(mul_347, [mul_38, 14336]);  mul_347 = None
        t_11: "bf16[14336, s27*s77][1, 14336]cpu" = torch.ops.aten.t.default(view_13)
        mm_9: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_11, view_8);  t_11 = None
        t_12: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(mm_9);  mm_9 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_5: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(primals_12);  primals_12 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '3': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_13: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_5);  t_5 = None
        mm_10: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_13, t_13);  view_13 = t_13 = None
        view_14: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_10, [primals_2, primals_3, 4096]);  mm_10 = None
        t_14: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_12);  t_12 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu_backward: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.silu_backward.default(mul_348, _unsafe_view_4);  mul_348 = _unsafe_view_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        view_15: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.view.default(silu_backward, [mul_38, 14336]);  silu_backward = None
        t_15: "bf16[14336, s27*s77][1, 14336]cpu" = torch.ops.aten.t.default(view_15)
        mm_11: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_15, view_8);  t_15 = view_8 = None
        t_16: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(mm_11);  mm_11 = None

        # nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_4: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(primals_11);  primals_11 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_17: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None
        mm_12: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_15, t_17);  view_15 = t_17 = None
        view_16: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_12, [primals_2, primals_3, 4096]);  mm_12 = None

        # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        add_361: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(view_14, view_16);  view_14 = view_16 = None

        # fwd_nn_module_stack: {'0': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '2': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_18: "bf16[14336, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_16);  t_16 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_8: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_361, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  add_361 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        _unsafe_view_3: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [primals_2, primals_3, 4096]);  mm_3 = None

        # Backward of forward node: File: tools/llama.py:62 in forward, code: x = x + self.attention(self.attention_norm(x), angles)
        add_272: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(primals_4, _unsafe_view_3);  _unsafe_view_3 = None

        # nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_272, dtype = torch.float32);  add_272 = None
        mul_260: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_6, rsqrt_1)

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_349: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_8, mul_260);  mul_260 = None
        mul_350: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_8, primals_10);  _to_copy_8 = primals_10 = None
        sum_1: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_349, [0, 1], True);  mul_349 = None
        view_17: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_1, [4096]);  sum_1 = None
        _to_copy_9: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_17, dtype = torch.bfloat16);  view_17 = None
        mul_351: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_350, _to_copy_6)
        mul_352: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_350, rsqrt_1);  mul_350 = None
        sum_2: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_351, [2], True);  mul_351 = None

        # nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_2: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt_1);  rsqrt_1 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_3: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(detach_2);  detach_2 = None
        pow_3: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_3, 3);  detach_3 = None
        mul_353: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_2, -0.5);  sum_2 = None
        mul_354: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_353, pow_3);  mul_353 = pow_3 = None
        expand: "f32[s77, s27, 4096][s27, 1, 0]cpu" = torch.ops.aten.expand.default(mul_354, [primals_2, primals_3, 4096]);  mul_354 = None
        div: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand, 4096);  expand = None
        pow_4: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy_6, 1.0);  _to_copy_6 = None
        mul_355: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_4, 2.0);  pow_4 = None
        mul_356: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div, mul_355);  div = mul_355 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_362: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_352, mul_356);  mul_352 = mul_356 = None

        # fwd_nn_module_stack: {'4': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_10: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_362, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_362 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_363: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(tangents_1, _to_copy_10);  tangents_1 = _to_copy_10 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_18: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(add_363, [mul_38, 4096])
        t_19: "bf16[4096, s27*s77][1, 4096]cpu" = torch.ops.aten.t.default(view_18)
        mm_13: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_19, view_7);  t_19 = view_7 = None
        t_20: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(mm_13);  mm_13 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_3: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(primals_9);  primals_9 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '6': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_21: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None
        mm_14: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_18, t_21);  view_18 = t_21 = None
        view_19: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_14, [primals_2, primals_3, 4096]);  mm_14 = None
        t_22: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_20);  t_20 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        view_20: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.view.default(view_19, [primals_2, primals_3, 32, 128]);  view_19 = None
        transpose_4: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = torch.ops.aten.transpose.int(view_20, 1, 2);  view_20 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        _scaled_dot_product_flash_attention_for_cpu_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(transpose_4, transpose, transpose_1, transpose_2, detach_4, getitem_9, 0.0, True);  transpose_4 = transpose = transpose_1 = transpose_2 = detach_4 = getitem_9 = None
        getitem_10: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[0]
        getitem_11: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[1]
        getitem_12: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[2];  _scaled_dot_product_flash_attention_for_cpu_backward = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:32 in <genexpr>, code: query, key, value = (own.transpose(1, 2) for own in (rotate(query, angles), rotate(key, angles), value))
        transpose_5: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_12, 1, 2);  getitem_12 = None
        transpose_6: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_11, 1, 2);  getitem_11 = None
        transpose_7: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_10, 1, 2);  getitem_10 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        _to_copy_11: "f32[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten._to_copy.default(transpose_6, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  transpose_6 = None
        slice_1: "f32[s77, s27, 8, 64][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_11, 3, 0, 64)
        slice_2: "f32[s77, s27, 8, 64][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_11, 3, 64, 128);  _to_copy_11 = None
        mul_357: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_2, getitem_3)
        mul_358: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_2, getitem_2);  slice_2 = None
        neg: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.neg.default(slice_1)
        mul_359: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(neg, getitem_3);  neg = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_364: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_358, mul_359);  mul_358 = mul_359 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_360: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_1, getitem_2);  slice_1 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_365: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_357, mul_360);  mul_357 = mul_360 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        cat_2: "f32[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.cat.default([add_365, add_364], 3);  add_365 = add_364 = None
        _to_copy_12: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_2, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_2 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        _to_copy_13: "f32[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten._to_copy.default(transpose_7, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  transpose_7 = None
        slice_3: "f32[s77, s27, 32, 64][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_13, 3, 0, 64)
        slice_4: "f32[s77, s27, 32, 64][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.slice.Tensor(_to_copy_13, 3, 64, 128);  _to_copy_13 = None
        mul_361: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_4, getitem_3)
        mul_362: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_4, getitem_2);  slice_4 = None
        neg_1: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.neg.default(slice_3)
        mul_363: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(neg_1, getitem_3);  neg_1 = getitem_3 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_366: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_362, mul_363);  mul_362 = mul_363 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_364: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(slice_3, getitem_2);  slice_3 = getitem_2 = None

        # Backward of forward node: File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        add_367: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_361, mul_364);  mul_361 = mul_364 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        cat_3: "f32[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.cat.default([add_367, add_366], 3);  add_367 = add_366 = None
        _to_copy_14: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_3, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_3 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_21: "bf16[s77, s27, 1024][1024*s27, 1024, 1]cpu" = torch.ops.aten.view.default(transpose_5, [primals_2, primals_3, 1024]);  transpose_5 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_22: "bf16[s27*s77, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_21, [mul_38, 1024]);  view_21 = None
        t_23: "bf16[1024, s27*s77][1, 1024]cpu" = torch.ops.aten.t.default(view_22)
        mm_15: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_23, view);  t_23 = None
        t_24: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(mm_15);  mm_15 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_2: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(primals_7);  primals_7 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '7': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_25: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_16: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_22, t_25);  view_22 = t_25 = None
        view_23: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_16, [primals_2, primals_3, 4096]);  mm_16 = None
        t_26: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_24);  t_24 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_24: "bf16[s77, s27, 1024][1024*s27, 1024, 1]cpu" = torch.ops.aten.view.default(_to_copy_12, [primals_2, primals_3, 1024]);  _to_copy_12 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_25: "bf16[s27*s77, 1024][1024, 1]cpu" = torch.ops.aten.view.default(view_24, [mul_38, 1024]);  view_24 = None
        t_27: "bf16[1024, s27*s77][1, 1024]cpu" = torch.ops.aten.t.default(view_25)
        mm_17: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_27, view);  t_27 = None
        t_28: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(mm_17);  mm_17 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_1: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(primals_6);  primals_6 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_29: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_18: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_25, t_29);  view_25 = t_29 = None
        view_26: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_18, [primals_2, primals_3, 4096]);  mm_18 = None

        # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        add_368: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(view_23, view_26);  view_23 = view_26 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '8': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_30: "bf16[1024, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_28);  t_28 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_27: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_14, [primals_2, primals_3, 4096]);  _to_copy_14 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_28: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_27, [mul_38, 4096]);  view_27 = mul_38 = None
        t_31: "bf16[4096, s27*s77][1, 4096]cpu" = torch.ops.aten.t.default(view_28)
        mm_19: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(t_31, view);  t_31 = view = None
        t_32: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(mm_19);  mm_19 = None

        # nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(primals_5);  primals_5 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_33: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_20: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_28, t_33);  view_28 = t_33 = None
        view_29: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(mm_20, [primals_2, primals_3, 4096]);  mm_20 = None

        # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        add_369: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_368, view_29);  add_368 = view_29 = None

        # fwd_nn_module_stack: {'5': ("L['self'].attention", <class 'tools.llama.Attention'>), '9': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_34: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_32);  t_32 = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_15: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_369, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'));  add_369 = None

        # nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_4, dtype = torch.float32);  primals_4 = None
        mul_18: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt)

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        mul_365: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_15, mul_18);  mul_18 = None
        mul_366: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_15, primals_1);  _to_copy_15 = primals_1 = None
        sum_3: "f32[1, 1, 4096][4096, 4096, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_365, [0, 1], True);  mul_365 = None
        view_30: "f32[4096][1]cpu" = torch.ops.aten.view.default(sum_3, [4096]);  sum_3 = None
        _to_copy_16: "bf16[4096][1]cpu" = torch.ops.aten._to_copy.default(view_30, dtype = torch.bfloat16);  view_30 = None
        mul_367: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_366, _to_copy)
        mul_368: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_366, rsqrt);  mul_366 = None
        sum_4: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_367, [2], True);  mul_367 = None

        # nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(rsqrt);  rsqrt = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        detach_5: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        pow_5: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(detach_5, 3);  detach_5 = None
        mul_369: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_4, -0.5);  sum_4 = None
        mul_370: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_369, pow_5);  mul_369 = pow_5 = None
        expand_1: "f32[s77, s27, 4096][s27, 1, 0]cpu" = torch.ops.aten.expand.default(mul_370, [primals_2, primals_3, 4096]);  mul_370 = primals_2 = primals_3 = None
        div_1: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.div.Scalar(expand_1, 4096);  expand_1 = None
        pow_6: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 1.0);  _to_copy = None
        mul_371: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Scalar(pow_6, 2.0);  pow_6 = None
        mul_372: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(div_1, mul_371);  div_1 = mul_371 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_370: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(mul_368, mul_372);  mul_368 = mul_372 = None

        # fwd_nn_module_stack: {'10': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_17: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_370, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  add_370 = None

        # Backward of forward node: File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        add_371: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_363, _to_copy_17);  add_363 = _to_copy_17 = None
        return (_to_copy_16, None, None, add_371, t_34, t_30, t_26, None, t_22, _to_copy_9, t_18, t_14, t_10)
