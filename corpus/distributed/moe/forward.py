class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[2048][1]cpu", primals_2: "bf16[2048][1]cpu", primals_3: "bf16[4096, 2048][2048, 1]cpu", primals_4: "bf16[8, 2048][2048, 1]cpu", primals_5: "bf16[8192, 2048][2048, 1]cpu", primals_6: "bf16[2048, 8192][8192, 1]cpu", primals_7: "bf16[8192, 2048][2048, 1]cpu", primals_8: "bf16[2048, 8192][8192, 1]cpu"):
        # nn_module_stack: {'0': ("L['self'].norm", <class 'torch.nn.modules.normalization.LayerNorm'>)} # File: tools/capture_distributed.py:98 in forward, code: return x + self.moe(self.norm(x))
        native_layer_norm = torch.ops.aten.native_layer_norm.default(primals_3, [2048], primals_1, primals_2, 1e-05)
        getitem: "bf16[4096, 2048][2048, 1]cpu" = native_layer_norm[0]
        getitem_1: "bf16[4096, 1][1, 1]cpu" = native_layer_norm[1]
        getitem_2: "bf16[4096, 1][1, 1]cpu" = native_layer_norm[2];  native_layer_norm = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '2': ("L['self'].moe.router", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        t: "bf16[2048, 8][1, 2048]cpu" = torch.ops.aten.t.default(primals_4)
        mm: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten.mm.default(getitem, t);  t = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        _softmax: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten._softmax.default(mm, -1, False);  mm = None
        detach: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten.detach.default(_softmax)
        topk = torch.ops.aten.topk.default(_softmax, 2);  _softmax = None
        getitem_3: "bf16[4096, 2][2, 1]cpu" = topk[0]
        getitem_4: "i64[4096, 2][2, 1]cpu" = topk[1];  topk = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:71 in forward, code: choices = choices.flatten()
        view: "i64[8192][1]cpu" = torch.ops.aten.view.default(getitem_4, [8192])

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:72 in forward, code: order = choices.argsort(stable=True)
        sort = torch.ops.aten.sort.stable(view, stable = True)
        getitem_6: "i64[8192][1]cpu" = sort[1];  sort = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:73 in forward, code: sent = choices.new_zeros(2 * self.ranks).scatter_add(0, choices, torch.ones_like(choices))
        new_zeros: "i64[8][1]cpu" = torch.ops.aten.new_zeros.default(view, [8], pin_memory = False)
        ones_like: "i64[8192][1]cpu" = torch.ops.aten.ones_like.default(view, pin_memory = False)
        scatter_add: "i64[8][1]cpu" = torch.ops.aten.scatter_add.default(new_zeros, 0, view, ones_like);  new_zeros = view = ones_like = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        all_to_all_single: "i64[8][1]cpu" = torch.ops._c10d_functional.all_to_all_single.default(scatter_add, [2, 2, 2, 2], [2, 2, 2, 2], '0')

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:142 in wait_tensor, code: return torch.ops._c10d_functional.wait_tensor(tensor)  # type: ignore[attr-defined]
        wait_tensor: "i64[8][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_to_all_single);  all_to_all_single = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:74 in forward, code: received = collectives.all_to_all_single(sent, None, None, world).view(self.ranks, 2)
        view_1: "i64[4, 2][2, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [4, 2]);  wait_tensor = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:75 in forward, code: send_splits = sent.view(self.ranks, 2).sum(1).tolist()
        view_2: "i64[4, 2][2, 1]cpu" = torch.ops.aten.view.default(scatter_add, [4, 2]);  scatter_add = None
        sum_1: "i64[4][1]cpu" = torch.ops.aten.sum.dim_IntList(view_2, [1]);  view_2 = None
        select: "i64[][]cpu" = torch.ops.aten.select.int(sum_1, 0, 0)
        _local_scalar_dense: "Sym(u0)" = torch.ops.aten._local_scalar_dense.default(select);  select = None
        le: "Sym(u0 <= 8192)" = _local_scalar_dense <= 8192
        _assert_scalar = torch.ops.aten._assert_scalar.default(le, "Runtime assertion failed for expression u0 <= 8192 on node 'le'");  le = _assert_scalar = None
        select_1: "i64[][]cpu" = torch.ops.aten.select.int(sum_1, 0, 1)
        _local_scalar_dense_1: "Sym(u1)" = torch.ops.aten._local_scalar_dense.default(select_1);  select_1 = None
        le_1: "Sym(u1 <= 8192)" = _local_scalar_dense_1 <= 8192
        _assert_scalar_1 = torch.ops.aten._assert_scalar.default(le_1, "Runtime assertion failed for expression u1 <= 8192 on node 'le_1'");  le_1 = _assert_scalar_1 = None
        select_2: "i64[][]cpu" = torch.ops.aten.select.int(sum_1, 0, 2)
        _local_scalar_dense_2: "Sym(u2)" = torch.ops.aten._local_scalar_dense.default(select_2);  select_2 = None
        le_2: "Sym(u2 <= 8192)" = _local_scalar_dense_2 <= 8192
        _assert_scalar_2 = torch.ops.aten._assert_scalar.default(le_2, "Runtime assertion failed for expression u2 <= 8192 on node 'le_2'");  le_2 = _assert_scalar_2 = None
        select_3: "i64[][]cpu" = torch.ops.aten.select.int(sum_1, 0, 3);  sum_1 = None
        _local_scalar_dense_3: "Sym(u3)" = torch.ops.aten._local_scalar_dense.default(select_3);  select_3 = None
        le_3: "Sym(u3 <= 8192)" = _local_scalar_dense_3 <= 8192
        _assert_scalar_3 = torch.ops.aten._assert_scalar.default(le_3, "Runtime assertion failed for expression u3 <= 8192 on node 'le_3'");  le_3 = _assert_scalar_3 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:76 in forward, code: receive_splits = received.sum(1).tolist()
        sum_2: "i64[4][1]cpu" = torch.ops.aten.sum.dim_IntList(view_1, [1])
        select_4: "i64[][]cpu" = torch.ops.aten.select.int(sum_2, 0, 0)
        _local_scalar_dense_4: "Sym(u4)" = torch.ops.aten._local_scalar_dense.default(select_4);  select_4 = None
        select_5: "i64[][]cpu" = torch.ops.aten.select.int(sum_2, 0, 1)
        _local_scalar_dense_5: "Sym(u5)" = torch.ops.aten._local_scalar_dense.default(select_5);  select_5 = None
        select_6: "i64[][]cpu" = torch.ops.aten.select.int(sum_2, 0, 2)
        _local_scalar_dense_6: "Sym(u6)" = torch.ops.aten._local_scalar_dense.default(select_6);  select_6 = None
        select_7: "i64[][]cpu" = torch.ops.aten.select.int(sum_2, 0, 3);  sum_2 = None
        _local_scalar_dense_7: "Sym(u7)" = torch.ops.aten._local_scalar_dense.default(select_7);  select_7 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:77 in forward, code: loads = received.sum(0).tolist()
        sum_3: "i64[2][1]cpu" = torch.ops.aten.sum.dim_IntList(view_1, [0])
        select_8: "i64[][]cpu" = torch.ops.aten.select.int(sum_3, 0, 0)
        _local_scalar_dense_8: "Sym(u8)" = torch.ops.aten._local_scalar_dense.default(select_8);  select_8 = None
        select_9: "i64[][]cpu" = torch.ops.aten.select.int(sum_3, 0, 1);  sum_3 = None
        _local_scalar_dense_9: "Sym(u9)" = torch.ops.aten._local_scalar_dense.default(select_9);  select_9 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:79 in forward, code: torch._check(size >= 0)
        ge: "Sym(u0 >= 0)" = _local_scalar_dense >= 0
        _assert_scalar_4 = torch.ops.aten._assert_scalar.default(ge, "Runtime assertion failed for expression u0 >= 0 on node 'ge'");  ge = _assert_scalar_4 = None
        ge_1: "Sym(u1 >= 0)" = _local_scalar_dense_1 >= 0
        _assert_scalar_5 = torch.ops.aten._assert_scalar.default(ge_1, "Runtime assertion failed for expression u1 >= 0 on node 'ge_1'");  ge_1 = _assert_scalar_5 = None
        ge_2: "Sym(u2 >= 0)" = _local_scalar_dense_2 >= 0
        _assert_scalar_6 = torch.ops.aten._assert_scalar.default(ge_2, "Runtime assertion failed for expression u2 >= 0 on node 'ge_2'");  ge_2 = _assert_scalar_6 = None
        ge_3: "Sym(u3 >= 0)" = _local_scalar_dense_3 >= 0
        _assert_scalar_7 = torch.ops.aten._assert_scalar.default(ge_3, "Runtime assertion failed for expression u3 >= 0 on node 'ge_3'");  ge_3 = _assert_scalar_7 = None
        ge_4: "Sym(u4 >= 0)" = _local_scalar_dense_4 >= 0
        _assert_scalar_8 = torch.ops.aten._assert_scalar.default(ge_4, "Runtime assertion failed for expression u4 >= 0 on node 'ge_4'");  ge_4 = _assert_scalar_8 = None
        ge_5: "Sym(u5 >= 0)" = _local_scalar_dense_5 >= 0
        _assert_scalar_9 = torch.ops.aten._assert_scalar.default(ge_5, "Runtime assertion failed for expression u5 >= 0 on node 'ge_5'");  ge_5 = _assert_scalar_9 = None
        ge_6: "Sym(u6 >= 0)" = _local_scalar_dense_6 >= 0
        _assert_scalar_10 = torch.ops.aten._assert_scalar.default(ge_6, "Runtime assertion failed for expression u6 >= 0 on node 'ge_6'");  ge_6 = _assert_scalar_10 = None
        ge_7: "Sym(u7 >= 0)" = _local_scalar_dense_7 >= 0
        _assert_scalar_11 = torch.ops.aten._assert_scalar.default(ge_7, "Runtime assertion failed for expression u7 >= 0 on node 'ge_7'");  ge_7 = _assert_scalar_11 = None
        ge_8: "Sym(u8 >= 0)" = _local_scalar_dense_8 >= 0
        _assert_scalar_12 = torch.ops.aten._assert_scalar.default(ge_8, "Runtime assertion failed for expression u8 >= 0 on node 'ge_8'");  ge_8 = _assert_scalar_12 = None
        ge_9: "Sym(u9 >= 0)" = _local_scalar_dense_9 >= 0
        _assert_scalar_13 = torch.ops.aten._assert_scalar.default(ge_9, "Runtime assertion failed for expression u9 >= 0 on node 'ge_9'");  ge_9 = _assert_scalar_13 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:80 in forward, code: torch._check(sum(send_splits) == choices.size(0))
        sym_sum: "Sym(u0 + u1 + u2 + u3)" = torch.sym_sum((_local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3))
        eq: "Sym(Eq(u0 + u1 + u2 + u3, 8192))" = sym_sum == 8192;  sym_sum = None
        _assert_scalar_14 = torch.ops.aten._assert_scalar.default(eq, "Runtime assertion failed for expression Eq(u0 + u1 + u2 + u3, 8192) on node 'eq'");  eq = _assert_scalar_14 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:81 in forward, code: torch._check(sum(loads) == sum(receive_splits))
        sym_sum_1: "Sym(u8 + u9)" = torch.sym_sum((_local_scalar_dense_8, _local_scalar_dense_9))
        sym_sum_2: "Sym(u4 + u5 + u6 + u7)" = torch.sym_sum((_local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7))
        eq_1: "Sym(Eq(u8 + u9, u4 + u5 + u6 + u7))" = sym_sum_1 == sym_sum_2;  sym_sum_1 = None
        _assert_scalar_15 = torch.ops.aten._assert_scalar.default(eq_1, "Runtime assertion failed for expression Eq(u8 + u9, u4 + u5 + u6 + u7) on node 'eq_1'");  eq_1 = _assert_scalar_15 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:83 in forward, code: rows = collectives.all_to_all_single(x[order // 2], receive_splits, send_splits, world)
        floor_divide: "i64[8192][1]cpu" = torch.ops.aten.floor_divide.default(getitem_6, 2)
        index: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.index.Tensor(getitem, [floor_divide])

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        all_to_all_single_1: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops._c10d_functional.all_to_all_single.default(index, [_local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7], [_local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3], '0');  index = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        sym_size_int: "Sym(u4 + u5 + u6 + u7)" = torch.ops.aten.sym_size.int(all_to_all_single_1, 0)

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:142 in wait_tensor, code: return torch.ops._c10d_functional.wait_tensor(tensor)  # type: ignore[attr-defined]
        wait_tensor_1: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_to_all_single_1);  all_to_all_single_1 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:84 in forward, code: owners = torch.arange(2).repeat(self.ranks).repeat_interleave(received.flatten(), output_size=rows.size(0))
        arange: "i64[2][1]cpu" = torch.ops.aten.arange.default(2, device = device(type='cpu'), pin_memory = False)
        repeat: "i64[8][1]cpu" = torch.ops.aten.repeat.default(arange, [4]);  arange = None
        view_3: "i64[8][1]cpu" = torch.ops.aten.view.default(view_1, [8]);  view_1 = None
        repeat_interleave: "i64[u4 + u5 + u6 + u7][1]cpu" = torch.ops.aten.repeat_interleave.Tensor(view_3, output_size = sym_sum_2);  view_3 = sym_sum_2 = None
        index_select: "i64[u4 + u5 + u6 + u7][1]cpu" = torch.ops.aten.index_select.default(repeat, 0, repeat_interleave);  repeat = repeat_interleave = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:85 in forward, code: by_expert = owners.argsort(stable=True)
        sort_1 = torch.ops.aten.sort.stable(index_select, stable = True);  index_select = None
        getitem_8: "i64[u4 + u5 + u6 + u7][1]cpu" = sort_1[1];  sort_1 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:86 in forward, code: parts = [expert(part) for expert, part in zip(self.experts, rows[by_expert].split(loads), strict=True)]
        index_1: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops.aten.index.Tensor(wait_tensor_1, [getitem_8]);  wait_tensor_1 = None
        split_with_sizes = torch.ops.aten.split_with_sizes.default(index_1, [_local_scalar_dense_8, _local_scalar_dense_9]);  index_1 = None
        getitem_9: "bf16[u8, 2048][2048, 1]cpu" = split_with_sizes[0]
        getitem_10: "bf16[u9, 2048][2048, 1]cpu" = split_with_sizes[1];  split_with_sizes = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '3': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '4': ("L['self'].moe.experts.0.up", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_1: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(primals_5)
        mm_1: "bf16[u8, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(getitem_9, t_1);  t_1 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '3': ("L['self'].moe.experts.0", <class '__main__.Mlp'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu: "bf16[u8, 8192][8192, 1]cpu" = torch.ops.aten.gelu.default(mm_1)

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '3': ("L['self'].moe.experts.0", <class '__main__.Mlp'>), '5': ("L['self'].moe.experts.0.down", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_2: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(primals_6)
        mm_2: "bf16[u8, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(gelu, t_2);  t_2 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '6': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '7': ("L['self'].moe.experts.1.up", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_3: "bf16[2048, 8192][1, 2048]cpu" = torch.ops.aten.t.default(primals_7)
        mm_3: "bf16[u9, 8192][8192, 1]cpu" = torch.ops.aten.mm.default(getitem_10, t_3);  t_3 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '6': ("L['self'].moe.experts.1", <class '__main__.Mlp'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        gelu_1: "bf16[u9, 8192][8192, 1]cpu" = torch.ops.aten.gelu.default(mm_3)

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>), '6': ("L['self'].moe.experts.1", <class '__main__.Mlp'>), '8': ("L['self'].moe.experts.1.down", <class 'torch.nn.modules.linear.Linear'>)} # File: tools/capture_distributed.py:46 in forward, code: return self.down(functional.gelu(self.up(x)))
        t_4: "bf16[8192, 2048][1, 8192]cpu" = torch.ops.aten.t.default(primals_8)
        mm_4: "bf16[u9, 2048][2048, 1]cpu" = torch.ops.aten.mm.default(gelu_1, t_4);  t_4 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:87 in forward, code: rows = torch.cat(parts)[by_expert.argsort()]
        cat: "bf16[u8 + u9, 2048][2048, 1]cpu" = torch.ops.aten.cat.default([mm_2, mm_4]);  mm_2 = mm_4 = None
        sym_size_int_2: "Sym(u8 + u9)" = torch.ops.aten.sym_size.int(cat, 0)
        sort_2 = torch.ops.aten.sort.default(getitem_8)
        getitem_12: "i64[u4 + u5 + u6 + u7][1]cpu" = sort_2[1];  sort_2 = None
        index_2: "bf16[u4 + u5 + u6 + u7, 2048][2048, 1]cpu" = torch.ops.aten.index.Tensor(cat, [getitem_12]);  cat = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        all_to_all_single_2: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops._c10d_functional.all_to_all_single.default(index_2, [_local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3], [_local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7], '0');  index_2 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: torch/distributed/_functional_collectives.py:583 in all_to_all_single, code: tensor = torch.ops._c10d_functional.all_to_all_single(  # type: ignore[attr-defined]
        sym_size_int_3: "Sym(u0 + u1 + u2 + u3)" = torch.ops.aten.sym_size.int(all_to_all_single_2, 0)

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # recompute: MUST_SAVE File: torch/distributed/_functional_collectives.py:142 in wait_tensor, code: return torch.ops._c10d_functional.wait_tensor(tensor)  # type: ignore[attr-defined]
        wait_tensor_2: "bf16[u0 + u1 + u2 + u3, 2048][2048, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_to_all_single_2);  all_to_all_single_2 = None

        # nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # File: tools/capture_distributed.py:89 in forward, code: return (rows[order.argsort()].view(-1, 2, WIDTH) * weights.unsqueeze(-1)).sum(1)
        sort_3 = torch.ops.aten.sort.default(getitem_6);  getitem_6 = None
        getitem_14: "i64[8192][1]cpu" = sort_3[1];  sort_3 = None
        index_3: "bf16[8192, 2048][2048, 1]cpu" = torch.ops.aten.index.Tensor(wait_tensor_2, [getitem_14])
        view_4: "bf16[4096, 2, 2048][4096, 2048, 1]cpu" = torch.ops.aten.view.default(index_3, [-1, 2, 2048]);  index_3 = None
        unsqueeze: "bf16[4096, 2, 1][2, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(getitem_3, -1);  getitem_3 = None
        mul_36: "bf16[4096, 2, 2048][4096, 2048, 1]cpu" = torch.ops.aten.mul.Tensor(view_4, unsqueeze);  view_4 = None
        sum_4: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_36, [1]);  mul_36 = None

        # File: tools/capture_distributed.py:98 in forward, code: return x + self.moe(self.norm(x))
        add_57: "bf16[4096, 2048][2048, 1]cpu" = torch.ops.aten.add.Tensor(primals_3, sum_4);  sum_4 = None

        # fwd_nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:87 in forward, code: rows = torch.cat(parts)[by_expert.argsort()]
        add_58: "Sym(u8)" = 0 + _local_scalar_dense_8

        # fwd_nn_module_stack: {'1': ("L['self'].moe", <class '__main__.Mixture'>)} # Backward of forward node: File: tools/capture_distributed.py:70 in forward, code: weights, choices = self.router(x).softmax(-1).topk(2)
        detach_1: "bf16[4096, 8][8, 1]cpu" = torch.ops.aten.detach.default(detach);  detach = None
        return (add_57, primals_1, primals_2, primals_3, primals_4, primals_5, primals_6, primals_7, primals_8, getitem, getitem_1, getitem_2, getitem_4, floor_divide, getitem_8, getitem_9, getitem_10, mm_1, gelu, mm_3, gelu_1, getitem_12, wait_tensor_2, getitem_14, unsqueeze, detach_1, _local_scalar_dense, _local_scalar_dense_1, _local_scalar_dense_2, _local_scalar_dense_3, _local_scalar_dense_4, _local_scalar_dense_5, _local_scalar_dense_6, _local_scalar_dense_7, _local_scalar_dense_9, _local_scalar_dense_8, sym_size_int, sym_size_int_2, sym_size_int_3, add_58)
