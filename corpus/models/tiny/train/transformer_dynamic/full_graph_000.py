class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "f32[200, 48][48, 1]cpu", primals_2: "Sym(s52)", primals_3: "Sym(s27)", primals_4: "i64[s52, s27][s27, 1]cpu", primals_5: "f32[64, 48][48, 1]cpu", primals_6: "f32[48][1]cpu", primals_7: "f32[48][1]cpu", primals_8: "f32[144, 48][48, 1]cpu", primals_9: "f32[144][1]cpu", primals_10: "f32[48, 48][48, 1]cpu", primals_11: "f32[48][1]cpu", primals_12: "f32[48][1]cpu", primals_13: "f32[48][1]cpu", primals_14: "f32[192, 48][48, 1]cpu", primals_15: "f32[192][1]cpu", primals_16: "f32[48, 192][192, 1]cpu", primals_17: "f32[48][1]cpu", primals_18: "f32[48][1]cpu", primals_19: "f32[48][1]cpu", primals_20: "f32[200, 48][48, 1]cpu"):
        # File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        embedding: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.embedding.default(primals_1, primals_4);  primals_1 = None
        iota: "i64[s27][1]cpu" = torch.ops.prims.iota.default(primals_3, start = 0, step = 1, dtype = torch.int64, device = device(type='cpu'), requires_grad = False)
        embedding_1: "f32[s27, 48][48, 1]cpu" = torch.ops.aten.embedding.default(primals_5, iota);  primals_5 = None
        add_10: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(embedding, embedding_1)

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        var_mean = torch.ops.aten.var_mean.correction(add_10, [2], correction = 0, keepdim = True)
        getitem: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean[0]
        getitem_1: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean[1];  var_mean = None
        add_15: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem, 1e-05);  getitem = None
        rsqrt: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_15);  add_15 = None
        sub_8: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_10, getitem_1)
        mul_13: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_8, rsqrt);  sub_8 = None
        mul_14: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_13, primals_6);  mul_13 = None
        add_16: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_14, primals_7);  mul_14 = primals_7 = None

        # File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        mul_28: "Sym(s27*s52)" = primals_2 * primals_3
        view: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_16, [mul_28, 48]);  add_16 = None
        permute: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(primals_8, [1, 0])
        addmm: "f32[s27*s52, 144][144, 1]cpu" = torch.ops.aten.addmm.default(primals_9, view, permute);  primals_9 = permute = None
        view_1: "f32[s52, s27, 144][144*s27, 144, 1]cpu" = torch.ops.aten.reshape.default(addmm, [primals_2, primals_3, 144]);  addmm = None
        view_2: "f32[s52, s27, 3, 4, 12][144*s27, 144, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_1, [primals_2, primals_3, 3, 4, -1]);  view_1 = None
        permute_1: "f32[3, s52, 4, s27, 12][48, 144*s27, 12, 144, 1]cpu" = torch.ops.aten.permute.default(view_2, [2, 0, 3, 1, 4]);  view_2 = None
        unbind = torch.ops.aten.unbind.int(permute_1);  permute_1 = None
        getitem_2: "f32[s52, 4, s27, 12][144*s27, 12, 144, 1]cpu" = unbind[0]
        getitem_3: "f32[s52, 4, s27, 12][144*s27, 12, 144, 1]cpu" = unbind[1]
        getitem_4: "f32[s52, 4, s27, 12][144*s27, 12, 144, 1]cpu" = unbind[2];  unbind = None

        # File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        permute_2: "f32[s52, 4, 12, s27][144*s27, 12, 1, 144]cpu" = torch.ops.aten.permute.default(getitem_3, [0, 1, 3, 2]);  getitem_3 = None
        mul_55: "Sym(4*s52)" = primals_2 * 4
        expand: "f32[s52, 4, s27, 12][144*s27, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_2, [primals_2, 4, primals_3, 12]);  getitem_2 = None
        clone: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.clone.default(expand, memory_format = torch.contiguous_format);  expand = None
        view_3: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(clone, [mul_55, primals_3, 12]);  clone = None
        expand_1: "f32[s52, 4, 12, s27][144*s27, 12, 1, 144]cpu" = torch.ops.aten.expand.default(permute_2, [primals_2, 4, 12, primals_3]);  permute_2 = None
        clone_1: "f32[s52, 4, 12, s27][48*s27, 12*s27, s27, 1]cpu" = torch.ops.aten.clone.default(expand_1, memory_format = torch.contiguous_format);  expand_1 = None
        view_4: "f32[4*s52, 12, s27][12*s27, s27, 1]cpu" = torch.ops.aten.reshape.default(clone_1, [mul_55, 12, primals_3]);  clone_1 = None
        bmm: "f32[4*s52, s27, s27][s27**2, s27, 1]cpu" = torch.ops.aten.bmm.default(view_3, view_4)
        view_5: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.reshape.default(bmm, [primals_2, 4, primals_3, primals_3]);  bmm = None
        div: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.div.Tensor(view_5, 3.4641016151377544);  view_5 = None

        # File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        unsqueeze: "i64[1, s27][s27, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 0)
        unsqueeze_1: "i64[s27, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(iota, 1)
        gt_8: "b8[s27, s27][s27, 1]cpu" = torch.ops.aten.gt.Tensor(unsqueeze, unsqueeze_1);  unsqueeze = unsqueeze_1 = None
        full_default: "f32[][]cpu" = torch.ops.aten.full.default([], -inf, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        where: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.where.self(gt_8, full_default, div);  gt_8 = full_default = div = None
        amax: "f32[s52, 4, s27, 1][4*s27, s27, 1, 1]cpu" = torch.ops.aten.amax.default(where, [-1], True)
        sub_64: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.sub.Tensor(where, amax);  where = amax = None
        exp: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.exp.default(sub_64);  sub_64 = None
        sum_1: "f32[s52, 4, s27, 1][4*s27, s27, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(exp, [-1], True)
        div_1: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.div.Tensor(exp, sum_1);  exp = sum_1 = None

        # File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        inductor_seeds_default: "i64[1][1]cpu" = torch.ops.prims.inductor_seeds.default(1, device(type='cpu'))
        inductor_lookup_seed_default: "i64[][]cpu" = torch.ops.prims.inductor_lookup_seed.default(inductor_seeds_default, 0);  inductor_seeds_default = None
        inductor_random_default: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.prims.inductor_random.default([primals_2, 4, primals_3, primals_3], inductor_lookup_seed_default, 'rand');  inductor_lookup_seed_default = None
        gt_10: "b8[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.gt.Scalar(inductor_random_default, 0.1);  inductor_random_default = None
        mul_169: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.mul.Tensor(gt_10, div_1)
        mul_170: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.mul.Tensor(mul_169, 1.1111111111111112);  mul_169 = None
        expand_2: "f32[s52, 4, s27, s27][4*s27**2, s27**2, s27, 1]cpu" = torch.ops.aten.expand.default(mul_170, [primals_2, 4, primals_3, primals_3]);  mul_170 = None
        view_6: "f32[4*s52, s27, s27][s27**2, s27, 1]cpu" = torch.ops.aten.reshape.default(expand_2, [mul_55, primals_3, primals_3]);  expand_2 = None
        expand_3: "f32[s52, 4, s27, 12][144*s27, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_4, [primals_2, 4, primals_3, 12]);  getitem_4 = None
        clone_2: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.clone.default(expand_3, memory_format = torch.contiguous_format);  expand_3 = None
        view_7: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_2, [mul_55, primals_3, 12]);  clone_2 = None
        bmm_1: "f32[4*s52, s27, 12][12*s27, 12, 1]cpu" = torch.ops.aten.bmm.default(view_6, view_7)
        view_8: "f32[s52, 4, s27, 12][48*s27, 12*s27, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_1, [primals_2, 4, primals_3, 12]);  bmm_1 = None
        permute_3: "f32[s52, s27, 4, 12][48*s27, 12, 12*s27, 1]cpu" = torch.ops.aten.permute.default(view_8, [0, 2, 1, 3]);  view_8 = None
        clone_3: "f32[s52, s27, 4, 12][48*s27, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_3, memory_format = torch.contiguous_format);  permute_3 = None
        view_9: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(clone_3, [primals_2, primals_3, 48]);  clone_3 = None

        # File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_10: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(view_9, [mul_28, 48]);  view_9 = None
        permute_4: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(primals_10, [1, 0])
        addmm_1: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.addmm.default(primals_11, view_10, permute_4);  primals_11 = permute_4 = None
        view_11: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_1, [primals_2, primals_3, 48]);  addmm_1 = None

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        add_208: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_10, view_11);  add_10 = view_11 = None

        # File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        var_mean_1 = torch.ops.aten.var_mean.correction(add_208, [2], correction = 0, keepdim = True)
        getitem_5: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean_1[0]
        getitem_6: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean_1[1];  var_mean_1 = None
        add_213: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_5, 1e-05);  getitem_5 = None
        rsqrt_1: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_213);  add_213 = None
        sub_105: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_208, getitem_6);  getitem_6 = None
        mul_290: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_105, rsqrt_1);  sub_105 = None
        mul_291: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_290, primals_12)
        add_214: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_291, primals_13);  mul_291 = primals_13 = None
        view_12: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_214, [mul_28, 48]);  add_214 = None
        permute_5: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(primals_14, [1, 0])
        addmm_2: "f32[s27*s52, 192][192, 1]cpu" = torch.ops.aten.addmm.default(primals_15, view_12, permute_5);  primals_15 = permute_5 = None
        view_13: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_2, [primals_2, primals_3, 192])
        mul_313: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.5)
        mul_314: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.7071067811865476);  view_13 = None
        erf: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.erf.default(mul_314);  mul_314 = None
        add_237: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf, 1);  erf = None
        mul_315: "f32[s52, s27, 192][192*s27, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_313, add_237);  mul_313 = add_237 = None
        view_14: "f32[s27*s52, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_315, [mul_28, 192]);  mul_315 = None
        permute_6: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(primals_16, [1, 0])
        addmm_3: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.addmm.default(primals_17, view_14, permute_6);  primals_17 = permute_6 = None
        view_15: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_3, [primals_2, primals_3, 48]);  addmm_3 = None
        add_252: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_208, view_15);  add_208 = view_15 = None

        # File: tools/models.py:54 in forward, code: return self.head(self.norm(self.blocks(x)))
        var_mean_2 = torch.ops.aten.var_mean.correction(add_252, [2], correction = 0, keepdim = True)
        getitem_7: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean_2[0]
        getitem_8: "f32[s52, s27, 1][s27, 1, 1]cpu" = var_mean_2[1];  var_mean_2 = None
        add_257: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_7, 1e-05);  getitem_7 = None
        rsqrt_2: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_257);  add_257 = None
        sub_124: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_252, getitem_8);  add_252 = getitem_8 = None
        mul_340: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_124, rsqrt_2);  sub_124 = None
        mul_341: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_340, primals_18)
        add_258: "f32[s52, s27, 48][48*s27, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_341, primals_19);  mul_341 = primals_19 = None
        permute_7: "f32[48, 200][1, 48]cpu" = torch.ops.aten.permute.default(primals_20, [1, 0])
        view_16: "f32[s27*s52, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_258, [mul_28, 48]);  add_258 = None
        mm: "f32[s27*s52, 200][200, 1]cpu" = torch.ops.aten.mm.default(view_16, permute_7);  permute_7 = None
        view_17: "f32[s52, s27, 200][200*s27, 200, 1]cpu" = torch.ops.aten.reshape.default(mm, [primals_2, primals_3, 200]);  mm = None

        # Backward of forward node: File: tools/models.py:54 in forward, code: return self.head(self.norm(self.blocks(x)))
        div_2: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.div.Tensor(rsqrt_2, 48);  rsqrt_2 = None

        # Backward of forward node: File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        div_3: "f32[s52, s27, 1][s27, 1, 1]cpu" = torch.ops.aten.div.Tensor(rsqrt_1, 48);  rsqrt_1 = None

        # Backward of forward node: File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        permute_25: "f32[4*s52, s27, s27][s27**2, 1, s27]cpu" = torch.ops.aten.permute.default(view_6, [0, 2, 1]);  view_6 = None
        permute_26: "f32[4*s52, 12, s27][12*s27, 1, 12]cpu" = torch.ops.aten.permute.default(view_7, [0, 2, 1]);  view_7 = None

        # Backward of forward node: File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        permute_27: "f32[4*s52, 12, s27][12*s27, 1, 12]cpu" = torch.ops.aten.permute.default(view_3, [0, 2, 1]);  view_3 = None
        permute_28: "f32[4*s52, s27, 12][12*s27, 1, s27]cpu" = torch.ops.aten.permute.default(view_4, [0, 2, 1]);  view_4 = None
        return (view_17, primals_4, primals_6, primals_8, primals_10, primals_12, primals_14, primals_16, primals_18, primals_20, embedding, iota, embedding_1, getitem_1, rsqrt, view, div_1, gt_10, view_10, mul_290, view_12, addmm_2, view_14, mul_340, view_16, div_2, div_3, permute_25, permute_26, permute_27, permute_28, primals_2, primals_3, mul_28, mul_55)
