class <lambda>(torch.nn.Module):
    def forward(self, tokens_: "i64[2, 6][6, 1]cpu", turns_: "f32[6, 4][4, 1]cpu", targets_: "f32[2, 6, 22][132, 22, 1]cpu", embedding_: "f32[11, 16][16, 1]cpu", layers_0_first_norm_: "f32[8][1]cpu", layers_0_attention_wq_: "f32[8, 16][16, 1]cpu", layers_0_attention_wk_: "f32[4, 16][16, 1]cpu", layers_0_attention_wv_: "f32[4, 16][16, 1]cpu", layers_0_attention_wo_: "f32[8, 16][16, 1]cpu", layers_0_second_norm_: "f32[8][1]cpu", layers_0_mlp_gate_: "f32[24, 16][16, 1]cpu", layers_0_mlp_up_: "f32[24, 16][16, 1]cpu", layers_0_mlp_down_: "f32[8, 48][48, 1]cpu", norm_: "f32[8][1]cpu", head_: "f32[11, 16][16, 1]cpu"):
        # No stacktrace found for following nodes
        view: "f32[11, 16][16, 1]cpu" = torch.ops.aten.view.default(embedding_, [11, 16]);  embedding_ = None
        all_gather_into_tensor: "f32[22, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view, 2, '0');  view = None
        wait_tensor: "f32[22, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor);  all_gather_into_tensor = None
        view_1: "f32[22, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor, [22, 16]);  wait_tensor = None
        view_2: "f32[8][1]cpu" = torch.ops.aten.view.default(layers_0_first_norm_, [8]);  layers_0_first_norm_ = None
        all_gather_into_tensor_1: "f32[16][1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_2, 2, '0');  view_2 = None
        wait_tensor_1: "f32[16][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_1);  all_gather_into_tensor_1 = None
        view_3: "f32[16][1]cpu" = torch.ops.aten.view.default(wait_tensor_1, [16]);  wait_tensor_1 = None
        view_4: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wq_, [8, 16]);  layers_0_attention_wq_ = None
        all_gather_into_tensor_2: "f32[16, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_4, 2, '0');  view_4 = None
        wait_tensor_2: "f32[16, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_2);  all_gather_into_tensor_2 = None
        view_5: "f32[16, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_2, [16, 16]);  wait_tensor_2 = None
        view_6: "f32[4, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wk_, [4, 16]);  layers_0_attention_wk_ = None
        all_gather_into_tensor_3: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_6, 2, '0');  view_6 = None
        wait_tensor_3: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_3);  all_gather_into_tensor_3 = None
        view_7: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_3, [8, 16]);  wait_tensor_3 = None
        view_8: "f32[4, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wv_, [4, 16]);  layers_0_attention_wv_ = None
        all_gather_into_tensor_4: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_8, 2, '0');  view_8 = None
        wait_tensor_4: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_4);  all_gather_into_tensor_4 = None
        view_9: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_4, [8, 16]);  wait_tensor_4 = None
        view_10: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_attention_wo_, [8, 16]);  layers_0_attention_wo_ = None
        all_gather_into_tensor_5: "f32[16, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_10, 2, '0');  view_10 = None
        wait_tensor_5: "f32[16, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_5);  all_gather_into_tensor_5 = None
        view_11: "f32[16, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_5, [16, 16]);  wait_tensor_5 = None
        view_12: "f32[8][1]cpu" = torch.ops.aten.view.default(layers_0_second_norm_, [8]);  layers_0_second_norm_ = None
        all_gather_into_tensor_6: "f32[16][1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_12, 2, '0');  view_12 = None
        wait_tensor_6: "f32[16][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_6);  all_gather_into_tensor_6 = None
        view_13: "f32[16][1]cpu" = torch.ops.aten.view.default(wait_tensor_6, [16]);  wait_tensor_6 = None
        view_14: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_gate_, [24, 16]);  layers_0_mlp_gate_ = None
        all_gather_into_tensor_7: "f32[48, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_14, 2, '0');  view_14 = None
        wait_tensor_7: "f32[48, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_7);  all_gather_into_tensor_7 = None
        view_15: "f32[48, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_7, [48, 16]);  wait_tensor_7 = None
        view_16: "f32[24, 16][16, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_up_, [24, 16]);  layers_0_mlp_up_ = None
        all_gather_into_tensor_8: "f32[48, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_16, 2, '0');  view_16 = None
        wait_tensor_8: "f32[48, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_8);  all_gather_into_tensor_8 = None
        view_17: "f32[48, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_8, [48, 16]);  wait_tensor_8 = None
        view_18: "f32[8, 48][48, 1]cpu" = torch.ops.aten.view.default(layers_0_mlp_down_, [8, 48]);  layers_0_mlp_down_ = None
        all_gather_into_tensor_9: "f32[16, 48][48, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_18, 2, '0');  view_18 = None
        wait_tensor_9: "f32[16, 48][48, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_9);  all_gather_into_tensor_9 = None
        view_19: "f32[16, 48][48, 1]cpu" = torch.ops.aten.view.default(wait_tensor_9, [16, 48]);  wait_tensor_9 = None
        view_20: "f32[8][1]cpu" = torch.ops.aten.view.default(norm_, [8]);  norm_ = None
        all_gather_into_tensor_10: "f32[16][1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_20, 2, '0');  view_20 = None
        wait_tensor_10: "f32[16][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_10);  all_gather_into_tensor_10 = None
        view_21: "f32[16][1]cpu" = torch.ops.aten.view.default(wait_tensor_10, [16]);  wait_tensor_10 = None
        view_22: "f32[11, 16][16, 1]cpu" = torch.ops.aten.view.default(head_, [11, 16]);  head_ = None
        all_gather_into_tensor_11: "f32[22, 16][16, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(view_22, 2, '0');  view_22 = None
        wait_tensor_11: "f32[22, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(all_gather_into_tensor_11);  all_gather_into_tensor_11 = None
        view_23: "f32[22, 16][16, 1]cpu" = torch.ops.aten.view.default(wait_tensor_11, [22, 16]);  wait_tensor_11 = None
        embedding: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.embedding.default(view_1, tokens_);  view_1 = None
        pow_1: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(embedding, 2)
        mean: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_1, [2], True);  pow_1 = None
        add_: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean, 9.999999747378752e-06);  mean = None
        rsqrt: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_);  add_ = None
        alias: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt)
        mul: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(embedding, rsqrt)
        mul_1: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul, view_3)
        t: "f32[16, 16][1, 16]cpu" = torch.ops.aten.t.default(view_5);  view_5 = None
        view_24: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_1, [12, 16])
        mm: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_24, t)
        _unsafe_view: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten._unsafe_view.default(mm, [2, 6, 16]);  mm = None
        view_25: "f32[2, 6, 4, 4][96, 16, 4, 1]cpu" = torch.ops.aten.view.default(_unsafe_view, [2, 6, 4, 4]);  _unsafe_view = None
        transpose: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.transpose.int(view_25, 1, 2);  view_25 = None
        t_1: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(view_7);  view_7 = None
        view_26: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_1, [12, 16])
        mm_1: "f32[12, 8][8, 1]cpu" = torch.ops.aten.mm.default(view_26, t_1)
        _unsafe_view_1: "f32[2, 6, 8][48, 8, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_1, [2, 6, 8]);  mm_1 = None
        view_27: "f32[2, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_1, [2, 6, 2, 4]);  _unsafe_view_1 = None
        transpose_1: "f32[2, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.transpose.int(view_27, 1, 2);  view_27 = None
        t_2: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(view_9);  view_9 = None
        view_28: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_1, [12, 16]);  mul_1 = None
        mm_2: "f32[12, 8][8, 1]cpu" = torch.ops.aten.mm.default(view_28, t_2)
        _unsafe_view_2: "f32[2, 6, 8][48, 8, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_2, [2, 6, 8]);  mm_2 = None
        view_29: "f32[2, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_2, [2, 6, 2, 4]);  _unsafe_view_2 = None
        transpose_2: "f32[2, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.transpose.int(view_29, 1, 2);  view_29 = None
        split = torch.ops.aten.split.Tensor(transpose, 2, -1)
        getitem: "f32[2, 4, 6, 2][96, 4, 16, 1]cpu" = split[0]
        getitem_1: "f32[2, 4, 6, 2][96, 4, 16, 1]cpu" = split[1];  split = None
        cos: "f32[6, 4][4, 1]cpu" = torch.ops.aten.cos.default(turns_)
        mul_2: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.mul.Tensor(transpose, cos);  transpose = None
        neg: "f32[2, 4, 6, 2][48, 2, 8, 1]cpu" = torch.ops.aten.neg.default(getitem_1);  getitem_1 = None
        cat: "f32[2, 4, 6, 4][96, 24, 4, 1]cpu" = torch.ops.aten.cat.default([neg, getitem], -1);  neg = getitem = None
        sin: "f32[6, 4][4, 1]cpu" = torch.ops.aten.sin.default(turns_)
        mul_3: "f32[2, 4, 6, 4][96, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(cat, sin);  cat = None
        add: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.add.Tensor(mul_2, mul_3);  mul_2 = mul_3 = None
        split_1 = torch.ops.aten.split.Tensor(transpose_1, 2, -1)
        getitem_2: "f32[2, 2, 6, 2][48, 4, 8, 1]cpu" = split_1[0]
        getitem_3: "f32[2, 2, 6, 2][48, 4, 8, 1]cpu" = split_1[1];  split_1 = None
        cos_1: "f32[6, 4][4, 1]cpu" = torch.ops.aten.cos.default(turns_)
        mul_4: "f32[2, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.mul.Tensor(transpose_1, cos_1);  transpose_1 = None
        neg_1: "f32[2, 2, 6, 2][24, 2, 4, 1]cpu" = torch.ops.aten.neg.default(getitem_3);  getitem_3 = None
        cat_1: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.cat.default([neg_1, getitem_2], -1);  neg_1 = getitem_2 = None
        sin_1: "f32[6, 4][4, 1]cpu" = torch.ops.aten.sin.default(turns_);  turns_ = None
        mul_5: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(cat_1, sin_1);  cat_1 = None
        add_1: "f32[2, 2, 6, 4][48, 4, 8, 1]cpu" = torch.ops.aten.add.Tensor(mul_4, mul_5);  mul_4 = mul_5 = None
        unsqueeze: "f32[2, 2, 1, 6, 4][48, 4, 48, 8, 1]cpu" = torch.ops.aten.unsqueeze.default(add_1, 2);  add_1 = None
        expand: "f32[2, 2, 2, 6, 4][48, 4, 0, 8, 1]cpu" = torch.ops.aten.expand.default(unsqueeze, [-1, -1, 2, -1, -1]);  unsqueeze = None
        clone: "f32[2, 2, 2, 6, 4][96, 48, 24, 4, 1]cpu" = torch.ops.aten.clone.default(expand, memory_format = torch.contiguous_format);  expand = None
        _unsafe_view_3: "f32[2, 4, 6, 4][96, 24, 4, 1]cpu" = torch.ops.aten._unsafe_view.default(clone, [2, 4, 6, 4]);  clone = None
        unsqueeze_1: "f32[2, 2, 1, 6, 4][48, 4, 48, 8, 1]cpu" = torch.ops.aten.unsqueeze.default(transpose_2, 2);  transpose_2 = None
        expand_1: "f32[2, 2, 2, 6, 4][48, 4, 0, 8, 1]cpu" = torch.ops.aten.expand.default(unsqueeze_1, [-1, -1, 2, -1, -1]);  unsqueeze_1 = None
        clone_1: "f32[2, 2, 2, 6, 4][96, 48, 24, 4, 1]cpu" = torch.ops.aten.clone.default(expand_1, memory_format = torch.contiguous_format);  expand_1 = None
        _unsafe_view_4: "f32[2, 4, 6, 4][96, 24, 4, 1]cpu" = torch.ops.aten._unsafe_view.default(clone_1, [2, 4, 6, 4]);  clone_1 = None
        _scaled_dot_product_flash_attention_for_cpu = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(add, _unsafe_view_3, _unsafe_view_4, 0.0, True)
        getitem_4: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu[0]
        getitem_5: "f32[2, 4, 6][24, 1, 4]cpu" = _scaled_dot_product_flash_attention_for_cpu[1];  _scaled_dot_product_flash_attention_for_cpu = None
        alias_1: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.alias.default(getitem_4)
        transpose_3: "f32[2, 6, 4, 4][96, 16, 4, 1]cpu" = torch.ops.aten.transpose.int(getitem_4, 1, 2);  getitem_4 = None
        view_30: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(transpose_3, [2, 6, 16]);  transpose_3 = None
        t_3: "f32[16, 16][1, 16]cpu" = torch.ops.aten.t.default(view_11);  view_11 = None
        view_31: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(view_30, [12, 16]);  view_30 = None
        mm_3: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_31, t_3)
        _unsafe_view_5: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_3, [2, 6, 16]);  mm_3 = None
        add_2: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(embedding, _unsafe_view_5);  _unsafe_view_5 = None
        pow_2: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_2, 2)
        mean_1: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_2, [2], True);  pow_2 = None
        add__1: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean_1, 9.999999747378752e-06);  mean_1 = None
        rsqrt_1: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add__1);  add__1 = None
        alias_2: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt_1)
        mul_6: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_2, rsqrt_1)
        mul_7: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_6, view_13)
        t_4: "f32[16, 48][1, 16]cpu" = torch.ops.aten.t.default(view_15);  view_15 = None
        view_32: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_7, [12, 16])
        mm_4: "f32[12, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_32, t_4)
        _unsafe_view_6: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_4, [2, 6, 48]);  mm_4 = None
        silu: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.silu.default(_unsafe_view_6)
        t_5: "f32[16, 48][1, 16]cpu" = torch.ops.aten.t.default(view_17);  view_17 = None
        view_33: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_7, [12, 16]);  mul_7 = None
        mm_5: "f32[12, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_33, t_5)
        _unsafe_view_7: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_5, [2, 6, 48]);  mm_5 = None
        mul_8: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.mul.Tensor(silu, _unsafe_view_7)
        t_6: "f32[48, 16][1, 48]cpu" = torch.ops.aten.t.default(view_19);  view_19 = None
        view_34: "f32[12, 48][48, 1]cpu" = torch.ops.aten.view.default(mul_8, [12, 48]);  mul_8 = None
        mm_6: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_34, t_6)
        _unsafe_view_8: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_6, [2, 6, 16]);  mm_6 = None
        add_3: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_2, _unsafe_view_8);  _unsafe_view_8 = None
        pow_3: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_3, 2)
        mean_2: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mean.dim(pow_3, [2], True);  pow_3 = None
        add__2: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.add_.Scalar(mean_2, 9.999999747378752e-06);  mean_2 = None
        rsqrt_2: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add__2);  add__2 = None
        alias_3: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(rsqrt_2)
        mul_9: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_3, rsqrt_2)
        mul_10: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_9, view_21)
        t_7: "f32[16, 22][1, 16]cpu" = torch.ops.aten.t.default(view_23);  view_23 = None
        view_35: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(mul_10, [12, 16]);  mul_10 = None
        mm_7: "f32[12, 22][22, 1]cpu" = torch.ops.aten.mm.default(view_35, t_7)
        _unsafe_view_9: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten._unsafe_view.default(mm_7, [2, 6, 22]);  mm_7 = None
        _log_softmax: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten._log_softmax.default(_unsafe_view_9, -1, False)
        alias_4: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten.alias.default(_log_softmax)
        mul_11: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten.mul.Tensor(_log_softmax, targets_);  _log_softmax = None
        sum_1: "f32[2, 6][6, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_11, [-1]);  mul_11 = None
        mean_3: "f32[][]cpu" = torch.ops.aten.mean.default(sum_1);  sum_1 = None
        neg_2: "f32[][]cpu" = torch.ops.aten.neg.default(mean_3);  mean_3 = None
        ones_like: "f32[][]cpu" = torch.ops.aten.ones_like.default(neg_2, pin_memory = False, memory_format = torch.preserve_format);  neg_2 = None
        neg_3: "f32[][]cpu" = torch.ops.aten.neg.default(ones_like);  ones_like = None
        expand_2: "f32[2, 6][0, 0]cpu" = torch.ops.aten.expand.default(neg_3, [2, 6]);  neg_3 = None
        div: "f32[2, 6][6, 1]cpu" = torch.ops.aten.div.Scalar(expand_2, 12);  expand_2 = None
        unsqueeze_2: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(div, -1);  div = None
        expand_3: "f32[2, 6, 22][6, 1, 0]cpu" = torch.ops.aten.expand.default(unsqueeze_2, [2, 6, 22]);  unsqueeze_2 = None
        mul_12: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten.mul.Tensor(expand_3, targets_);  expand_3 = targets_ = None
        alias_5: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten.alias.default(alias_4);  alias_4 = None
        _log_softmax_backward_data: "f32[2, 6, 22][132, 22, 1]cpu" = torch.ops.aten._log_softmax_backward_data.default(mul_12, alias_5, -1, torch.float32);  mul_12 = alias_5 = None
        view_36: "f32[12, 22][22, 1]cpu" = torch.ops.aten.view.default(_log_softmax_backward_data, [12, 22]);  _log_softmax_backward_data = None
        t_8: "f32[22, 12][1, 22]cpu" = torch.ops.aten.t.default(view_36)
        mm_8: "f32[22, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_8, view_35);  t_8 = view_35 = None
        t_9: "f32[16, 22][1, 16]cpu" = torch.ops.aten.t.default(mm_8);  mm_8 = None
        t_10: "f32[22, 16][16, 1]cpu" = torch.ops.aten.t.default(t_7);  t_7 = None
        mm_9: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_36, t_10);  view_36 = t_10 = None
        view_37: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_9, [2, 6, 16]);  mm_9 = None
        t_11: "f32[22, 16][16, 1]cpu" = torch.ops.aten.t.default(t_9);  t_9 = None
        mul_13: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(view_37, mul_9);  mul_9 = None
        mul_14: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(view_37, view_21);  view_37 = view_21 = None
        sum_2: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_13, [0, 1], True);  mul_13 = None
        view_38: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_2, [16]);  sum_2 = None
        mul_15: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_14, add_3)
        mul_16: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_14, rsqrt_2);  mul_14 = rsqrt_2 = None
        sum_3: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_15, [2], True);  mul_15 = None
        alias_6: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias_3);  alias_3 = None
        pow_4: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_6, 3);  alias_6 = None
        mul_17: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_3, -0.5);  sum_3 = None
        mul_18: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_17, pow_4);  mul_17 = pow_4 = None
        expand_4: "f32[2, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_18, [2, 6, 16]);  mul_18 = None
        div_1: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_4, 16);  expand_4 = None
        pow_5: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_3, 1.0);  add_3 = None
        mul_19: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_5, 2.0);  pow_5 = None
        mul_20: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_1, mul_19);  div_1 = mul_19 = None
        add_4: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(mul_16, mul_20);  mul_16 = mul_20 = None
        view_39: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(add_4, [12, 16])
        t_12: "f32[16, 12][1, 16]cpu" = torch.ops.aten.t.default(view_39)
        mm_10: "f32[16, 48][48, 1]cpu" = torch.ops.aten.mm.default(t_12, view_34);  t_12 = view_34 = None
        t_13: "f32[48, 16][1, 48]cpu" = torch.ops.aten.t.default(mm_10);  mm_10 = None
        t_14: "f32[16, 48][48, 1]cpu" = torch.ops.aten.t.default(t_6);  t_6 = None
        mm_11: "f32[12, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_39, t_14);  view_39 = t_14 = None
        view_40: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.view.default(mm_11, [2, 6, 48]);  mm_11 = None
        t_15: "f32[16, 48][48, 1]cpu" = torch.ops.aten.t.default(t_13);  t_13 = None
        mul_21: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_40, silu);  silu = None
        mul_22: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_40, _unsafe_view_7);  view_40 = _unsafe_view_7 = None
        view_41: "f32[12, 48][48, 1]cpu" = torch.ops.aten.view.default(mul_21, [12, 48]);  mul_21 = None
        t_16: "f32[48, 12][1, 48]cpu" = torch.ops.aten.t.default(view_41)
        mm_12: "f32[48, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_16, view_33);  t_16 = view_33 = None
        t_17: "f32[16, 48][1, 16]cpu" = torch.ops.aten.t.default(mm_12);  mm_12 = None
        t_18: "f32[48, 16][16, 1]cpu" = torch.ops.aten.t.default(t_5);  t_5 = None
        mm_13: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_41, t_18);  view_41 = t_18 = None
        view_42: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_13, [2, 6, 16]);  mm_13 = None
        t_19: "f32[48, 16][16, 1]cpu" = torch.ops.aten.t.default(t_17);  t_17 = None
        silu_backward: "f32[2, 6, 48][288, 48, 1]cpu" = torch.ops.aten.silu_backward.default(mul_22, _unsafe_view_6);  mul_22 = _unsafe_view_6 = None
        view_43: "f32[12, 48][48, 1]cpu" = torch.ops.aten.view.default(silu_backward, [12, 48]);  silu_backward = None
        t_20: "f32[48, 12][1, 48]cpu" = torch.ops.aten.t.default(view_43)
        mm_14: "f32[48, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_20, view_32);  t_20 = view_32 = None
        t_21: "f32[16, 48][1, 16]cpu" = torch.ops.aten.t.default(mm_14);  mm_14 = None
        t_22: "f32[48, 16][16, 1]cpu" = torch.ops.aten.t.default(t_4);  t_4 = None
        mm_15: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_43, t_22);  view_43 = t_22 = None
        view_44: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_15, [2, 6, 16]);  mm_15 = None
        add_5: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(view_42, view_44);  view_42 = view_44 = None
        t_23: "f32[48, 16][16, 1]cpu" = torch.ops.aten.t.default(t_21);  t_21 = None
        mul_23: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_5, mul_6);  mul_6 = None
        mul_24: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_5, view_13);  add_5 = view_13 = None
        sum_4: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_23, [0, 1], True);  mul_23 = None
        view_45: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_4, [16]);  sum_4 = None
        mul_25: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_24, add_2)
        mul_26: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_24, rsqrt_1);  mul_24 = rsqrt_1 = None
        sum_5: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_25, [2], True);  mul_25 = None
        add_6: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_4, mul_26);  add_4 = mul_26 = None
        alias_7: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias_2);  alias_2 = None
        pow_6: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_7, 3);  alias_7 = None
        mul_27: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_5, -0.5);  sum_5 = None
        mul_28: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_27, pow_6);  mul_27 = pow_6 = None
        expand_5: "f32[2, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_28, [2, 6, 16]);  mul_28 = None
        div_2: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_5, 16);  expand_5 = None
        pow_7: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(add_2, 1.0);  add_2 = None
        mul_29: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_7, 2.0);  pow_7 = None
        mul_30: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_2, mul_29);  div_2 = mul_29 = None
        add_7: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_6, mul_30);  add_6 = mul_30 = None
        view_46: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(add_7, [12, 16])
        t_24: "f32[16, 12][1, 16]cpu" = torch.ops.aten.t.default(view_46)
        mm_16: "f32[16, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_24, view_31);  t_24 = view_31 = None
        t_25: "f32[16, 16][1, 16]cpu" = torch.ops.aten.t.default(mm_16);  mm_16 = None
        t_26: "f32[16, 16][16, 1]cpu" = torch.ops.aten.t.default(t_3);  t_3 = None
        mm_17: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_46, t_26);  view_46 = t_26 = None
        view_47: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_17, [2, 6, 16]);  mm_17 = None
        t_27: "f32[16, 16][16, 1]cpu" = torch.ops.aten.t.default(t_25);  t_25 = None
        view_48: "f32[2, 6, 4, 4][96, 16, 4, 1]cpu" = torch.ops.aten.view.default(view_47, [2, 6, 4, 4]);  view_47 = None
        transpose_4: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.transpose.int(view_48, 1, 2);  view_48 = None
        alias_8: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.alias.default(alias_1);  alias_1 = None
        _scaled_dot_product_flash_attention_for_cpu_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(transpose_4, add, _unsafe_view_3, _unsafe_view_4, alias_8, getitem_5, 0.0, True, attn_mask = None);  transpose_4 = add = _unsafe_view_3 = _unsafe_view_4 = alias_8 = getitem_5 = None
        getitem_6: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[0]
        getitem_7: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[1]
        getitem_8: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = _scaled_dot_product_flash_attention_for_cpu_backward[2];  _scaled_dot_product_flash_attention_for_cpu_backward = None
        view_49: "f32[2, 2, 2, 6, 4][96, 8, 4, 16, 1]cpu" = torch.ops.aten.view.default(getitem_8, [2, 2, 2, 6, 4]);  getitem_8 = None
        sum_6: "f32[2, 2, 1, 6, 4][48, 24, 24, 4, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_49, [2], True);  view_49 = None
        squeeze: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.squeeze.dim(sum_6, 2);  sum_6 = None
        view_50: "f32[2, 2, 2, 6, 4][96, 8, 4, 16, 1]cpu" = torch.ops.aten.view.default(getitem_7, [2, 2, 2, 6, 4]);  getitem_7 = None
        sum_7: "f32[2, 2, 1, 6, 4][48, 24, 24, 4, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_50, [2], True);  view_50 = None
        squeeze_1: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.squeeze.dim(sum_7, 2);  sum_7 = None
        mul_31: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, sin_1);  sin_1 = None
        slice_1: "f32[2, 2, 6, 2][48, 24, 4, 1]cpu" = torch.ops.aten.slice.Tensor(mul_31, 3, 0, 2)
        slice_2: "f32[2, 2, 6, 2][48, 24, 4, 1]cpu" = torch.ops.aten.slice.Tensor(mul_31, 3, 2, 4);  mul_31 = None
        neg_4: "f32[2, 2, 6, 2][24, 12, 2, 1]cpu" = torch.ops.aten.neg.default(slice_1);  slice_1 = None
        mul_32: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, cos_1);  squeeze_1 = cos_1 = None
        cat_2: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.cat.default([slice_2, neg_4], 3);  slice_2 = neg_4 = None
        add_8: "f32[2, 2, 6, 4][48, 24, 4, 1]cpu" = torch.ops.aten.add.Tensor(mul_32, cat_2);  mul_32 = cat_2 = None
        mul_33: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_6, sin);  sin = None
        slice_3: "f32[2, 4, 6, 2][96, 4, 16, 1]cpu" = torch.ops.aten.slice.Tensor(mul_33, 3, 0, 2)
        slice_4: "f32[2, 4, 6, 2][96, 4, 16, 1]cpu" = torch.ops.aten.slice.Tensor(mul_33, 3, 2, 4);  mul_33 = None
        neg_5: "f32[2, 4, 6, 2][48, 2, 8, 1]cpu" = torch.ops.aten.neg.default(slice_3);  slice_3 = None
        mul_34: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.mul.Tensor(getitem_6, cos);  getitem_6 = cos = None
        cat_3: "f32[2, 4, 6, 4][96, 24, 4, 1]cpu" = torch.ops.aten.cat.default([slice_4, neg_5], 3);  slice_4 = neg_5 = None
        add_9: "f32[2, 4, 6, 4][96, 4, 16, 1]cpu" = torch.ops.aten.add.Tensor(mul_34, cat_3);  mul_34 = cat_3 = None
        transpose_5: "f32[2, 6, 2, 4][48, 4, 24, 1]cpu" = torch.ops.aten.transpose.int(squeeze, 1, 2);  squeeze = None
        clone_2: "f32[2, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.clone.default(transpose_5, memory_format = torch.contiguous_format);  transpose_5 = None
        _unsafe_view_10: "f32[2, 6, 8][48, 8, 1]cpu" = torch.ops.aten._unsafe_view.default(clone_2, [2, 6, 8]);  clone_2 = None
        view_51: "f32[12, 8][8, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_10, [12, 8]);  _unsafe_view_10 = None
        t_28: "f32[8, 12][1, 8]cpu" = torch.ops.aten.t.default(view_51)
        mm_18: "f32[8, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_28, view_28);  t_28 = view_28 = None
        t_29: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(mm_18);  mm_18 = None
        t_30: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t_2);  t_2 = None
        mm_19: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_51, t_30);  view_51 = t_30 = None
        view_52: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_19, [2, 6, 16]);  mm_19 = None
        t_31: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t_29);  t_29 = None
        transpose_6: "f32[2, 6, 2, 4][48, 4, 24, 1]cpu" = torch.ops.aten.transpose.int(add_8, 1, 2);  add_8 = None
        clone_3: "f32[2, 6, 2, 4][48, 8, 4, 1]cpu" = torch.ops.aten.clone.default(transpose_6, memory_format = torch.contiguous_format);  transpose_6 = None
        _unsafe_view_11: "f32[2, 6, 8][48, 8, 1]cpu" = torch.ops.aten._unsafe_view.default(clone_3, [2, 6, 8]);  clone_3 = None
        view_53: "f32[12, 8][8, 1]cpu" = torch.ops.aten.view.default(_unsafe_view_11, [12, 8]);  _unsafe_view_11 = None
        t_32: "f32[8, 12][1, 8]cpu" = torch.ops.aten.t.default(view_53)
        mm_20: "f32[8, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_32, view_26);  t_32 = view_26 = None
        t_33: "f32[16, 8][1, 16]cpu" = torch.ops.aten.t.default(mm_20);  mm_20 = None
        t_34: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t_1);  t_1 = None
        mm_21: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_53, t_34);  view_53 = t_34 = None
        view_54: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_21, [2, 6, 16]);  mm_21 = None
        add_10: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(view_52, view_54);  view_52 = view_54 = None
        t_35: "f32[8, 16][16, 1]cpu" = torch.ops.aten.t.default(t_33);  t_33 = None
        transpose_7: "f32[2, 6, 4, 4][96, 16, 4, 1]cpu" = torch.ops.aten.transpose.int(add_9, 1, 2);  add_9 = None
        view_55: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(transpose_7, [2, 6, 16]);  transpose_7 = None
        view_56: "f32[12, 16][16, 1]cpu" = torch.ops.aten.view.default(view_55, [12, 16]);  view_55 = None
        t_36: "f32[16, 12][1, 16]cpu" = torch.ops.aten.t.default(view_56)
        mm_22: "f32[16, 16][16, 1]cpu" = torch.ops.aten.mm.default(t_36, view_24);  t_36 = view_24 = None
        t_37: "f32[16, 16][1, 16]cpu" = torch.ops.aten.t.default(mm_22);  mm_22 = None
        t_38: "f32[16, 16][16, 1]cpu" = torch.ops.aten.t.default(t);  t = None
        mm_23: "f32[12, 16][16, 1]cpu" = torch.ops.aten.mm.default(view_56, t_38);  view_56 = t_38 = None
        view_57: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.view.default(mm_23, [2, 6, 16]);  mm_23 = None
        add_11: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_10, view_57);  add_10 = view_57 = None
        t_39: "f32[16, 16][16, 1]cpu" = torch.ops.aten.t.default(t_37);  t_37 = None
        mul_35: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_11, mul);  mul = None
        mul_36: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(add_11, view_3);  add_11 = view_3 = None
        sum_8: "f32[1, 1, 16][16, 16, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_35, [0, 1], True);  mul_35 = None
        view_58: "f32[16][1]cpu" = torch.ops.aten.view.default(sum_8, [16]);  sum_8 = None
        mul_37: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_36, embedding)
        mul_38: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(mul_36, rsqrt);  mul_36 = rsqrt = None
        sum_9: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_37, [2], True);  mul_37 = None
        add_12: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_7, mul_38);  add_7 = mul_38 = None
        alias_9: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.alias.default(alias);  alias = None
        pow_8: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(alias_9, 3);  alias_9 = None
        mul_39: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Scalar(sum_9, -0.5);  sum_9 = None
        mul_40: "f32[2, 6, 1][6, 1, 1]cpu" = torch.ops.aten.mul.Tensor(mul_39, pow_8);  mul_39 = pow_8 = None
        expand_6: "f32[2, 6, 16][6, 1, 0]cpu" = torch.ops.aten.expand.default(mul_40, [2, 6, 16]);  mul_40 = None
        div_3: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.div.Scalar(expand_6, 16);  expand_6 = None
        pow_9: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.pow.Tensor_Scalar(embedding, 1.0);  embedding = None
        mul_41: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Scalar(pow_9, 2.0);  pow_9 = None
        mul_42: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.mul.Tensor(div_3, mul_41);  div_3 = mul_41 = None
        add_13: "f32[2, 6, 16][96, 16, 1]cpu" = torch.ops.aten.add.Tensor(add_12, mul_42);  add_12 = mul_42 = None
        embedding_dense_backward: "f32[22, 16][16, 1]cpu" = torch.ops.aten.embedding_dense_backward.default(add_13, tokens_, 22, -1, False);  add_13 = tokens_ = None
        view_59: "f32[22, 16][16, 1]cpu" = torch.ops.aten.view.default(t_11, [22, 16]);  t_11 = None
        reduce_scatter_tensor: "f32[11, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_59, 'avg', 2, '0');  view_59 = None
        wait_tensor_12: "f32[11, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor);  reduce_scatter_tensor = None
        view_60: "f32[16][1]cpu" = torch.ops.aten.view.default(view_38, [16]);  view_38 = None
        reduce_scatter_tensor_1: "f32[8][1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_60, 'avg', 2, '0');  view_60 = None
        wait_tensor_13: "f32[8][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_1);  reduce_scatter_tensor_1 = None
        view_61: "f32[16, 48][48, 1]cpu" = torch.ops.aten.view.default(t_15, [16, 48]);  t_15 = None
        reduce_scatter_tensor_2: "f32[8, 48][48, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_61, 'avg', 2, '0');  view_61 = None
        wait_tensor_14: "f32[8, 48][48, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_2);  reduce_scatter_tensor_2 = None
        view_62: "f32[48, 16][16, 1]cpu" = torch.ops.aten.view.default(t_19, [48, 16]);  t_19 = None
        reduce_scatter_tensor_3: "f32[24, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_62, 'avg', 2, '0');  view_62 = None
        wait_tensor_15: "f32[24, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_3);  reduce_scatter_tensor_3 = None
        view_63: "f32[48, 16][16, 1]cpu" = torch.ops.aten.view.default(t_23, [48, 16]);  t_23 = None
        reduce_scatter_tensor_4: "f32[24, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_63, 'avg', 2, '0');  view_63 = None
        wait_tensor_16: "f32[24, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_4);  reduce_scatter_tensor_4 = None
        view_64: "f32[16][1]cpu" = torch.ops.aten.view.default(view_45, [16]);  view_45 = None
        reduce_scatter_tensor_5: "f32[8][1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_64, 'avg', 2, '0');  view_64 = None
        wait_tensor_17: "f32[8][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_5);  reduce_scatter_tensor_5 = None
        view_65: "f32[16, 16][16, 1]cpu" = torch.ops.aten.view.default(t_27, [16, 16]);  t_27 = None
        reduce_scatter_tensor_6: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_65, 'avg', 2, '0');  view_65 = None
        wait_tensor_18: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_6);  reduce_scatter_tensor_6 = None
        view_66: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(t_31, [8, 16]);  t_31 = None
        reduce_scatter_tensor_7: "f32[4, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_66, 'avg', 2, '0');  view_66 = None
        wait_tensor_19: "f32[4, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_7);  reduce_scatter_tensor_7 = None
        view_67: "f32[8, 16][16, 1]cpu" = torch.ops.aten.view.default(t_35, [8, 16]);  t_35 = None
        reduce_scatter_tensor_8: "f32[4, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_67, 'avg', 2, '0');  view_67 = None
        wait_tensor_20: "f32[4, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_8);  reduce_scatter_tensor_8 = None
        view_68: "f32[16, 16][16, 1]cpu" = torch.ops.aten.view.default(t_39, [16, 16]);  t_39 = None
        reduce_scatter_tensor_9: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_68, 'avg', 2, '0');  view_68 = None
        wait_tensor_21: "f32[8, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_9);  reduce_scatter_tensor_9 = None
        view_69: "f32[16][1]cpu" = torch.ops.aten.view.default(view_58, [16]);  view_58 = None
        reduce_scatter_tensor_10: "f32[8][1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_69, 'avg', 2, '0');  view_69 = None
        wait_tensor_22: "f32[8][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_10);  reduce_scatter_tensor_10 = None
        view_70: "f32[22, 16][16, 1]cpu" = torch.ops.aten.view.default(embedding_dense_backward, [22, 16]);  embedding_dense_backward = None
        reduce_scatter_tensor_11: "f32[11, 16][16, 1]cpu" = torch.ops._c10d_functional.reduce_scatter_tensor.default(view_70, 'avg', 2, '0');  view_70 = None
        wait_tensor_23: "f32[11, 16][16, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(reduce_scatter_tensor_11);  reduce_scatter_tensor_11 = None
        return [_unsafe_view_9, wait_tensor_23, wait_tensor_22, wait_tensor_21, wait_tensor_20, wait_tensor_19, wait_tensor_18, wait_tensor_17, wait_tensor_16, wait_tensor_15, wait_tensor_14, wait_tensor_13, wait_tensor_12]
