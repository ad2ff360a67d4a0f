class GraphModule(torch.nn.Module):
    def forward(self, _local_scalar_dense: "Sym(u0)", _local_scalar_dense_1: "Sym(u1)", _local_scalar_dense_2: "Sym(u2)", _local_scalar_dense_3: "Sym(u3)", _local_scalar_dense_4: "Sym(u4)", _local_scalar_dense_5: "Sym(u5)", _local_scalar_dense_6: "Sym(u6)", _local_scalar_dense_7: "Sym(u7)", _local_scalar_dense_9: "Sym(u9)", _local_scalar_dense_8: "Sym(u8)", sym_size_int: "Sym(u4 + u5 + u6 + u7)", sym_size_int_2: "Sym(u8 + u9)", sym_size_int_3: "Sym(u0 + u1 + u2 + u3)", add_58: "Sym(u8)", primals_1: "bf16[2048][1]cpu", primals_2: "bf16[2048][1]cpu", primals_3: "bf16[4096, 2048][2048, 1]cpu", primals_4: "bf16[8, 2048][2048, 1]cpu", primals_5: "bf16[8192, 2048][2048, 1]cpu", primals_6: "bf16[2048, 8192][8192, 1]cpu", primals_7: "bf16[8192, 2048][2048, 1]cpu", primals_8: "bf16[2048, 8192][8192, 1]cpu", getitem: "bf16[4096, 2048][2048, 1]cpu", getitem_1: "bf16[4096, 1][1, 1]cpu", getitem_2: "bf16[4096, 1][1, 1]cpu", getitem_4: "i64[4096, 2][2, 1]cpu", floor_divide: "i64[8192][1]cpu", getitem_8: "i64[u4 + u5 + u6 + u7][1]cpu", getitem_9: "bf16[u8, 2048][2048, 1]cpu", getitem_10: "bf16[u9, 2048][2048, 1]cpu", mm_1: "bf16[u8, 8192][8192, 1]cpu", gelu: "bf16[u8, 8192][8192, 1]cpu", mm_3: "bf16[u9, 8192][8192, 1]cpu", gelu_1: "bf16[u9, 8192][8192, 1]cpu", getitem_12: "i64[u4 + u5 + u6 + u7][1]cpu", wait_tensor_2: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu", getitem_14: "i64[8192][1]cpu", unsqueeze: "bf16[4096, 2, 1][2, 1, 1]cpu", detach_1: "bf16[4096, 8][8, 1]cpu", tangents_1: "bf16[4096, 2048][2048, 1]cpu"):
        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:89 in forward, code: return (rows[order.argsort()].view(-1, 2, WIDTH) * weights.unsqueeze(-1)).sum(1)
        unsqueeze_1: "bf16[4096, 1, 2048][2048, 2048, 1]cpu" = torch.ops.aten.unsqueeze.default(tangents_1, 1)
        expand: "bf16[4096, 2, 2048][2048, 0, 1]cpu" = torch.ops.aten.expand.default(unsqueeze_1, [4096, 2, 2048]);  unsqueeze_1 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:89 in forward, code: return (rows[order.argsort()].view(-1, 2, WIDTH) * weights.unsqueeze(-1)).sum(1)
        index_3: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.index.Tensor(wait_tensor_2, [getitem_14]);  wait_tensor_2 = None
        view_4: "bf16[4096, 2, 2048][4096, 2048, 1]cpu" = torch.ops.aten.view.default(index_3, [-1, 2, 2048]);  index_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:89 in forward, code: return (rows[order.argsort()].view(-1, 2, WIDTH) * weights.unsqueeze(-1)).sum(1)
        mul_37: "bf16[4096, 2, 2048][4096, 2048, 1]cpu" = torch.ops.aten.mul.Tensor(expand, view_4);  view_4 = None
        mul_38: "bf16[4096, 2, 2048][4096, 2048, 1]cpu" = torch.ops.aten.mul.Tensor(expand, unsqueeze);  expand = unsqueeze = None
        sum_5: "bf16[4096, 2, 1][2, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_37, [2], True);  mul_37 = None
        squeeze: "bf16[4096, 2][2, 1]cpu" = torch.ops.aten.squeeze.dim(sum_5, -1);  sum_5 = None
        view_5: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.view.default(mul_38, [8192, 2048]);  mul_38 = None
        new_zeros_1: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops.aten.new_zeros.default(view_5, [sym_size_int_3, 2048], dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  sym_size_int_3 = None
        index_put: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops.aten.index_put.default(new_zeros_1, [getitem_14], view_5, True);  new_zeros_1 = getitem_14 = view_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        all_to_all_single_3: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops._c10d_functional.all_to_all_single.default(index_put, [_local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7], [_local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3], '0');  index_put = None
        wait_tensor_3: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_to_all_single_3);  all_to_all_single_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:87 in forward, code: rows = torch.cat(parts)[by_expert.argsort()]
        new_zeros_2: "bf16[u8 + u9, 2048][2048, 1]cpu" = torch.ops.aten.new_zeros.default(wait_tensor_3, [sym_size_int_2, 2048], dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  sym_size_int_2 = None
        index_put_1: "bf16[u8 + u9, 2048][2048, 1]cpu" = torch.ops.aten.index_put.default(new_zeros_2, [getitem_12], wait_tensor_3, True);  new_zeros_2 = getitem_12 = wait_tensor_3 = None
        slice_1: "bf16[u8, 2048][2048, 1]cpu" = torch.ops.aten.slice.Tensor(index_put_1, 0, 0, add_58)
        add_60: "Sym(u8 + u9)" = add_58 + _local_scalar_dense_9;  add_58 = None
        sub_21: "Sym(u8)" = add_60 - _local_scalar_dense_9;  add_60 = None
        add_61: "Sym(u8 + u9)" = sub_21 + _local_scalar_dense_9;  _local_scalar_dense_9 = None
        slice_2: "bf16[u9, 2048][2048, 1]cpu" = torch.ops.aten.slice.Tensor(index_put_1, 0, sub_21, add_61);  index_put_1 = sub_21 = add_61 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '2': ("L['self'].moe.experts.1.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_5: "bf16[2048, u9][1, 2048]cpu" = torch.ops.aten.t.default(slice_2)
        mm_5: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(t_5, gelu_1);  t_5 = gelu_1 = None
        t_6: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(mm_5);  mm_5 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '2': ("L['self'].moe.experts.1.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_4: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(primals_8);  primals_8 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '2': ("L['self'].moe.experts.1.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_7: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None
        mm_6: "bf16[u9, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(slice_2, t_7);  slice_2 = t_7 = None
        t_8: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.t.default(t_6);  t_6 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu_backward: "bf16[u9, 8192][8192, 1]cpu" = torch.ops.aten.gelu_backward.default(mm_6, mm_3);  mm_6 = mm_3 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '3': ("L['self'].moe.experts.1.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_9: "bf16[8192, u9][1, 8192]cpu" = torch.ops.aten.t.default(gelu_backward)
        mm_7: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_9, getitem_10);  t_9 = getitem_10 = None
        t_10: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(mm_7);  mm_7 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '3': ("L['self'].moe.experts.1.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_3: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(primals_7);  primals_7 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '1': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '3': ("L['self'].moe.experts.1.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_11: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None
        mm_8: "bf16[u9, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(gelu_backward, t_11);  gelu_backward = t_11 = None
        t_12: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_10);  t_10 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '5': ("L['self'].moe.experts.0.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_13: "bf16[2048, u8][1, 2048]cpu" = torch.ops.aten.t.default(slice_1)
        mm_9: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(t_13, gelu);  t_13 = gelu = None
        t_14: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(mm_9);  mm_9 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '5': ("L['self'].moe.experts.0.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_2: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(primals_6);  primals_6 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '5': ("L['self'].moe.experts.0.down", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_15: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_10: "bf16[u8, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(slice_1, t_15);  slice_1 = t_15 = None
        t_16: "bf16[2048, 8192][8192, 1]cpu" = torch.ops.aten.t.default(t_14);  t_14 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu_backward_1: "bf16[u8, 8192][8192, 1]cpu" = torch.ops.aten.gelu_backward.default(mm_10, mm_1);  mm_10 = mm_1 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '6': ("L['self'].moe.experts.0.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_17: "bf16[8192, u8][1, 8192]cpu" = torch.ops.aten.t.default(gelu_backward_1)
        mm_11: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_17, getitem_9);  t_17 = getitem_9 = None
        t_18: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(mm_11);  mm_11 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '6': ("L['self'].moe.experts.0.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_1: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(primals_5);  primals_5 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '4': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '6': ("L['self'].moe.experts.0.up", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_19: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_12: "bf16[u8, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(gelu_backward_1, t_19);  gelu_backward_1 = t_19 = None
        t_20: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_18);  t_18 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:86 in forward, code: parts = [expert(part) for expert, part in zip(self.experts, rows[by_expert].split(loads), strict=True)]
        cat_1: "bf16[u8 + u9, 2048][2048, 1]cpu" = torch.ops.aten.cat.default([mm_12, mm_8]);  mm_12 = mm_8 = None
        new_zeros_3: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops.aten.new_zeros.default(cat_1, [sym_size_int, 2048], dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'));  sym_size_int = None
        index_put_2: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops.aten.index_put.default(new_zeros_3, [getitem_8], cat_1, True);  new_zeros_3 = getitem_8 = cat_1 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE Backward of forward node: File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        all_to_all_single_4: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops._c10d_functional.all_to_all_single.default(index_put_2, [_local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3], [_local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7], '0');  index_put_2 = _local_scalar_dense = _local_scalar_dense_1 = _local_scalar_dense_2 = _local_scalar_dense_3 = _local_scalar_dense_4 = _local_scalar_dense_5 = _local_scalar_dense_6 = _local_scalar_dense_7 = None
        wait_tensor_4: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_to_all_single_4);  all_to_all_single_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:83 in forward, code: rows = collectives.all_to_all_single(x[order // 2], receive_splits, send_splits, world)
        new_zeros_4: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.new_zeros.default(wait_tensor_4, [4096, 2048], dtype = torch.bfloat16, layout = torch.strided, device = device(type='cpu'))
        index_put_3: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.index_put.default(new_zeros_4, [floor_divide], wait_tensor_4, True);  new_zeros_4 = floor_divide = wait_tensor_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        new_zeros_5: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten.new_zeros.default(squeeze, [4096, 8])
        scatter: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten.scatter.src(new_zeros_5, -1, getitem_4, squeeze);  new_zeros_5 = getitem_4 = squeeze = None
        _softmax_backward_data: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten._softmax_backward_data.default(scatter, detach_1, -1, torch.bfloat16);  scatter = detach_1 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '7': ("L['self'].moe.router", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        t_21: "bf16[8, 4096][1, 8]cpu" = torch.ops.aten.t.default(_softmax_backward_data)
        mm_13: "bf16[8, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(t_21, getitem);  t_21 = getitem = None
        t_22: "bf16[2048, 8][1, 2048]cpu" = torch.ops.aten.t.default(mm_13);  mm_13 = None

        # nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '7': ("L['self'].moe.router", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        t: "bf16[2048, 8][1, 2048]cpu" = torch.ops.aten.t.default(primals_4);  primals_4 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '7': ("L['self'].moe.router", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        t_23: "bf16[8, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_14: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(_softmax_backward_data, t_23);  _softmax_backward_data = t_23 = None

        # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        add_62: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.add.Tensor(index_put_3, mm_14);  index_put_3 = mm_14 = None

        # fwd_nn_module_stack: {'0': ("L['self'].moe", <class '__main__.Mixture'>), '7': ("L['self'].moe.router", <class 'torch.nn.modules.linear.Linear'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        t_24: "bf16[8, 2048][2048, 1]cpu" = torch.ops.aten.t.default(t_22);  t_22 = None

        # fwd_nn_module_stack: {'8': ("L['self'].norm", <class 'torch.nn.modules.normalization.LayerNorm'>)} # Backward of forward node: File: tools/capture_distributed.py:98 in forward, code: return x + self.moe(self.norm(x))
        native_layer_norm_backward = torch.ops.aten.native_layer_norm_backward.default(add_62, primals_3, [2048], getitem_1, getitem_2, primals_1, primals_2, [True, True, True]);  add_62 = primals_3 = getitem_1 = getitem_2 = primals_1 = primals_2 = None
        getitem_15: "bf16[4096, 2048][2048, 1]cpu" = native_layer_norm_backward[0]
        getitem_16: "bf16[2048][1]cpu" = native_layer_norm_backward[1]
        getitem_17: "bf16[2048][1]cpu" = native_layer_norm_backward[2];  native_layer_norm_backward = None

        # Backward of forward node: File: tools/capture_distributed.py:98 in forward, code: return x + self.moe(self.norm(x))
        add_63: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.add.Tensor(tangents_1, getitem_15);  tangents_1 = getitem_15 = None
        return (getitem_16, getitem_17, add_63, t_24, t_20, t_16, t_12, t_8)
