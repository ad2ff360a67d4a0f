class <lambda>(torch.nn.Module):
    def forward(self, tokens_: "i64[4, 6][6, 1]cpu", turns_: "f32[6, 4][4, 1]cpu", targets_: "f32[4, 6, 22][132, 22, 1]cpu", embedding_: "f32[11, 16][16, 1]cpu", layers_0_first_norm_: "f32[16][1]cpu", layers_0_attention_wq_: "f32[8, 16][16, 1]cpu", layers_0_attention_wk_: "f32[4, 16][16, 1]cpu", layers_0_attention_wv_: "f32[4, 16][16, 1]cpu", layers_0_attention_wo_: "f32[16, 8][8, 1]cpu", layers_0_second_norm_: "f32[16][1]cpu", layers_0_mlp_gate_: "f32[24, 16][16, 1]cpu", layers_0_mlp_up_: "f32[24, 16][16, 1]cpu", layers_0_mlp_down_: "f32[16, 24][24, 1]cpu", norm_: "f32[16][1]cpu", head_: "f32[11, 16][16, 1]cpu"):
        # No stacktrace found for following nodes
        view: "f32[11, 16][16, 1]cpu" = torch.ops.aten.view.default(embedding_, [11, 16]);  embedding_ = None
        view_1: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wq_, [8, 16]);  layers_0_attention_wq_ = None
        view_2: "f32[4, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wk_, [4, 16]);  layers_0_attention_wk_ = None
        view_3: "f32[4, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wv_, [4, 16]);  layers_0_attention_wv_ = None
        view_4: "f32[16, 8][8, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wo_, [16, 8]);  layers_0_attention_wo_ = None
        view_5: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_gate_, [24, 16]);  layers_0_mlp_gate_ = None
        view_6: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_up_, [24, 16]);  layers_0_mlp_up_ = None
        view_7: "f32[16, 24][24, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_down_, [16, 24]);  layers_0_mlp_down_ = None
        view_8: "f32[11, 16][16, 1]cpu" = torch.ops.aten.view.default(head_, [11, 16]);  head_ = None
        view_9: "i64[4, 6][6, 1]cpu" = torch.ops.aten.view.default(tokens_, [4, 6]);  tokens_ = None
        lt: "b8[4, 6][6, 1]cpu" = torch.ops.aten.lt.Scalar(view_9, 11)
        ge: "b8[4, 6][6, 1]cpu" = torch.ops.aten.ge.Scalar(view_9, 22)
        bitwise_or: "b8[4, 6][6, 1]cpu" = torch.ops.aten.bitwise_or.Tensor(lt, ge);  lt = ge = None
        clone: "i64[4, 6][6, 1]cpu" = torch.ops.aten.clone.default(view_9)
        sub: "i64[4, 6][6, 1]cpu" = torch.ops.aten.sub.Tensor(clone, 11);  clone = None
        _tensor_constant0: "i64[][]cpu" = self._tensor_constant0
        lift_fresh_copy: "i64[][]cpu" = torch.ops.aten.lift_fresh_copy.default(_tensor_constant0);  _tensor_constant0 = None
        index_put_: "i64[4, 6][6, 1]cpu" = torch.ops.aten.index_put_.default(sub, [bitwise_or], lift_fresh_copy);  sub = lift_fresh_copy = None
        embedding: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.embedding.default(view, index_put_);  view = index_put_ = None
        _tensor_constant1: "f32[][]cpu" = self._tensor_constant1
        lift_fresh_copy_1: "f32[][]cpu" = torch.ops.aten.lift_fresh_copy.default(_tensor_constant1);  _tensor_constant1 = None
        index_put__1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.index_put_.default(embedding, [bitwise_or], lift_fresh_copy_1);  embedding = bitwise_or = lift_fresh_copy_1 = None
        all_reduce: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(index_put__1, 'sum', '0');  index_put__1 = None
        wait_tensor: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce);  all_reduce = None
        view_10: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [4, 6, 16]);  wait_tensor = None
        pow_1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(view_10, 2)
        mean: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add_: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_);  add_ = None
        alias: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt)
        mul: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(view_10, rsqrt)
        mul_1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul, layers_0_first_norm_)
        view_11: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_1, [4, 6, 16])
        t: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(view_1);  view_1 = None
        view_12: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_11, [24, 16]);  view_11 = None
        mm: "f32[24, 8][8, 1]cpu" = torch.ops.aten.mm.default(view_12, t)
        _unsafe_view: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [4, 6, 8]);  mm = None
        view_13: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [4, 6, 8]);  _unsafe_view = None
        view_14: "f32[4, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.view.default(view_13, [4, 6, 2, 4]);  view_13 = None
        transpose: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.transpose.int(view_14, 1, 2);  view_14 = None
        view_15: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_1, [4, 6, 16])
        t_1: "f32[16, 4][1, 16]cpu" = torch.ops.aten.t.default(view_2);  view_2 = None
        view_16: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_15, [24, 16]);  view_15 = None
        mm_1: "f32[24, 4][4, 1]cpu" = torch.ops.aten.mm.default(view_16, t_1)
        _unsafe_view_1: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_1, [4, 6, 4]);  mm_1 = None
        view_17: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_1, [4, 6, 4]);  _unsafe_view_1 = None
        view_18: "f32[4, 6, 1, 4][24, 4, 4, 1]cpu" = torch.ops.aten.view.default(view_17, [4, 6, 1, 4]);  view_17 = None
        transpose_1: "f32[4, 1, 6, 4][24, 4, 4, 1]cpu" = torch.ops.aten.transpose.int(view_18, 1, 2);  view_18 = None
        view_19: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_1, [4, 6, 16]);  mul_1 = None
        t_2: "f32[16, 4][1, 16]cpu" = torch.ops.aten.t.default(view_3);  view_3 = None
        view_20: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_19, [24, 16]);  view_19 = None
        mm_2: "f32[24, 4][4, 1]cpu" = torch.ops.aten.mm.default(view_20, t_2)
        _unsafe_view_2: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_2, [4, 6, 4]);  mm_2 = None
        view_21: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_2, [4, 6, 4]);  _unsafe_view_2 = None
        view_22: "f32[4, 6, 1, 4][24, 4, 4, 1]cpu" = torch.ops.aten.view.default(view_21, [4, 6, 1, 4]);  view_21 = None
        transpose_2: "f32[4, 1, 6, 4][24, 4, 4, 1]cpu" = torch.ops.aten.transpose.int(view_22, 1, 2);  view_22 = None
        split = torch.ops.aten.split.Tensor(transpose, 2, -1)
        getitem: "f32[4, 2, 6, 2][48, 4, 8, 1]cpu" = split[0]
        getitem_1: "f32[4, 2, 6, 2][48, 4, 8, 1]cpu" = split[1];  split = None
        cos: "f32[6, 4][4, 1]cpu" = torch.ops.aten.cos.default(turns_)
        mul_2: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.mul.Tensor(transpose, cos);  transpose = None
        neg: "f32[4, 2, 6, 2][24, 2, 4, 1]cpu" = torch.ops.aten.neg.default(getitem_1);  getitem_1 = None
        cat: "f32[4, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.cat.default([neg, getitem], -1);  neg = getitem = None
        sin: "f32[6, 4][4, 1]cpu" = torch.ops.aten.sin.default(turns_)
        mul_3: "f32[4, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(cat, sin);  cat = None
        add: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.add.Tensor(mul_2, mul_3);  mul_2 = mul_3 = None
        split_1 = torch.ops.aten.split.Tensor(transpose_1, 2, -1)
        getitem_2: "f32[4, 1, 6, 2][24, 4, 4, 1]cpu" = split_1[0]
        getitem_3: "f32[4, 1, 6, 2][24, 4, 4, 1]cpu" = split_1[1];  split_1 = None
        cos_1: "f32[6, 4][4, 1]cpu" = torch.ops.aten.cos.default(turns_)
        mul_4: "f32[4, 1, 6, 4][24, 4, 4, 1]cpu" = torch.ops.aten.mul.Tensor(transpose_1, cos_1);  transpose_1 = None
        neg_1: "f32[4, 1, 6, 2][12, 2, 2, 1]cpu" = torch.ops.aten.neg.default(getitem_3);  getitem_3 = None
        cat_1: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.cat.default([neg_1, getitem_2], -1);  neg_1 = getitem_2 = None
        sin_1: "f32[6, 4][4, 1]cpu" = torch.ops.aten.sin.default(turns_);  turns_ = None
        mul_5: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(cat_1, sin_1);  cat_1 = None
        add_1: "f32[4, 1, 6, 4][24, 4, 4, 1]cpu" = torch.ops.aten.add.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        unsqueeze: "f32[4, 1, 1, 6, 4][24, 4, 24, 4, 1]cpu" = torch.ops.aten.unsqueeze.default(add_1, 2);  add_1 = None
        expand: "f32[4, 1, 2, 6, 4][24, 4, 0, 4, 1]cpu" = torch.ops.aten.expand.default(unsqueeze, [-1, -1, 2, -1, -1]);  unsqueeze = None
        view_23: "f32[4, 2, 6, 4][24, 0, 4, 1]cpu" = torch.ops.aten.view.default(expand, [4, 2, 6, 4]);  expand = None
        unsqueeze_1: "f32[4, 1, 1, 6, 4][24, 4, 24, 4, 1]cpu" = torch.ops.aten.unsqueeze.default(transpose_2, 2);  transpose_2 = None
        expand_1: "f32[4, 1, 2, 6, 4][24, 4, 0, 4, 1]cpu" = torch.ops.aten.expand.default(unsqueeze_1, [-1, -1, 2, -1, -1]);  unsqueeze_1 = None
        view_24: "f32[4, 2, 6, 4][24, 0, 4, 1]cpu" = torch.ops.aten.view.default(expand_1, [4, 2, 6, 4]);  expand_1 = None
        _scaled_dot_product_flash_attention_for_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(add, view_23, view_24, 0.0, True)
        getitem_4: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu[0]
        getitem_5: "f32[4, 2, 6][12, 1, 2]cpu" = _scaled_dot_product_flash_attention_for_cpu[1];  _scaled_dot_product_flash_attention_for_cpu = None
        alias_1: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.alias.default(getitem_4)
        transpose_3: "f32[4, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.transpose.int(getitem_4, 1, 2);  getitem_4 = None
        view_25: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(transpose_3, [4, 6, 8]);  transpose_3 = None
        view_26: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(view_25, [4, 6, 8]);  view_25 = None
        t_3: "f32[8, 16][1, 8]cpu" = torch.ops.aten.t.default(view_4);  view_4 = None
        view_27: "f32[24, 8][8, 1]cpu" = torch.ops.aten.view.default(view_26, [24, 8]);  view_26 = None
        mm_3: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_27, t_3)
        _unsafe_view_3: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [4, 6, 16]);  mm_3 = None
        all_reduce_1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_3, 'sum', '0');  _unsafe_view_3 = None
        wait_tensor_1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_1);  all_reduce_1 = None
        view_28: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_1, [4, 6, 16]);  wait_tensor_1 = None
        add_2: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(view_10, view_28);  view_28 = None
        pow_2: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_2, 2)
        mean_1: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_2, [2], True);  pow_2 = None
        add__1: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean_1, 9.999999747378752e-06);  mean_1 = None
        rsqrt_1: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add__1);  add__1 = None
        alias_2: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt_1)
        mul_6: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_2, rsqrt_1)
        mul_7: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_6, layers_0_second_norm_)
        view_29: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_7, [4, 6, 16])
        t_4: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(view_5);  view_5 = None
        view_30: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_29, [24, 16]);  view_29 = None
        mm_4: "f32[24, 24][24, 1]cpu" = torch.ops.aten.mm.default(view_30, t_4)
        _unsafe_view_4: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [4, 6, 24]);  mm_4 = None
        view_31: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_4, [4, 6, 24]);  _unsafe_view_4 = None
        silu: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.silu.default(view_31)
        view_32: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_7, [4, 6, 16]);  mul_7 = None
        t_5: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(view_6);  view_6 = None
        view_33: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_32, [24, 16]);  view_32 = None
        mm_5: "f32[24, 24][24, 1]cpu" = torch.ops.aten.mm.default(view_33, t_5)
        _unsafe_view_5: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [4, 6, 24]);  mm_5 = None
        view_34: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_5, [4, 6, 24]);  _unsafe_view_5 = None
        mul_8: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.mul.Tensor(silu, view_34)
        view_35: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(mul_8, [4, 6, 24]);  mul_8 = None
        t_6: "f32[24, 16][1, 24]cpu" = torch.ops.aten.t.default(view_7);  view_7 = None
        view_36: "f32[24, 24][24, 1]cpu" = torch.ops.aten.view.default(view_35, [24, 24]);  view_35 = None
        mm_6: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_36, t_6)
        _unsafe_view_6: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_6, [4, 6, 16]);  mm_6 = None
        all_reduce_2: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(_unsafe_view_6, 'sum', '0');  _unsafe_view_6 = None
        wait_tensor_2: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_2);  all_reduce_2 = None
        view_37: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_2, [4, 6, 16]);  wait_tensor_2 = None
        add_3: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_2, view_37);  view_37 = None
        pow_3: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_3, 2)
        mean_2: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_3, [2], True);  pow_3 = None
        add__2: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean_2, 9.999999747378752e-06);  mean_2 = None
        rsqrt_2: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add__2);  add__2 = None
        alias_3: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt_2)
        mul_9: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_3, rsqrt_2)
        mul_10: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_9, norm_)
        view_38: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mul_10, [4, 6, 16]);  mul_10 = None
        t_7: "f32[16, 11][1, 16]cpu" = torch.ops.aten.t.default(view_8);  view_8 = None
        view_39: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_38, [24, 16]);  view_38 = None
        mm_7: "f32[24, 11][11, 1]cpu" = torch.ops.aten.mm.default(view_39, t_7)
        _unsafe_view_7: "f32[4, 6, 11][66, 11, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_7, [4, 6, 11]);  mm_7 = None
        all_gather_into_tensor: "f32[8, 6, 11][66, 11, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(_unsafe_view_7, 2, '0');  _unsafe_view_7 = None
        wait_tensor_3: "f32[8, 6, 11][66, 11, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor);  all_gather_into_tensor = None
        split_2 = torch.ops.aten.split.Tensor(wait_tensor_3, 4);  wait_tensor_3 = None
        getitem_6: "f32[4, 6, 11][66, 11, 1]cpu" = split_2[0]
        getitem_7: "f32[4, 6, 11][66, 11, 1]cpu" = split_2[1];  split_2 = None
        cat_2: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.cat.default([getitem_6, getitem_7], 2);  getitem_6 = getitem_7 = None
        view_40: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.view.default(cat_2, [4, 6, 22]);  cat_2 = None
        _log_softmax: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten._log_softmax.default(view_40, -1, False)
        alias_4: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.alias.default(_log_softmax)
        mul_11: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.mul.Tensor(_log_softmax, targets_);  _log_softmax = None
        sum_1: "f32[4, 6][6, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_11, [-1]);  mul_11 = None
        mean_3: "f32[][]cpu" = torch.ops.aten.mean.default(sum_1);  sum_1 = None
        neg_2: "f32[][]cpu" = torch.ops.aten.neg.default(mean_3);  mean_3 = None
        ones_like: "f32[][]cpu" = torch.ops.aten.ones_like.default(neg_2, pin_memory = False, memory_format = torch.preserve_format);  neg_2 = None
        neg_3: "f32[][]cpu" = torch.ops.aten.neg.default(ones_like);  ones_like = None
        expand_2: "f32[4, 6][0, 0]cpu" = torch.ops.aten.expand.default(neg_3, [4, 6]);  neg_3 = None
        div: "f32[4, 6][6, 1]cpu" = torch.ops.aten.div.Scalar(expand_2, 24);  expand_2 = None
        unsqueeze_2: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(div, -1);  div = None
        expand_3: "f32[4, 6, 22][6, 1, 0]cpu" = torch.ops.aten.expand.default(unsqueeze_2, [4, 6, 22]);  unsqueeze_2 = None
        mul_12: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.mul.Tensor(expand_3, targets_);  expand_3 = targets_ = None
        alias_5: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.alias.default(alias_4);  alias_4 = None
        _log_softmax_backward_data: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten._log_softmax_backward_data.default(mul_12, alias_5, -1, torch.float32);  mul_12 = alias_5 = None
        view_41: "f32[4, 6, 22][132, 22, 1]cpu" = torch.ops.aten.view.default(_log_softmax_backward_data, [4, 6, 22]);  _log_softmax_backward_data = None
        split_3 = torch.ops.aten.split.Tensor(view_41, 11, 2);  view_41 = None
        getitem_9: "f32[4, 6, 11][132, 22, 1]cpu" = split_3[1];  split_3 = None
        clone_1: "f32[4, 6, 11][66, 11, 1]cpu" = torch.ops.aten.clone.default(getitem_9);  getitem_9 = None
        view_42: "f32[24, 11][11, 1]cpu" = torch.ops.aten.view.default(clone_1, [24, 11]);  clone_1 = None
        t_8: "f32[11, 24][1, 11]cpu" = torch.ops.aten.t.default(view_42)
        mm_8: "f32[11, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_8, view_39);  t_8 = view_39 = None
        t_9: "f32[16, 11][1, 16]cpu" = torch.ops.aten.t.default(mm_8);  mm_8 = None
        t_10: "f32[11, 16][16, 1]cpu" = torch.ops.aten.t.default(t_7);  t_7 = None
        mm_9: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_42, t_10);  view_42 = t_10 = None
        view_43: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_9, [4, 6, 16]);  mm_9 = None
        t_11: "f32[11, 16][16, 1]cpu" = torch.ops.aten.t.default(t_9);  t_9 = None
        all_reduce_3: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_43, 'sum', '0');  view_43 = None
        wait_tensor_4: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_3);  all_reduce_3 = None
        mul_13: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(wait_tensor_4, mul_9);  mul_9 = None
        mul_14: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(wait_tensor_4, norm_);  wait_tensor_4 = norm_ = None
        sum_2: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_13, [0, 1], True);  mul_13 = None
        view_44: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_2, [16]);  sum_2 = None
        mul_15: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_14, add_3)
        mul_16: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_14, rsqrt_2);  mul_14 = rsqrt_2 = None
        sum_3: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_15, [2], True);  mul_15 = None
        alias_6: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias_3);  alias_3 = None
        pow_4: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_6, 3);  alias_6 = None
        mul_17: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_3, -0.5);  sum_3 = None
        mul_18: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_17, pow_4);  mul_17 = pow_4 = None
        expand_4: "f32[4, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_18, [4, 6, 16]);  mul_18 = None
        div_1: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_4, 16);  expand_4 = None
        pow_5: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_3, 1.0);  add_3 = None
        mul_19: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_5, 2.0);  pow_5 = None
        mul_20: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_1, mul_19);  div_1 = mul_19 = None
        add_4: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(mul_16, mul_20);  mul_16 = mul_20 = None
        view_45: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(add_4, [4, 6, 16])
        view_46: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_45, [24, 16]);  view_45 = None
        t_12: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(view_46)
        mm_10: "f32[16, 24][24, 1]cpu" = torch.ops.aten.mm.default(t_12, view_36);  t_12 = view_36 = None
        t_13: "f32[24, 16][1, 24]cpu" = torch.ops.aten.t.default(mm_10);  mm_10 = None
        t_14: "f32[16, 24][24, 1]cpu" = torch.ops.aten.t.default(t_6);  t_6 = None
        mm_11: "f32[24, 24][24, 1]cpu" = torch.ops.aten.mm.default(view_46, t_14);  view_46 = t_14 = None
        view_47: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(mm_11, [4, 6, 24]);  mm_11 = None
        t_15: "f32[16, 24][24, 1]cpu" = torch.ops.aten.t.default(t_13);  t_13 = None
        mul_21: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.mul.Tensor(view_47, silu);  silu = None
        mul_22: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.mul.Tensor(view_47, view_34);  view_47 = view_34 = None
        view_48: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(mul_21, [4, 6, 24]);  mul_21 = None
        view_49: "f32[24, 24][24, 1]cpu" = torch.ops.aten.view.default(view_48, [24, 24]);  view_48 = None
        t_16: "f32[24, 24][1, 24]cpu" = torch.ops.aten.t.default(view_49)
        mm_12: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_16, view_33);  t_16 = view_33 = None
        t_17: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(mm_12);  mm_12 = None
        t_18: "f32[24, 16][16, 1]cpu" = torch.ops.aten.t.default(t_5);  t_5 = None
        mm_13: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_49, t_18);  view_49 = t_18 = None
        view_50: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_13, [4, 6, 16]);  mm_13 = None
        t_19: "f32[24, 16][16, 1]cpu" = torch.ops.aten.t.default(t_17);  t_17 = None
        all_reduce_4: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_50, 'sum', '0');  view_50 = None
        wait_tensor_5: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_4);  all_reduce_4 = None
        silu_backward: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.silu_backward.default(mul_22, view_31);  mul_22 = view_31 = None
        view_51: "f32[4, 6, 24][144, 24, 1]cpu" = torch.ops.aten.view.default(silu_backward, [4, 6, 24]);  silu_backward = None
        view_52: "f32[24, 24][24, 1]cpu" = torch.ops.aten.view.default(view_51, [24, 24]);  view_51 = None
        t_20: "f32[24, 24][1, 24]cpu" = torch.ops.aten.t.default(view_52)
        mm_14: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_20, view_30);  t_20 = view_30 = None
        t_21: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(mm_14);  mm_14 = None
        t_22: "f32[24, 16][16, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None
        mm_15: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_52, t_22);  view_52 = t_22 = None
        view_53: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_15, [4, 6, 16]);  mm_15 = None
        t_23: "f32[24, 16][16, 1]cpu" = torch.ops.aten.t.default(t_21);  t_21 = None
        all_reduce_5: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_53, 'sum', '0');  view_53 = None
        wait_tensor_6: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_5);  all_reduce_5 = None
        add_5: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(wait_tensor_5, wait_tensor_6);  wait_tensor_5 = wait_tensor_6 = None
        mul_23: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_5, mul_6);  mul_6 = None
        mul_24: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_5, layers_0_second_norm_);  add_5 = layers_0_second_norm_ = None
        sum_4: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_23, [0, 1], True);  mul_23 = None
        view_54: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_4, [16]);  sum_4 = None
        mul_25: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_24, add_2)
        mul_26: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_24, rsqrt_1);  mul_24 = rsqrt_1 = None
        sum_5: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_25, [2], True);  mul_25 = None
        add_6: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_4, mul_26);  add_4 = mul_26 = None
        alias_7: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias_2);  alias_2 = None
        pow_6: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_7, 3);  alias_7 = None
        mul_27: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_5, -0.5);  sum_5 = None
        mul_28: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_27, pow_6);  mul_27 = pow_6 = None
        expand_5: "f32[4, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_28, [4, 6, 16]);  mul_28 = None
        div_2: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_5, 16);  expand_5 = None
        pow_7: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_2, 1.0);  add_2 = None
        mul_29: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_7, 2.0);  pow_7 = None
        mul_30: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_2, mul_29);  div_2 = mul_29 = None
        add_7: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_6, mul_30);  add_6 = mul_30 = None
        view_55: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(add_7, [4, 6, 16])
        view_56: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(view_55, [24, 16]);  view_55 = None
        t_24: "f32[16, 24][1, 16]cpu" = torch.ops.aten.t.default(view_56)
        mm_16: "f32[16, 8][8, 1]cpu" = torch.ops.aten.mm.default(t_24, view_27);  t_24 = view_27 = None
        t_25: "f32[8, 16][1, 8]cpu" = torch.ops.aten.t.default(mm_16);  mm_16 = None
        t_26: "f32[16, 8][8, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None
        mm_17: "f32[24, 8][8, 1]cpu" = torch.ops.aten.mm.default(view_56, t_26);  view_56 = t_26 = None
        view_57: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(mm_17, [4, 6, 8]);  mm_17 = None
        t_27: "f32[16, 8][8, 1]cpu" = torch.ops.aten.t.default(t_25);  t_25 = None
        view_58: "f32[4, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.view.default(view_57, [4, 6, 2, 4]);  view_57 = None
        transpose_4: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.transpose.int(view_58, 1, 2);  view_58 = None
        alias_8: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.alias.default(alias_1);  alias_1 = None
        _scaled_dot_product_flash_attention_for_cpu_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(transpose_4, add, view_23, view_24, alias_8, getitem_5, 0.0, True, attn_mask = None);  transpose_4 = add = view_23 = view_24 = alias_8 = getitem_5 = None
        getitem_10: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[0]
        getitem_11: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[1]
        getitem_12: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[2];  _scaled_dot_product_flash_attention_for_cpu_backward = None
        view_59: "f32[4, 1, 2, 6, 4][48, 8, 4, 8, 1]cpu" = torch.ops.aten.view.default(getitem_12, [4, 1, 2, 6, 4]);  getitem_12 = None
        sum_6: "f32[4, 1, 1, 6, 4][24, 24, 24, 4, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_59, [2], True);  view_59 = None
        squeeze: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.squeeze.dim(sum_6, 2);  sum_6 = None
        view_60: "f32[4, 1, 2, 6, 4][48, 8, 4, 8, 1]cpu" = torch.ops.aten.view.default(getitem_11, [4, 1, 2, 6, 4]);  getitem_11 = None
        sum_7: "f32[4, 1, 1, 6, 4][24, 24, 24, 4, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_60, [2], True);  view_60 = None
        squeeze_1: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.squeeze.dim(sum_7, 2);  sum_7 = None
        mul_31: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, sin_1);  sin_1 = None
        slice_1: "f32[4, 1, 6, 2][24, 24, 4, 1]cpu" = torch.ops.aten.slice.Tensor(mul_31, 3, 0, 2)
        slice_2: "f32[4, 1, 6, 2][24, 24, 4, 1]cpu" = torch.ops.aten.slice.Tensor(mul_31, 3, 2, 4);  mul_31 = None
        neg_4: "f32[4, 1, 6, 2][12, 12, 2, 1]cpu" = torch.ops.aten.neg.default(slice_1);  slice_1 = None
        mul_32: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, cos_1);  squeeze_1 = cos_1 = None
        cat_3: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.cat.default([slice_2, neg_4], 3);  slice_2 = neg_4 = None
        add_8: "f32[4, 1, 6, 4][24, 24, 4, 1]cpu" = torch.ops.aten.add.Tensor(mul_32, cat_3);  mul_32 = cat_3 = None
        mul_33: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_10, sin);  sin = None
        slice_3: "f32[4, 2, 6, 2][48, 4, 8, 1]cpu" = torch.ops.aten.slice.Tensor(mul_33, 3, 0, 2)
        slice_4: "f32[4, 2, 6, 2][48, 4, 8, 1]cpu" = torch.ops.aten.slice.Tensor(mul_33, 3, 2, 4);  mul_33 = None
        neg_5: "f32[4, 2, 6, 2][24, 2, 4, 1]cpu" = torch.ops.aten.neg.default(slice_3);  slice_3 = None
        mul_34: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_10, cos);  getitem_10 = cos = None
        cat_4: "f32[4, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.cat.default([slice_4, neg_5], 3);  slice_4 = neg_5 = None
        add_9: "f32[4, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.add.Tensor(mul_34, cat_4);  mul_34 = cat_4 = None
        transpose_5: "f32[4, 6, 1, 4][24, 4, 24, 1]cpu" = torch.ops.aten.transpose.int(squeeze, 1, 2);  squeeze = None
        view_61: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(transpose_5, [4, 6, 4]);  transpose_5 = None
        view_62: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(view_61, [4, 6, 4]);  view_61 = None
        view_63: "f32[24, 4][4, 1]cpu" = torch.ops.aten.view.default(view_62, [24, 4]);  view_62 = None
        t_28: "f32[4, 24][1, 4]cpu" = torch.ops.aten.t.default(view_63)
        mm_18: "f32[4, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_28, view_20);  t_28 = view_20 = None
        t_29: "f32[16, 4][1, 16]cpu" = torch.ops.aten.t.default(mm_18);  mm_18 = None
        t_30: "f32[4, 16][16, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_19: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_63, t_30);  view_63 = t_30 = None
        view_64: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_19, [4, 6, 16]);  mm_19 = None
        t_31: "f32[4, 16][16, 1]cpu" = torch.ops.aten.t.default(t_29);  t_29 = None
        all_reduce_6: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_64, 'sum', '0');  view_64 = None
        wait_tensor_7: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_6);  all_reduce_6 = None
        transpose_6: "f32[4, 6, 1, 4][24, 4, 24, 1]cpu" = torch.ops.aten.transpose.int(add_8, 1, 2);  add_8 = None
        view_65: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(transpose_6, [4, 6, 4]);  transpose_6 = None
        view_66: "f32[4, 6, 4][24, 4, 1]cpu" = torch.ops.aten.view.default(view_65, [4, 6, 4]);  view_65 = None
        view_67: "f32[24, 4][4, 1]cpu" = torch.ops.aten.view.default(view_66, [24, 4]);  view_66 = None
        t_32: "f32[4, 24][1, 4]cpu" = torch.ops.aten.t.default(view_67)
        mm_20: "f32[4, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_32, view_16);  t_32 = view_16 = None
        t_33: "f32[16, 4][1, 16]cpu" = torch.ops.aten.t.default(mm_20);  mm_20 = None
        t_34: "f32[4, 16][16, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_21: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_67, t_34);  view_67 = t_34 = None
        view_68: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_21, [4, 6, 16]);  mm_21 = None
        t_35: "f32[4, 16][16, 1]cpu" = torch.ops.aten.t.default(t_33);  t_33 = None
        all_reduce_7: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_68, 'sum', '0');  view_68 = None
        wait_tensor_8: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_7);  all_reduce_7 = None
        add_10: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(wait_tensor_7, wait_tensor_8);  wait_tensor_7 = wait_tensor_8 = None
        transpose_7: "f32[4, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.transpose.int(add_9, 1, 2);  add_9 = None
        view_69: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(transpose_7, [4, 6, 8]);  transpose_7 = None
        view_70: "f32[4, 6, 8][48, 8, 1]cpu" = torch.ops.aten.view.default(view_69, [4, 6, 8]);  view_69 = None
        view_71: "f32[24, 8][8, 1]cpu" = torch.ops.aten.view.default(view_70, [24, 8]);  view_70 = None
        t_36: "f32[8, 24][1, 8]cpu" = torch.ops.aten.t.default(view_71)
        mm_22: "f32[8, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_36, view_12);  t_36 = view_12 = None
        t_37: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(mm_22);  mm_22 = None
        t_38: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_23: "f32[24, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_71, t_38);  view_71 = t_38 = None
        view_72: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_23, [4, 6, 16]);  mm_23 = None
        t_39: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t_37);  t_37 = None
        all_reduce_8: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(view_72, 'sum', '0');  view_72 = None
        wait_tensor_9: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_reduce_8);  all_reduce_8 = None
        add_11: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_10, wait_tensor_9);  add_10 = wait_tensor_9 = None
        mul_35: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_11, mul);  mul = None
        mul_36: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_11, layers_0_first_norm_);  add_11 = layers_0_first_norm_ = None
        sum_8: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_35, [0, 1], True);  mul_35 = None
        view_73: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_8, [16]);  sum_8 = None
        mul_37: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_36, view_10)
        mul_38: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_36, rsqrt);  mul_36 = rsqrt = None
        sum_9: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_37, [2], True);  mul_37 = None
        add_12: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_7, mul_38);  add_7 = mul_38 = None
        alias_9: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias);  alias = None
        pow_8: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_9, 3);  alias_9 = None
        mul_39: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_9, -0.5);  sum_9 = None
        mul_40: "f32[4, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_39, pow_8);  mul_39 = pow_8 = None
        expand_6: "f32[4, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_40, [4, 6, 16]);  mul_40 = None
        div_3: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_6, 16);  expand_6 = None
        pow_9: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(view_10, 1.0);  view_10 = None
        mul_41: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_9, 2.0);  pow_9 = None
        mul_42: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_3, mul_41);  div_3 = mul_41 = None
        add_13: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_12, mul_42);  add_12 = mul_42 = None
        view_74: "f32[4, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(add_13, [4, 6, 16]);  add_13 = None
        embedding_dense_backward: "f32[22, 16][16, 1]cpu" = torch.ops.aten.embedding_dense_backward.default(view_74, view_9, 22, -1, False);  view_74 = view_9 = None
        split_4 = torch.ops.aten.split.Tensor(embedding_dense_backward, 11);  embedding_dense_backward = None
        getitem_14: "f32[11, 16][16, 1]cpu" = split_4[1];  split_4 = None
        clone_2: "f32[11, 16][16, 1]cpu" = torch.ops.aten.clone.default(getitem_14);  getitem_14 = None
        return [view_40, clone_2, view_73, t_39, t_35, t_31, t_27, view_54, t_23, t_19, t_15, view_44, t_11]
