class GraphModule(torch.nn.Module):
    def forward(self, primals_2: "i64[3, 20][20, 1]cpu", primals_4: "f32[48][1]cpu", primals_6: "f32[144, 48][48, 1]cpu", primals_8: "f32[48, 48][48, 1]cpu", primals_10: "f32[48][1]cpu", primals_12: "f32[192, 48][48, 1]cpu", primals_14: "f32[48, 192][192, 1]cpu", primals_16: "f32[48][1]cpu", primals_18: "f32[144, 48][48, 1]cpu", primals_20: "f32[48, 48][48, 1]cpu", primals_22: "f32[48][1]cpu", primals_24: "f32[192, 48][48, 1]cpu", primals_26: "f32[48, 192][192, 1]cpu", primals_28: "f32[48][1]cpu", primals_30: "f32[200, 48][48, 1]cpu", embedding: "f32[3, 20, 48][960, 48, 1]cpu", iota: "i64[20][1]cpu", embedding_1: "f32[20, 48][48, 1]cpu", getitem_1: "f32[3, 20, 1][20, 1, 1]cpu", rsqrt: "f32[3, 20, 1][20, 1, 1]cpu", view: "f32[60, 48][48, 1]cpu", div_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu", gt_1: "b8[3, 4, 20, 20][1600, 400, 20, 1]cpu", view_10: "f32[60, 48][48, 1]cpu", mul_4: "f32[3, 20, 48][960, 48, 1]cpu", view_12: "f32[60, 48][48, 1]cpu", addmm_2: "f32[60, 192][192, 1]cpu", view_14: "f32[60, 192][192, 1]cpu", mul_9: "f32[3, 20, 48][960, 48, 1]cpu", view_16: "f32[60, 48][48, 1]cpu", div_3: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu", gt_3: "b8[3, 4, 20, 20][1600, 400, 20, 1]cpu", view_26: "f32[60, 48][48, 1]cpu", mul_13: "f32[3, 20, 48][960, 48, 1]cpu", view_28: "f32[60, 48][48, 1]cpu", addmm_6: "f32[60, 192][192, 1]cpu", view_30: "f32[60, 192][192, 1]cpu", mul_18: "f32[3, 20, 48][960, 48, 1]cpu", view_32: "f32[60, 48][48, 1]cpu", div_4: "f32[3, 20, 1][20, 1, 1]cpu", div_5: "f32[3, 20, 1][20, 1, 1]cpu", permute_32: "f32[12, 20, 20][400, 1, 20]cpu", permute_33: "f32[12, 12, 20][240, 1, 12]cpu", permute_34: "f32[12, 12, 20][240, 1, 12]cpu", permute_35: "f32[12, 20, 12][240, 1, 20]cpu", div_7: "f32[3, 20, 1][20, 1, 1]cpu", div_8: "f32[3, 20, 1][20, 1, 1]cpu", permute_55: "f32[12, 20, 20][400, 1, 20]cpu", permute_56: "f32[12, 12, 20][240, 1, 12]cpu", permute_57: "f32[12, 12, 20][240, 1, 12]cpu", permute_58: "f32[12, 20, 12][240, 1, 20]cpu", tangents_1: "f32[3, 20, 200][4000, 200, 1]cpu"):
        # Backward of forward node: File: tools/models.py:54 in forward, code: return self.head(self.norm(self.blocks(x)))
        view_34: "f32[60, 200][200, 1]cpu" = torch.ops.aten.reshape.default(tangents_1, [60, 200]);  tangents_1 = None
        permute_15: "f32[200, 60][1, 200]cpu" = torch.ops.aten.permute.default(view_34, [1, 0])
        mm_1: "f32[200, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_15, view_32);  permute_15 = view_32 = None
        permute_14: "f32[48, 200][1, 48]cpu" = torch.ops.aten.permute.default(primals_30, [1, 0]);  primals_30 = None
        permute_17: "f32[200, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_14, [1, 0]);  permute_14 = None
        mm_2: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_34, permute_17);  view_34 = permute_17 = None
        view_35: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_2, [3, 20, 48]);  mm_2 = None
        mul_21: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_35, primals_28);  primals_28 = None
        mul_22: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_21, 48)
        sum_3: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_21, [2], True)
        mul_23: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_21, mul_18);  mul_21 = None
        sum_4: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_23, [2], True);  mul_23 = None
        mul_24: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_18, sum_4);  sum_4 = None
        sub_8: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_22, sum_3);  mul_22 = sum_3 = None
        sub_9: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_8, mul_24);  sub_8 = mul_24 = None
        mul_25: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_4, sub_9);  div_4 = sub_9 = None
        mul_26: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_35, mul_18);  mul_18 = None
        sum_5: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_26, [0, 1]);  mul_26 = None
        sum_6: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_35, [0, 1]);  view_35 = None

        # Backward of forward node: File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        view_36: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(mul_25, [60, 48])
        permute_13: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(primals_26, [1, 0]);  primals_26 = None
        permute_19: "f32[48, 192][192, 1]cpu" = torch.ops.aten.permute.default(permute_13, [1, 0]);  permute_13 = None
        mm_3: "f32[60, 192][192, 1]cpu" = torch.ops.aten.mm.default(view_36, permute_19);  permute_19 = None
        permute_20: "f32[48, 60][1, 48]cpu" = torch.ops.aten.permute.default(view_36, [1, 0])
        mm_4: "f32[48, 192][192, 1]cpu" = torch.ops.aten.mm.default(permute_20, view_30);  permute_20 = view_30 = None
        sum_7: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_36, [0], True);  view_36 = None
        view_37: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_7, [48]);  sum_7 = None
        view_38: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(mm_3, [3, 20, 192]);  mm_3 = None
        view_29: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_6, [3, 20, 192]);  addmm_6 = None
        mul_16: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_29, 0.7071067811865476)
        erf_1: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.erf.default(mul_16);  mul_16 = None
        add_13: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf_1, 1);  erf_1 = None
        mul_28: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(add_13, 0.5);  add_13 = None
        mul_29: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_29, view_29)
        mul_30: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_29, -0.5);  mul_29 = None
        exp_2: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.exp.default(mul_30);  mul_30 = None
        mul_31: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(exp_2, 0.3989422804014327);  exp_2 = None
        mul_32: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_29, mul_31);  view_29 = mul_31 = None
        add_18: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(mul_28, mul_32);  mul_28 = mul_32 = None
        mul_33: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_38, add_18);  view_38 = add_18 = None
        view_39: "f32[60, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_33, [60, 192]);  mul_33 = None
        permute_12: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(primals_24, [1, 0]);  primals_24 = None
        permute_23: "f32[192, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_12, [1, 0]);  permute_12 = None
        mm_5: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_39, permute_23);  permute_23 = None
        permute_24: "f32[192, 60][1, 192]cpu" = torch.ops.aten.permute.default(view_39, [1, 0])
        mm_6: "f32[192, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_24, view_28);  permute_24 = view_28 = None
        sum_8: "f32[1, 192][192, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_39, [0], True);  view_39 = None
        view_40: "f32[192][1]cpu" = torch.ops.aten.reshape.default(sum_8, [192]);  sum_8 = None
        view_41: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_5, [3, 20, 48]);  mm_5 = None
        mul_35: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_41, primals_22);  primals_22 = None
        mul_36: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_35, 48)
        sum_9: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_35, [2], True)
        mul_37: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_35, mul_13);  mul_35 = None
        sum_10: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_37, [2], True);  mul_37 = None
        mul_38: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_13, sum_10);  sum_10 = None
        sub_11: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_36, sum_9);  mul_36 = sum_9 = None
        sub_12: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_11, mul_38);  sub_11 = mul_38 = None
        mul_39: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_5, sub_12);  div_5 = sub_12 = None
        mul_40: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_41, mul_13);  mul_13 = None
        sum_11: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_40, [0, 1]);  mul_40 = None
        sum_12: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_41, [0, 1]);  view_41 = None
        add_19: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_25, mul_39);  mul_25 = mul_39 = None

        # Backward of forward node: File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_42: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_19, [60, 48])
        permute_11: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(primals_20, [1, 0]);  primals_20 = None
        permute_27: "f32[48, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_11, [1, 0]);  permute_11 = None
        mm_7: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_42, permute_27);  permute_27 = None
        permute_28: "f32[48, 60][1, 48]cpu" = torch.ops.aten.permute.default(view_42, [1, 0])
        mm_8: "f32[48, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_28, view_26);  permute_28 = view_26 = None
        sum_13: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_42, [0], True);  view_42 = None
        view_43: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_13, [48]);  sum_13 = None
        view_44: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_7, [3, 20, 48]);  mm_7 = None

        # Backward of forward node: File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        view_45: "f32[3, 20, 4, 12][960, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_44, [3, 20, 4, 12]);  view_44 = None
        permute_31: "f32[3, 4, 20, 12][960, 12, 48, 1]cpu" = torch.ops.aten.permute.default(view_45, [0, 2, 1, 3]);  view_45 = None
        clone_8: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(permute_31, memory_format = torch.contiguous_format);  permute_31 = None
        view_46: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_8, [12, 20, 12]);  clone_8 = None
        bmm_4: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(permute_32, view_46);  permute_32 = None
        bmm_5: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.bmm.default(view_46, permute_33);  view_46 = permute_33 = None
        view_47: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_4, [3, 4, 20, 12]);  bmm_4 = None
        view_48: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm_5, [3, 4, 20, 20]);  bmm_5 = None
        convert_element_type: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.prims.convert_element_type.default(gt_3, torch.float32);  gt_3 = None
        mul_41: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(convert_element_type, 1.1111111111111112);  convert_element_type = None
        mul_42: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(view_48, mul_41);  view_48 = mul_41 = None

        # Backward of forward node: File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        mul_43: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(mul_42, div_3);  mul_42 = None
        sum_14: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_43, [-1], True)
        neg: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.neg.default(div_3);  div_3 = None
        fma: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.prims.fma.default(neg, sum_14, mul_43);  neg = sum_14 = mul_43 = None
        full_default_2: "f32[][]cpu" = torch.ops.aten.full.default([], 0.0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        unsqueeze: "i64[1, 20][20, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 0)
        unsqueeze_1: "i64[20, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 1)
        gt: "b8[20, 20][20, 1]cpu" = torch.ops.aten.gt.Tensor(unsqueeze, unsqueeze_1);  unsqueeze = unsqueeze_1 = None
        where_2: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.where.self(gt, full_default_2, fma);  fma = None

        # Backward of forward node: File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        div_6: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(where_2, 3.4641016151377544);  where_2 = None
        view_49: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.reshape.default(div_6, [12, 20, 20]);  div_6 = None
        bmm_6: "f32[12, 12, 20][240, 20, 1]cpu" = torch.ops.aten.bmm.default(permute_34, view_49);  permute_34 = None
        bmm_7: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(view_49, permute_35);  view_49 = permute_35 = None
        view_50: "f32[3, 4, 12, 20][960, 240, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm_6, [3, 4, 12, 20]);  bmm_6 = None
        view_51: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_7, [3, 4, 20, 12]);  bmm_7 = None
        permute_36: "f32[3, 4, 20, 12][960, 240, 1, 20]cpu" = torch.ops.aten.permute.default(view_50, [0, 1, 3, 2]);  view_50 = None

        # Backward of forward node: File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        cat: "f32[9, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.cat.default([view_51, permute_36, view_47]);  view_51 = permute_36 = view_47 = None
        view_52: "f32[3, 3, 4, 20, 12][2880, 960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(cat, [3, 3, 4, 20, 12]);  cat = None
        permute_37: "f32[3, 20, 3, 4, 12][960, 12, 2880, 240, 1]cpu" = torch.ops.aten.permute.default(view_52, [1, 3, 0, 2, 4]);  view_52 = None
        clone_10: "f32[3, 20, 3, 4, 12][2880, 144, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_37, memory_format = torch.contiguous_format);  permute_37 = None
        view_53: "f32[3, 20, 144][2880, 144, 1]cpu" = torch.ops.aten.reshape.default(clone_10, [3, 20, 144]);  clone_10 = None
        view_54: "f32[60, 144][144, 1]cpu" = torch.ops.aten.reshape.default(view_53, [60, 144]);  view_53 = None
        permute_7: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(primals_18, [1, 0]);  primals_18 = None
        permute_38: "f32[144, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_7, [1, 0]);  permute_7 = None
        mm_9: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_54, permute_38);  permute_38 = None
        permute_39: "f32[144, 60][1, 144]cpu" = torch.ops.aten.permute.default(view_54, [1, 0])
        mm_10: "f32[144, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_39, view_16);  permute_39 = view_16 = None
        sum_15: "f32[1, 144][144, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_54, [0], True);  view_54 = None
        view_55: "f32[144][1]cpu" = torch.ops.aten.reshape.default(sum_15, [144]);  sum_15 = None
        view_56: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_9, [3, 20, 48]);  mm_9 = None

        # Backward of forward node: File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        mul_45: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_56, primals_16);  primals_16 = None
        mul_46: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_45, 48)
        sum_16: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_45, [2], True)
        mul_47: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_45, mul_9);  mul_45 = None
        sum_17: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_47, [2], True);  mul_47 = None
        mul_48: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_9, sum_17);  sum_17 = None
        sub_14: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_46, sum_16);  mul_46 = sum_16 = None
        sub_15: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_14, mul_48);  sub_14 = mul_48 = None
        mul_49: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_7, sub_15);  div_7 = sub_15 = None
        mul_50: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_56, mul_9);  mul_9 = None
        sum_18: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_50, [0, 1]);  mul_50 = None
        sum_19: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_56, [0, 1]);  view_56 = None
        add_20: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_19, mul_49);  add_19 = mul_49 = None

        # Backward of forward node: File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        view_57: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_20, [60, 48])
        permute_6: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(primals_14, [1, 0]);  primals_14 = None
        permute_42: "f32[48, 192][192, 1]cpu" = torch.ops.aten.permute.default(permute_6, [1, 0]);  permute_6 = None
        mm_11: "f32[60, 192][192, 1]cpu" = torch.ops.aten.mm.default(view_57, permute_42);  permute_42 = None
        permute_43: "f32[48, 60][1, 48]cpu" = torch.ops.aten.permute.default(view_57, [1, 0])
        mm_12: "f32[48, 192][192, 1]cpu" = torch.ops.aten.mm.default(permute_43, view_14);  permute_43 = view_14 = None
        sum_20: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_57, [0], True);  view_57 = None
        view_58: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_20, [48]);  sum_20 = None
        view_59: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(mm_11, [3, 20, 192]);  mm_11 = None
        view_13: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_2, [3, 20, 192]);  addmm_2 = None
        mul_7: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.7071067811865476)
        erf: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.erf.default(mul_7);  mul_7 = None
        add_6: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf, 1);  erf = None
        mul_52: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(add_6, 0.5);  add_6 = None
        mul_53: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, view_13)
        mul_54: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_53, -0.5);  mul_53 = None
        exp_3: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.exp.default(mul_54);  mul_54 = None
        mul_55: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(exp_3, 0.3989422804014327);  exp_3 = None
        mul_56: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, mul_55);  view_13 = mul_55 = None
        add_22: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(mul_52, mul_56);  mul_52 = mul_56 = None
        mul_57: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_59, add_22);  view_59 = add_22 = None
        view_60: "f32[60, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_57, [60, 192]);  mul_57 = None
        permute_5: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(primals_12, [1, 0]);  primals_12 = None
        permute_46: "f32[192, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_5, [1, 0]);  permute_5 = None
        mm_13: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_60, permute_46);  permute_46 = None
        permute_47: "f32[192, 60][1, 192]cpu" = torch.ops.aten.permute.default(view_60, [1, 0])
        mm_14: "f32[192, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_47, view_12);  permute_47 = view_12 = None
        sum_21: "f32[1, 192][192, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_60, [0], True);  view_60 = None
        view_61: "f32[192][1]cpu" = torch.ops.aten.reshape.default(sum_21, [192]);  sum_21 = None
        view_62: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_13, [3, 20, 48]);  mm_13 = None
        mul_59: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_62, primals_10);  primals_10 = None
        mul_60: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_59, 48)
        sum_22: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_59, [2], True)
        mul_61: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_59, mul_4);  mul_59 = None
        sum_23: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_61, [2], True);  mul_61 = None
        mul_62: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_4, sum_23);  sum_23 = None
        sub_17: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_60, sum_22);  mul_60 = sum_22 = None
        sub_18: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_17, mul_62);  sub_17 = mul_62 = None
        mul_63: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_8, sub_18);  div_8 = sub_18 = None
        mul_64: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_62, mul_4);  mul_4 = None
        sum_24: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_64, [0, 1]);  mul_64 = None
        sum_25: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_62, [0, 1]);  view_62 = None
        add_23: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_20, mul_63);  add_20 = mul_63 = None

        # Backward of forward node: File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_63: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_23, [60, 48])
        permute_4: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(primals_8, [1, 0]);  primals_8 = None
        permute_50: "f32[48, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_4, [1, 0]);  permute_4 = None
        mm_15: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_63, permute_50);  permute_50 = None
        permute_51: "f32[48, 60][1, 48]cpu" = torch.ops.aten.permute.default(view_63, [1, 0])
        mm_16: "f32[48, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_51, view_10);  permute_51 = view_10 = None
        sum_26: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_63, [0], True);  view_63 = None
        view_64: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_26, [48]);  sum_26 = None
        view_65: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_15, [3, 20, 48]);  mm_15 = None

        # Backward of forward node: File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        view_66: "f32[3, 20, 4, 12][960, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_65, [3, 20, 4, 12]);  view_65 = None
        permute_54: "f32[3, 4, 20, 12][960, 12, 48, 1]cpu" = torch.ops.aten.permute.default(view_66, [0, 2, 1, 3]);  view_66 = None
        clone_11: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(permute_54, memory_format = torch.contiguous_format);  permute_54 = None
        view_67: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_11, [12, 20, 12]);  clone_11 = None
        bmm_8: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(permute_55, view_67);  permute_55 = None
        bmm_9: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.bmm.default(view_67, permute_56);  view_67 = permute_56 = None
        view_68: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_8, [3, 4, 20, 12]);  bmm_8 = None
        view_69: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm_9, [3, 4, 20, 20]);  bmm_9 = None
        convert_element_type_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.prims.convert_element_type.default(gt_1, torch.float32);  gt_1 = None
        mul_65: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(convert_element_type_1, 1.1111111111111112);  convert_element_type_1 = None
        mul_66: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(view_69, mul_65);  view_69 = mul_65 = None

        # Backward of forward node: File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        mul_67: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.mul.Tensor(mul_66, div_1);  mul_66 = None
        sum_27: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_67, [-1], True)
        neg_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.neg.default(div_1);  div_1 = None
        fma_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.prims.fma.default(neg_1, sum_27, mul_67);  neg_1 = sum_27 = mul_67 = None
        where_3: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.where.self(gt, full_default_2, fma_1);  gt = full_default_2 = fma_1 = None

        # Backward of forward node: File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        div_9: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(where_3, 3.4641016151377544);  where_3 = None
        view_70: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.reshape.default(div_9, [12, 20, 20]);  div_9 = None
        bmm_10: "f32[12, 12, 20][240, 20, 1]cpu" = torch.ops.aten.bmm.default(permute_57, view_70);  permute_57 = None
        bmm_11: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(view_70, permute_58);  view_70 = permute_58 = None
        view_71: "f32[3, 4, 12, 20][960, 240, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm_10, [3, 4, 12, 20]);  bmm_10 = None
        view_72: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_11, [3, 4, 20, 12]);  bmm_11 = None
        permute_59: "f32[3, 4, 20, 12][960, 240, 1, 20]cpu" = torch.ops.aten.permute.default(view_71, [0, 1, 3, 2]);  view_71 = None

        # Backward of forward node: File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        cat_1: "f32[9, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.cat.default([view_72, permute_59, view_68]);  view_72 = permute_59 = view_68 = None
        view_73: "f32[3, 3, 4, 20, 12][2880, 960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(cat_1, [3, 3, 4, 20, 12]);  cat_1 = None
        permute_60: "f32[3, 20, 3, 4, 12][960, 12, 2880, 240, 1]cpu" = torch.ops.aten.permute.default(view_73, [1, 3, 0, 2, 4]);  view_73 = None
        clone_13: "f32[3, 20, 3, 4, 12][2880, 144, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_60, memory_format = torch.contiguous_format);  permute_60 = None
        view_74: "f32[3, 20, 144][2880, 144, 1]cpu" = torch.ops.aten.reshape.default(clone_13, [3, 20, 144]);  clone_13 = None
        view_75: "f32[60, 144][144, 1]cpu" = torch.ops.aten.reshape.default(view_74, [60, 144]);  view_74 = None
        permute: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(primals_6, [1, 0]);  primals_6 = None
        permute_61: "f32[144, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute, [1, 0]);  permute = None
        mm_17: "f32[60, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_75, permute_61);  permute_61 = None
        permute_62: "f32[144, 60][1, 144]cpu" = torch.ops.aten.permute.default(view_75, [1, 0])
        mm_18: "f32[144, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_62, view);  permute_62 = view = None
        sum_28: "f32[1, 144][144, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_75, [0], True);  view_75 = None
        view_76: "f32[144][1]cpu" = torch.ops.aten.reshape.default(sum_28, [144]);  sum_28 = None
        view_77: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_17, [3, 20, 48]);  mm_17 = None

        # Backward of forward node: File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        mul_69: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_77, primals_4);  primals_4 = None
        mul_70: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_69, 48)
        sum_29: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_69, [2], True)

        # Backward of forward node: File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        add: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(embedding, embedding_1);  embedding = embedding_1 = None

        # Backward of forward node: File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        sub: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add, getitem_1);  add = getitem_1 = None
        mul: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub, rsqrt);  sub = None
        mul_71: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_69, mul);  mul_69 = None
        sum_30: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_71, [2], True);  mul_71 = None
        mul_72: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul, sum_30);  sum_30 = None
        sub_20: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_70, sum_29);  mul_70 = sum_29 = None
        sub_21: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_20, mul_72);  sub_20 = mul_72 = None
        div_10: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.div.Tensor(rsqrt, 48);  rsqrt = None
        mul_73: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_10, sub_21);  div_10 = sub_21 = None
        mul_74: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_77, mul);  mul = None
        sum_31: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_74, [0, 1]);  mul_74 = None
        sum_32: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_77, [0, 1]);  view_77 = None
        add_24: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_23, mul_73);  add_23 = mul_73 = None

        # Backward of forward node: File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        sum_33: "f32[1, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sum.dim_IntList(add_24, [0], True)
        view_78: "f32[20, 48][48, 1]cpu" = torch.ops.aten.reshape.default(sum_33, [20, 48]);  sum_33 = None
        ge: "b8[20][1]cpu" = torch.ops.aten.ge.Scalar(iota, 0)
        lt: "b8[20][1]cpu" = torch.ops.aten.lt.Scalar(iota, 64)
        bitwise_and: "b8[20][1]cpu" = torch.ops.aten.bitwise_and.Tensor(ge, lt);  ge = lt = None
        ne: "b8[20][1]cpu" = torch.ops.aten.ne.Scalar(iota, -1)
        bitwise_and_1: "b8[20][1]cpu" = torch.ops.aten.bitwise_and.Tensor(bitwise_and, ne);  bitwise_and = ne = None
        unsqueeze_4: "b8[20, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(bitwise_and_1, -1);  bitwise_and_1 = None
        full_default_4: "f32[64, 48][48, 1]cpu" = torch.ops.aten.full.default([64, 48], 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        _unsafe_masked_index_put_accumulate: "f32[64, 48][48, 1]cpu" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full_default_4, unsqueeze_4, [iota], view_78);  full_default_4 = unsqueeze_4 = iota = view_78 = None
        ge_1: "b8[3, 20][20, 1]cpu" = torch.ops.aten.ge.Scalar(primals_2, 0)
        lt_1: "b8[3, 20][20, 1]cpu" = torch.ops.aten.lt.Scalar(primals_2, 200)
        bitwise_and_2: "b8[3, 20][20, 1]cpu" = torch.ops.aten.bitwise_and.Tensor(ge_1, lt_1);  ge_1 = lt_1 = None
        ne_1: "b8[3, 20][20, 1]cpu" = torch.ops.aten.ne.Scalar(primals_2, -1)
        bitwise_and_3: "b8[3, 20][20, 1]cpu" = torch.ops.aten.bitwise_and.Tensor(bitwise_and_2, ne_1);  bitwise_and_2 = ne_1 = None
        unsqueeze_5: "b8[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(bitwise_and_3, -1);  bitwise_and_3 = None
        full_default_5: "f32[200, 48][48, 1]cpu" = torch.ops.aten.full.default([200, 48], 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        _unsafe_masked_index_put_accumulate_1: "f32[200, 48][48, 1]cpu" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full_default_5, unsqueeze_5, [primals_2], add_24);  full_default_5 = unsqueeze_5 = primals_2 = add_24 = None
        return (_unsafe_masked_index_put_accumulate_1, None, _unsafe_masked_index_put_accumulate, sum_31, sum_32, mm_18, view_76, mm_16, view_64, sum_24, sum_25, mm_14, view_61, mm_12, view_58, sum_18, sum_19, mm_10, view_55, mm_8, view_43, sum_11, sum_12, mm_6, view_40, mm_4, view_37, sum_5, sum_6, mm_1)
