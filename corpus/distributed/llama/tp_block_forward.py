class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[4096][1]cpu", primals_2: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu", primals_3, primals_4: "bf16[512, 4096][4096, 1]cpu", primals_5, primals_6: "bf16[128, 4096][4096, 1]cpu", primals_7, primals_8: "bf16[128, 4096][4096, 1]cpu", primals_9, primals_10: "f32[2, 4096, 64][262144, 64, 1]cpu", primals_11: "bf16[4096, 512][512, 1]cpu", primals_12, primals_13: "bf16[4096][1]cpu", primals_14: "bf16[1792, 4096][4096, 1]cpu", primals_15, primals_16: "bf16[1792, 4096][4096, 1]cpu", primals_17, primals_18: "bf16[4096, 1792][1792, 1]cpu", primals_19):
        # nn_module_stack: {'0': ("L['self'].attention_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(primals_2, dtype = torch.float32)
        pow_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy, 2)
        mean: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add);  add = None
        mul: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy, rsqrt);  _to_copy = None
        mul_1: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul, primals_1);  mul = None
        _to_copy_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_1, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '2': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_1, [1, 4096, 4096]);  _to_copy_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '2': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t: "bf16[4096, 512][1, 4096]cpu" = torch.ops.aten.t.default(primals_4)
        view_1: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view, [4096, 4096]);  view = None
        mm: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.mm.default(view_1, t);  t = None
        _unsafe_view: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [1, 4096, 512]);  mm = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '2': ("L['self'].attention.query", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_2: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [1, 4096, 512]);  _unsafe_view = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_3: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.view.default(view_2, [1, 4096, 4, 128]);  view_2 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '3': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_1: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(primals_6)
        mm_1: "bf16[4096, 128][128, 1]cpu" = torch.ops.aten.mm.default(view_1, t_1);  t_1 = None
        _unsafe_view_1: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_1, [1, 4096, 128]);  mm_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '3': ("L['self'].attention.key", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_6: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_1, [1, 4096, 128]);  _unsafe_view_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_7: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.view.default(view_6, [1, 4096, 1, 128]);  view_6 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '4': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        t_2: "bf16[4096, 128][1, 4096]cpu" = torch.ops.aten.t.default(primals_8)
        mm_2: "bf16[4096, 128][128, 1]cpu" = torch.ops.aten.mm.default(view_1, t_2);  t_2 = None
        _unsafe_view_2: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_2, [1, 4096, 128]);  mm_2 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '4': ("L['self'].attention.value", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_10: "bf16[1, 4096, 128][524288, 128, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_2, [1, 4096, 128]);  _unsafe_view_2 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:31 in <genexpr>, code: query, key, value = (part(x).unflatten(-1, (-1, HEAD)) for part in (self.query, self.key, self.value))
        view_11: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.view.default(view_10, [1, 4096, 1, 128]);  view_10 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        _to_copy_2: "f32[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten._to_copy.default(view_3, dtype = torch.float32);  view_3 = None
        split = torch.ops.aten.split.Tensor(_to_copy_2, 64, -1);  _to_copy_2 = None
        getitem: "f32[1, 4096, 4, 64][2097152, 512, 128, 1]cpu" = split[0]
        getitem_1: "f32[1, 4096, 4, 64][2097152, 512, 128, 1]cpu" = split[1];  split = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:20 in rotate, code: cos, sin = angles.unsqueeze(2).unbind(0)
        unsqueeze: "f32[2, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_10, 2);  primals_10 = None
        unbind = torch.ops.aten.unbind.int(unsqueeze);  unsqueeze = None
        getitem_2: "f32[4096, 1, 64][64, 64, 1]cpu" = unbind[0]
        getitem_3: "f32[4096, 1, 64][64, 64, 1]cpu" = unbind[1];  unbind = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_2: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem, getitem_2)
        mul_3: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_1, getitem_3)
        sub: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.sub.Tensor(mul_2, mul_3);  mul_2 = mul_3 = None
        mul_4: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_1, getitem_2);  getitem_1 = None
        mul_5: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem, getitem_3);  getitem = None
        add_1: "f32[1, 4096, 4, 64][1048576, 256, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        cat: "f32[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.cat.default([sub, add_1], -1);  sub = add_1 = None
        _to_copy_3: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:19 in rotate, code: first, second = x.float().chunk(2, -1)
        _to_copy_4: "f32[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten._to_copy.default(view_7, dtype = torch.float32);  view_7 = None
        split_1 = torch.ops.aten.split.Tensor(_to_copy_4, 64, -1);  _to_copy_4 = None
        getitem_4: "f32[1, 4096, 1, 64][524288, 128, 128, 1]cpu" = split_1[0]
        getitem_5: "f32[1, 4096, 1, 64][524288, 128, 128, 1]cpu" = split_1[1];  split_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:21 in rotate, code: return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).type_as(x)
        mul_6: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_4, getitem_2)
        mul_7: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_5, getitem_3)
        sub_1: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.sub.Tensor(mul_6, mul_7);  mul_6 = mul_7 = None
        mul_8: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_5, getitem_2);  getitem_5 = None
        mul_9: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_4, getitem_3);  getitem_4 = None
        add_2: "f32[1, 4096, 1, 64][262144, 64, 64, 1]cpu" = torch.ops.aten.add.Tensor(mul_8, mul_9);  mul_8 = mul_9 = None
        cat_1: "f32[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.cat.default([sub_1, add_2], -1);  sub_1 = add_2 = None
        _to_copy_5: "bf16[1, 4096, 1, 128][524288, 128, 128, 1]cpu" = torch.ops.aten._to_copy.default(cat_1, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  cat_1 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:32 in <genexpr>, code: query, key, value = (own.transpose(1, 2) for own in (rotate(query, angles), rotate(key, angles), value))
        transpose: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = torch.ops.aten.transpose.int(_to_copy_3, 1, 2);  _to_copy_3 = None
        transpose_1: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.transpose.int(_to_copy_5, 1, 2);  _to_copy_5 = None
        transpose_2: "bf16[1, 1, 4096, 128][524288, 128, 128, 1]cpu" = torch.ops.aten.transpose.int(view_11, 1, 2);  view_11 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        _scaled_dot_product_flash_attention_for_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(transpose, transpose_1, transpose_2, 0.0, True)
        getitem_8: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu[0]
        getitem_9: "f32[1, 4, 4096][16384, 1, 4]cpu" = _scaled_dot_product_flash_attention_for_cpu[1];  _scaled_dot_product_flash_attention_for_cpu = None
        detach_1: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = torch.ops.aten.detach.default(getitem_8)

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        transpose_3: "bf16[1, 4096, 4, 128][2097152, 512, 128, 1]cpu" = torch.ops.aten.transpose.int(getitem_8, 1, 2);  getitem_8 = None
        view_12: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(transpose_3, [1, 4096, 512]);  transpose_3 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '5': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:237 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_13: "bf16[1, 4096, 512][2097152, 512, 1]cpu" = torch.ops.aten.view.default(view_12, [1, 4096, 512]);  view_12 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '5': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:34 in forward, code: return self.merge(mixed.transpose(1, 2).flatten(2))
        t_3: "bf16[512, 4096][1, 512]cpu" = torch.ops.aten.t.default(primals_11)
        view_14: "bf16[4096, 512][512, 1]cpu" = torch.ops.aten.view.default(view_13, [4096, 512]);  view_13 = None
        mm_3: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_14, t_3);  t_3 = None
        _unsafe_view_3: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [1, 4096, 4096]);  mm_3 = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '5': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:298 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_reduce: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_3, 'sum', '0');  _unsafe_view_3 = None
        wait_tensor: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce);  all_reduce = None

        # nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>), '5': ("L['self'].attention.merge", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_15: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [1, 4096, 4096])

        # File: tools/llama.py:62 in forward, code: x = x + self.attention(self.attention_norm(x), angles)
        add_3: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(primals_2, view_15);  view_15 = None

        # nn_module_stack: {'6': ("L['self'].mlp_norm", <class 'torch.nn.modules.normalization.RMSNorm'>)} # File: torch/nn/functional.py:3012 in rms_norm, code: return torch.rms_norm(input, normalized_shape, weight, eps)
        _to_copy_6: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(add_3, dtype = torch.float32)
        pow_2: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(_to_copy_6, 2)
        mean_1: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_2, [2], True);  pow_2 = None
        add_4: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.add.Scalar(mean_1, 9.999999747378752e-06);  mean_1 = None
        rsqrt_1: "f32[1, 4096, 1][4096, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_4);  add_4 = None
        mul_10: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(_to_copy_6, rsqrt_1);  _to_copy_6 = None
        mul_11: "f32[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.mul.Tensor(mul_10, primals_13);  mul_10 = None
        _to_copy_7: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._to_copy.default(mul_11, dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  mul_11 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '8': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:107 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_16: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(_to_copy_7, [1, 4096, 4096]);  _to_copy_7 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '8': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_4: "bf16[4096, 1792][1, 4096]cpu" = torch.ops.aten.t.default(primals_14);  primals_14 = None
        view_17: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.view.default(view_16, [4096, 4096]);  view_16 = None
        mm_4: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.mm.default(view_17, t_4)
        _unsafe_view_4: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [1, 4096, 1792])

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '8': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_18: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_4, [1, 4096, 1792]);  _unsafe_view_4 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        silu: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.silu.default(view_18);  view_18 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '9': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_5: "bf16[4096, 1792][1, 4096]cpu" = torch.ops.aten.t.default(primals_16);  primals_16 = None
        mm_5: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.mm.default(view_17, t_5)
        _unsafe_view_5: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [1, 4096, 1792])

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '9': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:151 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_21: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_5, [1, 4096, 1792]);  _unsafe_view_5 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        mul_12: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.mul.Tensor(silu, view_21);  silu = view_21 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:237 in _prepare_input_fn, code: input_tensor = DTensor.from_local(
        view_22: "bf16[1, 4096, 1792][7340032, 1792, 1]cpu" = torch.ops.aten.view.default(mul_12, [1, 4096, 1792]);  mul_12 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_6: "bf16[1792, 4096][1, 1792]cpu" = torch.ops.aten.t.default(primals_18);  primals_18 = None
        view_23: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.view.default(view_22, [4096, 1792]);  view_22 = None
        mm_6: "bf16[4096, 4096][4096, 1]cpu" = torch.ops.aten.mm.default(view_23, t_6)
        _unsafe_view_6: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_6, [1, 4096, 4096]);  mm_6 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # recompute: MUST_SAVE File: torch/distributed/tensor/parallel/style.py:298 in _prepare_output_fn, code: outputs = outputs.redistribute(placements=output_layouts, async_op=True)
        all_reduce_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_6, 'sum', '0');  _unsafe_view_6 = None
        wait_tensor_1: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_1);  all_reduce_1 = None

        # nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # File: torch/distributed/tensor/parallel/style.py:300 in _prepare_output_fn, code: return outputs.to_local() if use_local_output else outputs
        view_24: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.view.default(wait_tensor_1, [1, 4096, 4096]);  wait_tensor_1 = None

        # File: tools/llama.py:63 in forward, code: return x + self.mlp(self.mlp_norm(x))
        add_5: "bf16[1, 4096, 4096][16777216, 4096, 1]cpu" = torch.ops.aten.add.Tensor(add_3, view_24);  add_3 = view_24 = None

        # fwd_nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '10': ("L['self'].mlp.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_9: "bf16[4096, 1792][1792, 1]cpu" = torch.ops.aten.t.default(t_6);  t_6 = None

        # fwd_nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '9': ("L['self'].mlp.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_13: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_5);  t_5 = None

        # fwd_nn_module_stack: {'7': ("L['self'].mlp", <class 'tools.llama.Mlp'>), '8': ("L['self'].mlp.gate", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/llama.py:43 in forward, code: return self.down(functional.silu(self.gate(x)) * self.up(x))
        t_17: "bf16[1792, 4096][4096, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None

        # fwd_nn_module_stack: {'1': ("L['self'].attention", <class 'tools.llama.Attention'>)} # Backward of forward node: File: tools/llama.py:33 in forward, code: mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True, enable_gqa=True)
        detach_4: "bf16[1, 4, 4096, 128][2097152, 128, 512, 1]cpu" = torch.ops.aten.detach.default(detach_1);  detach_1 = None
        return (add_5, primals_1, primals_2, primals_4, primals_6, primals_8, primals_11, primals_13, rsqrt, view_1, getitem_2, getitem_3, transpose, transpose_1, transpose_2, getitem_9, view_14, wait_tensor, rsqrt_1, view_17, mm_4, mm_5, view_23, t_9, t_13, t_17, detach_4, primals_3)
