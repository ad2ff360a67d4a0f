class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "Sym(s77)", primals_3: "Sym(s27)", primals_4: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu", primals_5: "bf16[4096, 4096][4096, 1]cpu", primals_6: "bf16[1024, 4096][4096, 1]cpu", primals_7: "bf16[1024, 4096][4096, 1]cpu", primals_8: "f32[2, s27, 64][64*s27, 64, 1]cpu", primals_9: "bf16[4096, 4096][4096, 1]cpu", primals_10: "bf16[4096][1]cpu", primals_11: "bf16[14336, 4096][4096, 1]cpu", primals_12: "bf16[14336, 4096][4096, 1]cpu", primals_13: "bf16[4096, 14336][14336, 1]cpu"):
        # nn_module_stack: {'0': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_4, dtype = torch.float32)
        pow_1: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 2)
        mean: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add_16: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_16);  add_16 = None
        mul_18: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt);  _to_copy = None
        mul_22: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_18, primals_1);  mul_18 = None
        _to_copy_1: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_22, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_22 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '2': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(primals_5)
        mul_38: "Sym(s27*s77)" = primals_2 * primals_3
        view: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_1, [mul_38, 4096]);  _to_copy_1 = None
        mm: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view, t);  t = None
        _unsafe_view: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [primals_2, primals_3, 4096]);  mm = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_1: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [primals_2, primals_3, 32, 128]);  _unsafe_view = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '3': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_1: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(primals_6)
        mm_1: "bf16[s27*s77, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view, t_1);  t_1 = None
        _unsafe_view_1: "bf16[s77, s27, 1024][1024*s27, 1024, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_1, [primals_2, primals_3, 1024]);  mm_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_3: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_1, [primals_2, primals_3, 8, 128]);  _unsafe_view_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '4': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_2: "bf16[4096, 1024][1, 4096]cpu" = torch.ops.aten.t.default(primals_7)
        mm_2: "bf16[s27*s77, 1024][1024, 1]cpu" = torch.ops.aten.mm.default(view, t_2);  t_2 = None
        _unsafe_view_2: "bf16[s77, s27, 1024][1024*s27, 1024, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_2, [primals_2, primals_3, 1024]);  mm_2 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_5: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_2, [primals_2, primals_3, 8, 128]);  _unsafe_view_2 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        _to_copy_2: "f32[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten._to_copy.default(view_1, dtype = torch.float32);  view_1 = None
        split = torch.ops.aten.split.Tensor(_to_copy_2, 64, -1);  _to_copy_2 = None
        getitem: "f32[s77, s27, 32, 64][4096*s27, 4096, 128, 1]cpu" = split[0]
        getitem_1: "f32[s77, s27, 32, 64][4096*s27, 4096, 128, 1]cpu" = split[1];  split = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:20 in rotate, code: cos, sin = angles.unsqueeze(2).unbind(0)
        unsqueeze: "f32[2, s27, 1, 64][64*s27, 64, 64, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_8, 2);  primals_8 = None
        unbind = torch.ops.aten.unbind.int(unsqueeze);  unsqueeze = None
        getitem_2: "f32[s27, 1, 64][64, 64, 1]cpu" = unbind[0]
        getitem_3: "f32[s27, 1, 64][64, 64, 1]cpu" = unbind[1];  unbind = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_113: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem, getitem_2)
        mul_117: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_1, getitem_3)
        sub_51: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.sub.Tensor(mul_113, mul_117);  mul_113 = mul_117 = None
        mul_124: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_1, getitem_2);  getitem_1 = None
        mul_128: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem, getitem_3);  getitem = None
        add_139: "f32[s77, s27, 32, 64][2048*s27, 2048, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_124, mul_128);  mul_124 = mul_128 = None
        cat: "f32[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.cat.default([sub_51, add_139], -1);  sub_51 = add_139 = None
        _to_copy_3: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        _to_copy_4: "f32[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten._to_copy.default(view_3, dtype = torch.float32);  view_3 = None
        split_1 = torch.ops.aten.split.Tensor(_to_copy_4, 64, -1);  _to_copy_4 = None
        getitem_4: "f32[s77, s27, 8, 64][1024*s27, 1024, 128, 1]cpu" = split_1[0]
        getitem_5: "f32[s77, s27, 8, 64][1024*s27, 1024, 128, 1]cpu" = split_1[1];  split_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_156: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_4, getitem_2)
        mul_160: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_5, getitem_3)
        sub_77: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.sub.Tensor(mul_156, mul_160);  mul_156 = mul_160 = None
        mul_167: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_5, getitem_2);  getitem_5 = None
        mul_171: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_4, getitem_3);  getitem_4 = None
        add_208: "f32[s77, s27, 8, 64][512*s27, 512, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_167, mul_171);  mul_167 = mul_171 = None
        cat_1: "f32[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten.cat.default([sub_77, add_208], -1);  sub_77 = add_208 = None
        _to_copy_5: "bf16[s77, s27, 8, 128][1024*s27, 1024, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_1, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:32 in <genexpr>, code: query, key, value = (own.transpose(1, 2) for own in (rotate(query, angles), rotate(key, angles), value))
        transpose: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = torch.ops.aten.transpose.int(_to_copy_3, 1, 2);  _to_copy_3 = None
        transpose_1: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(_to_copy_5, 1, 2);  _to_copy_5 = None
        transpose_2: "bf16[s77, 8, s27, 128][1024*s27, 128, 1024, 1]cpu" = torch.ops.aten.transpose.int(view_5, 1, 2);  view_5 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        _scaled_dot_product_flash_attention_for_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(transpose, transpose_1, transpose_2, 0.0, True)
        getitem_8: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu[0]
        getitem_9: "f32[s77, 32, s27][32*s27, 1, 32]cpu" = _scaled_dot_product_flash_attention_for_cpu[1];  _scaled_dot_product_flash_attention_for_cpu = None
        detach_1: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = torch.ops.aten.detach.default(getitem_8)

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        transpose_3: "bf16[s77, s27, 32, 128][4096*s27, 4096, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_8, 1, 2);  getitem_8 = None
        view_6: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.view.default(transpose_3, [primals_2, primals_3, 4096]);  transpose_3 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '5': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_3: "bf16[4096, 4096][1, 4096]cpu" = torch.ops.aten.t.default(primals_9)
        view_7: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_6, [mul_38, 4096]);  view_6 = None
        mm_3: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_7, t_3);  t_3 = None
        _unsafe_view_3: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [primals_2, primals_3, 4096])

        # File: tools/llama.py:62 in forward, code: x = x + self.attention(self.attention_norm(x), angles)
        add_272: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(primals_4, _unsafe_view_3);  _unsafe_view_3 = None

        # nn_module_stack: {'6': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_272, dtype = torch.float32)
        pow_2: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy_6, 2)
        mean_1: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_2, [2], True);  pow_2 = None
        add_293: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean_1, 9.999999747378752e-06);  mean_1 = None
        rsqrt_1: "f32[s77, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_293);  add_293 = None
        mul_260: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_6, rsqrt_1);  _to_copy_6 = None
        mul_264: "f32[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_260, primals_10);  mul_260 = None
        _to_copy_7: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_264, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_264 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '8': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_4: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(primals_11)
        view_8: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_7, [mul_38, 4096]);  _to_copy_7 = None
        mm_4: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.mm.default(view_8, t_4);  t_4 = None
        _unsafe_view_4: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [primals_2, primals_3, 14336])

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.silu.default(_unsafe_view_4);  _unsafe_view_4 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '9': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_5: "bf16[4096, 14336][1, 4096]cpu" = torch.ops.aten.t.default(primals_12)
        mm_5: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.mm.default(view_8, t_5);  t_5 = None
        _unsafe_view_5: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [primals_2, primals_3, 14336])

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_319: "bf16[s77, s27, 14336][14336*s27, 14336, 1]cpu" = torch.ops.aten.mul.Tensor(silu, _unsafe_view_5);  silu = _unsafe_view_5 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_6: "bf16[14336, 4096][1, 14336]cpu" = torch.ops.aten.t.default(primals_13)
        view_10: "bf16[s27*s77, 14336][14336, 1]cpu" = torch.ops.aten.view.default(mul_319, [mul_38, 14336]);  mul_319 = None
        mm_6: "bf16[s27*s77, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_10, t_6);  t_6 = None
        _unsafe_view_6: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_6, [primals_2, primals_3, 4096]);  mm_6 = None

        # File: tools/llama.py:63 in forward, code: return x + self.mlp(self.mlp_norm(x))
        add_356: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_272, _unsafe_view_6);  add_272 = _unsafe_view_6 = None

        # fwd_nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        detach_4: "bf16[s77, 32, s27, 128][4096*s27, 128, 4096, 1]cpu" = torch.ops.aten.detach.default(detach_1);  detach_1 = None
        return (add_356, primals_1, primals_4, primals_5, primals_6, primals_7, primals_9, primals_10, primals_11, primals_12, primals_13, rsqrt, view, getitem_2, getitem_3, transpose, transpose_1, transpose_2, getitem_9, view_7, mm_3, rsqrt_1, view_8, mm_4, mm_5, view_10, detach_4, primals_2, primals_3, mul_38)
