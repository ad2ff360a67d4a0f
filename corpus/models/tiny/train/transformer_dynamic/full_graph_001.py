class GraphModule(torch.nn.Module):
    def forward(self, primals_2: "Sym(s52)", primals_3: "Sym(s27)", mul_28: "Sym(s27*s52)", mul_55: "Sym(4*s52)", primals_4: "i64[s52, s27][s27, 1]cpu", primals_6: "f32[48][1]cpu", primals_8: "f32[144, 48][48, 1]cpu", primals_10: "f32[48, 48][48, 1]cpu", primals_12: "f32[48][1]cpu", primals_14: "f32[192, 48][48, 1]cpu", primals_16: "f32[48, 192][192, 1]cpu", primals_18: "f32[48][1]cpu", primals_20: "f32[200, 48][48, 1]cpu", embedding: "f32[s52, s27, 48][48*s27, 48, 1]cpu", iota: "i64[s27][1]cpu", embedding_1: "f32[s27, 48][48, 1]cpu", getitem_1: "f32[s52, s27, 1][s27, 1, 1]cpu", rsqrt: "f32[s52, s27, 1][s27, 1, 1]cpu", view: "f32[s27*s52, 48][48, 1]cpu", div_1: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu", gt_10: "b8[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu", view_10: "f32[s27*s52, 48][48, 1]cpu", mul_290: "f32[s52, s27, 48][48*s27, 48, 1]cpu", view_12: "f32[s27*s52, 48][48, 1]cpu", addmm_2: "f32[s27*s52, 192][192, 1]cpu", view_14: "f32[s27*s52, 192][192, 1]cpu", mul_340: "f32[s52, s27, 48][48*s27, 48, 1]cpu", view_16: "f32[s27*s52, 48][48, 1]cpu", div_2: "f32[s52, s27, 1][s27, 1, 1]cpu", div_3: "f32[s52, s27, 1][s27, 1, 1]cpu", permute_25: "f32[4*s52, s27, s27][s27**2, 1, s27]cpu", permute_26: "f32[4*s52, 12, s27][12*s27, 1, 12]cpu", permute_27: "f32[4*s52, 12, s27][12*s27, 1, 12]cpu", permute_28: "f32[4*s52, s27, 12][12*s27, 1, s27]cpu", tangents_1: "f32[s52, s27, 200][200*s27, 200, 1]cpu"):
        # Backward of forward node: File: tools/models.py:54 in forward, code: return self.head(self.norm(self.blocks(x)))
        view_18: "f32[s27*s52, 200][200, 1]cpu" = torch.ops.aten.reshape.default(tangents_1, [mul_28, 200]);  tangents_1 = None
        permute_8: "f32[200, s27*s52][1, 200]cpu" = torch.ops.aten.permute.default(view_18, [1, 0])
        mm_1: "f32[200, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_8, view_16);  permute_8 = view_16 = None
        permute_7: "f32[48, 200][1, 48]cpu" = torch.ops.aten.permute.default(primals_20, [1, 0]);  primals_20 = None
        permute_10: "f32[200, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_7, [1, 0]);  permute_7 = None
        mm_2: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_18, permute_10);  view_18 = permute_10 = None
        view_19: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_2, [primals_2, primals_3, 48]);  mm_2 = None
        mul_371: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_19, primals_18);  primals_18 = None
        mul_372: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_371, 48)
        sum_2: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_371, [2], True)
        mul_373: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_371, mul_340);  mul_371 = None
        sum_3: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_373, [2], True);  mul_373 = None
        mul_374: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_340, sum_3);  sum_3 = None
        sub_136: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_372, sum_2);  mul_372 = sum_2 = None
        sub_137: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_136, mul_374);  sub_136 = mul_374 = None
        mul_375: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_2, sub_137);  div_2 = sub_137 = None
        mul_376: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_19, mul_340);  mul_340 = None
        sum_4: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_376, [0, 1]);  mul_376 = None
        sum_5: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_19, [0, 1]);  view_19 = None

        # Backward of forward node: File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        view_20: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(mul_375, [mul_28, 48])
        permute_6: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(primals_16, [1, 0]);  primals_16 = None
        permute_12: "f32[48, 192][192, 1]cpu" = torch.ops.aten.permute.default(permute_6, [1, 0]);  permute_6 = None
        mm_3: "f32[s27*s52, 192][192, 1]cpu" = torch.ops.aten.mm.default(view_20, permute_12);  permute_12 = None
        permute_13: "f32[48, s27*s52][1, 48]cpu" = torch.ops.aten.permute.default(view_20, [1, 0])
        mm_4: "f32[48, 192][192, 1]cpu" = torch.ops.aten.mm.default(permute_13, view_14);  permute_13 = view_14 = None
        sum_6: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_20, [0], True);  view_20 = None
        view_21: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_6, [48]);  sum_6 = None
        view_22: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.reshape.default(mm_3, [primals_2, primals_3, 192]);  mm_3 = None
        view_13: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_2, [primals_2, primals_3, 192]);  addmm_2 = None
        mul_314: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.7071067811865476)
        erf: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.erf.default(mul_314);  mul_314 = None
        add_237: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf, 1);  erf = None
        mul_378: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(add_237, 0.5);  add_237 = None
        mul_379: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, view_13)
        mul_380: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_379, -0.5);  mul_379 = None
        exp_1: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.exp.default(mul_380);  mul_380 = None
        mul_381: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(exp_1, 0.3989422804014327);  exp_1 = None
        mul_382: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, mul_381);  view_13 = mul_381 = None
        add_282: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.add.Tensor(mul_378, mul_382);  mul_378 = mul_382 = None
        mul_383: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_22, add_282);  view_22 = add_282 = None
        view_23: "f32[s27*s52, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_383, [mul_28, 192]);  mul_383 = None
        permute_5: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(primals_14, [1, 0]);  primals_14 = None
        permute_16: "f32[192, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_5, [1, 0]);  permute_5 = None
        mm_5: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_23, permute_16);  permute_16 = None
        permute_17: "f32[192, s27*s52][1, 192]cpu" = torch.ops.aten.permute.default(view_23, [1, 0])
        mm_6: "f32[192, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_17, view_12);  permute_17 = view_12 = None
        sum_7: "f32[1, 192][192, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_23, [0], True);  view_23 = None
        view_24: "f32[192][1]cpu" = torch.ops.aten.reshape.default(sum_7, [192]);  sum_7 = None
        view_25: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_5, [primals_2, primals_3, 48]);  mm_5 = None
        mul_385: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_25, primals_12);  primals_12 = None
        mul_386: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_385, 48)
        sum_8: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_385, [2], True)
        mul_387: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_385, mul_290);  mul_385 = None
        sum_9: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_387, [2], True);  mul_387 = None
        mul_388: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_290, sum_9);  sum_9 = None
        sub_139: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_386, sum_8);  mul_386 = sum_8 = None
        sub_140: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_139, mul_388);  sub_139 = mul_388 = None
        mul_389: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_3, sub_140);  div_3 = sub_140 = None
        mul_390: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_25, mul_290);  mul_290 = None
        sum_10: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_390, [0, 1]);  mul_390 = None
        sum_11: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_25, [0, 1]);  view_25 = None
        add_283: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_375, mul_389);  mul_375 = mul_389 = None

        # Backward of forward node: File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_26: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_283, [mul_28, 48])
        permute_4: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(primals_10, [1, 0]);  primals_10 = None
        permute_20: "f32[48, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute_4, [1, 0]);  permute_4 = None
        mm_7: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_26, permute_20);  permute_20 = None
        permute_21: "f32[48, s27*s52][1, 48]cpu" = torch.ops.aten.permute.default(view_26, [1, 0])
        mm_8: "f32[48, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_21, view_10);  permute_21 = view_10 = None
        sum_12: "f32[1, 48][48, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_26, [0], True);  view_26 = None
        view_27: "f32[48][1]cpu" = torch.ops.aten.reshape.default(sum_12, [48]);  sum_12 = None
        view_28: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_7, [primals_2, primals_3, 48]);  mm_7 = None

        # Backward of forward node: File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        view_29: "f32[s52, s27, 4, 12][48*s27, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_28, [primals_2, primals_3, 4, 12]);  view_28 = None
        permute_24: "f32[s52, 4, s27, 12][48*s27, 12, 48, 1]cpu" = torch.ops.aten.permute.default(view_29, [0, 2, 1, 3]);  view_29 = None
        clone_4: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.clone.default(permute_24, memory_format = torch.contiguous_format);  permute_24 = None
        view_30: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_4, [mul_55, primals_3, 12]);  clone_4 = None
        bmm_2: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.bmm.default(permute_25, view_30);  permute_25 = None
        bmm_3: "f32[4*s52, s27, s27][s27**2, s27, 1]cpu" = torch.ops.aten.bmm.default(view_30, permute_26);  view_30 = permute_26 = None
        view_31: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_2, [primals_2, 4, primals_3, 12]);  bmm_2 = None
        view_32: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.reshape.default(bmm_3, [primals_2, 4, primals_3, primals_3]);  bmm_3 = None
        convert_element_type: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.prims.convert_element_type.default(gt_10, torch.float32);  gt_10 = None
        mul_391: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.mul.Tensor(convert_element_type, 1.1111111111111112);  convert_element_type = None
        mul_392: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.mul.Tensor(view_32, mul_391);  view_32 = mul_391 = None

        # Backward of forward node: File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        mul_393: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.mul.Tensor(mul_392, div_1);  mul_392 = None
        sum_13: "f32[s52, 4, s27, 1][4*s27, s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_393, [-1], True)
        neg: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.neg.default(div_1);  div_1 = None
        fma: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.prims.fma.default(neg, sum_13, mul_393);  neg = sum_13 = mul_393 = None
        full_default_1: "f32[][]cpu" = torch.ops.aten.full.default([], 0.0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        unsqueeze: "i64[1, s27][s27, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 0)
        unsqueeze_1: "i64[s27, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 1)
        gt_8: "b8[s27, s27][s27, 1]cpu" = torch.ops.aten.gt.Tensor(unsqueeze, unsqueeze_1);  unsqueeze = unsqueeze_1 = None
        where_1: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.where.self(gt_8, full_default_1, fma);  gt_8 = full_default_1 = fma = None

        # Backward of forward node: File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        div_4: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.div.Tensor(where_1, 3.4641016151377544);  where_1 = None
        view_33: "f32[4*s52, s27, s27][s27**2, s27, 1]cpu" = torch.ops.aten.reshape.default(div_4, [mul_55, primals_3, primals_3]);  div_4 = mul_55 = None
        bmm_4: "f32[4*s52, 12, s27][12*s27, s27, 1]cpu" = torch.ops.aten.bmm.default(permute_27, view_33);  permute_27 = None
        bmm_5: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.bmm.default(view_33, permute_28);  view_33 = permute_28 = None
        view_34: "f32[s52, 4, 12, s27][48*s27, 12*s27, s27, 1]cpu" = torch.ops.aten.reshape.default(bmm_4, [primals_2, 4, 12, primals_3]);  bmm_4 = None
        view_35: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_5, [primals_2, 4, primals_3, 12]);  bmm_5 = None
        permute_29: "f32[s52, 4, s27, 12][48*s27, 12*s27, 1, s27]cpu" = torch.ops.aten.permute.default(view_34, [0, 1, 3, 2]);  view_34 = None

        # Backward of forward node: File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        cat: "f32[3*s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.cat.default([view_35, permute_29, view_31]);  view_35 = permute_29 = view_31 = None
        view_36: "f32[3, s52, 4, s27, 12][48*s27*s52, 48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(cat, [3, primals_2, 4, primals_3, 12]);  cat = None
        permute_30: "f32[s52, s27, 3, 4, 12][48*s27, 12, 48*s27*s52, 12*s27, 1]cpu" = torch.ops.aten.permute.default(view_36, [1, 3, 0, 2, 4]);  view_36 = None
        clone_6: "f32[s52, s27, 3, 4, 12][144*s27, 144, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_30, memory_format = torch.contiguous_format);  permute_30 = None
        view_37: "f32[s52, s27, 144][144*s27, 144, 1]cpu" = torch.ops.aten.reshape.default(clone_6, [primals_2, primals_3, 144]);  clone_6 = None
        view_38: "f32[s27*s52, 144][144, 1]cpu" = torch.ops.aten.reshape.default(view_37, [mul_28, 144]);  view_37 = mul_28 = None
        permute: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(primals_8, [1, 0]);  primals_8 = None
        permute_31: "f32[144, 48][48, 1]cpu" = torch.ops.aten.permute.default(permute, [1, 0]);  permute = None
        mm_9: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.mm.default(view_38, permute_31);  permute_31 = None
        permute_32: "f32[144, s27*s52][1, 144]cpu" = torch.ops.aten.permute.default(view_38, [1, 0])
        mm_10: "f32[144, 48][48, 1]cpu" = torch.ops.aten.mm.default(permute_32, view);  permute_32 = view = None
        sum_14: "f32[1, 144][144, 1]cpu" = torch.ops.aten.sum.dim_IntList(view_38, [0], True);  view_38 = None
        view_39: "f32[144][1]cpu" = torch.ops.aten.reshape.default(sum_14, [144]);  sum_14 = None
        view_40: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(mm_9, [primals_2, primals_3, 48]);  mm_9 = primals_2 = None

        # Backward of forward node: File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        mul_395: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_40, primals_6);  primals_6 = None
        mul_396: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_395, 48)
        sum_15: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_395, [2], True)

        # Backward of forward node: File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        add_10: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(embedding, embedding_1);  embedding = embedding_1 = None

        # Backward of forward node: File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        sub_8: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_10, getitem_1);  add_10 = getitem_1 = None
        mul_13: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_8, rsqrt);  sub_8 = None
        mul_397: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_395, mul_13);  mul_395 = None
        sum_16: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(mul_397, [2], True);  mul_397 = None
        mul_398: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_13, sum_16);  sum_16 = None
        sub_142: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(mul_396, sum_15);  mul_396 = sum_15 = None
        sub_143: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(sub_142, mul_398);  sub_142 = mul_398 = None
        div_5: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.div.Tensor(rsqrt, 48);  rsqrt = None
        mul_399: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(div_5, sub_143);  div_5 = sub_143 = None
        mul_400: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(view_40, mul_13);  mul_13 = None
        sum_17: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_400, [0, 1]);  mul_400 = None
        sum_18: "f32[48][1]cpu" = torch.ops.aten.sum.dim_IntList(view_40, [0, 1]);  view_40 = None
        add_284: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_283, mul_399);  add_283 = mul_399 = None

        # Backward of forward node: File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        sum_19: "f32[1, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sum.dim_IntList(add_284, [0], True)
        view_41: "f32[s27, 48][48, 1]cpu" = torch.ops.aten.reshape.default(sum_19, [primals_3, 48]);  sum_19 = primals_3 = None
        ge_2: "b8[s27][1]cpu" = torch.ops.aten.ge.Scalar(iota, 0)
        lt_27: "b8[s27][1]cpu" = torch.ops.aten.lt.Scalar(iota, 64)
        bitwise_and: "b8[s27][1]cpu" = torch.ops.aten.bitwise_and.Tensor(ge_2, lt_27);  ge_2 = lt_27 = None
        ne_60: "b8[s27][1]cpu" = torch.ops.aten.ne.Scalar(iota, -1)
        bitwise_and_1: "b8[s27][1]cpu" = torch.ops.aten.bitwise_and.Tensor(bitwise_and, ne_60);  bitwise_and = ne_60 = None
        unsqueeze_2: "b8[s27, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(bitwise_and_1, -1);  bitwise_and_1 = None
        full_default_2: "f32[64, 48][48, 1]cpu" = torch.ops.aten.full.default([64, 48], 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        _unsafe_masked_index_put_accumulate: "f32[64, 48][48, 1]cpu" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full_default_2, unsqueeze_2, [iota], view_41);  full_default_2 = unsqueeze_2 = iota = view_41 = None
        ge_3: "b8[s52, s27][s27, 1]cpu" = torch.ops.aten.ge.Scalar(primals_4, 0)
        lt_28: "b8[s52, s27][s27, 1]cpu" = torch.ops.aten.lt.Scalar(primals_4, 200)
        bitwise_and_2: "b8[s52, s27][s27, 1]cpu" = torch.ops.aten.bitwise_and.Tensor(ge_3, lt_28);  ge_3 = lt_28 = None
        ne_61: "b8[s52, s27][s27, 1]cpu" = torch.ops.aten.ne.Scalar(primals_4, -1)
        bitwise_and_3: "b8[s52, s27][s27, 1]cpu" = torch.ops.aten.bitwise_and.Tensor(bitwise_and_2, ne_61);  bitwise_and_2 = ne_61 = None
        unsqueeze_3: "b8[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(bitwise_and_3, -1);  bitwise_and_3 = None
        full_default_3: "f32[200, 48][48, 1]cpu" = torch.ops.aten.full.default([200, 48], 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        _unsafe_masked_index_put_accumulate_1: "f32[200, 48][48, 1]cpu" = torch.ops.aten._unsafe_masked_index_put_accumulate.default(full_default_3, unsqueeze_3, [primals_4], add_284);  full_default_3 = unsqueeze_3 = primals_4 = add_284 = None
        return (_unsafe_masked_index_put_accumulate_1, None, None, None, _unsafe_masked_index_put_accumulate, sum_17, sum_18, mm_10, view_39, mm_8, view_27, sum_10, sum_11, mm_6, view_24, mm_4, view_21, sum_4, sum_5, mm_1)
