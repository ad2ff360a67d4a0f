class GraphModule(torch.nn.Module):
    def forward(self, arg0_1: "f32[200, 48][48, 1]cpu", arg1_1: "i64[3, 20][20, 1]cpu", arg2_1: "f32[64, 48][48, 1]cpu", arg3_1: "f32[48][1]cpu", arg4_1: "f32[48][1]cpu", arg5_1: "f32[144, 48][48, 1]cpu", arg6_1: "f32[144][1]cpu", arg7_1: "f32[48, 48][48, 1]cpu", arg8_1: "f32[48][1]cpu", arg9_1: "f32[48][1]cpu", arg10_1: "f32[48][1]cpu", arg11_1: "f32[192, 48][48, 1]cpu", arg12_1: "f32[192][1]cpu", arg13_1: "f32[48, 192][192, 1]cpu", arg14_1: "f32[48][1]cpu", arg15_1: "f32[48][1]cpu", arg16_1: "f32[48][1]cpu", arg17_1: "f32[144, 48][48, 1]cpu", arg18_1: "f32[144][1]cpu", arg19_1: "f32[48, 48][48, 1]cpu", arg20_1: "f32[48][1]cpu", arg21_1: "f32[48][1]cpu", arg22_1: "f32[48][1]cpu", arg23_1: "f32[192, 48][48, 1]cpu", arg24_1: "f32[192][1]cpu", arg25_1: "f32[48, 192][192, 1]cpu", arg26_1: "f32[48][1]cpu", arg27_1: "f32[48][1]cpu", arg28_1: "f32[48][1]cpu", arg29_1: "f32[200, 48][48, 1]cpu"):
        # File: tools/models.py:53 in forward, code: x = self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1], device=tokens.device))
        embedding: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.embedding.default(arg0_1, arg1_1);  arg0_1 = arg1_1 = None
        iota: "i64[20][1]cpu" = torch.ops.prims.iota.default(20, start = 0, step = 1, dtype = torch.int64, device = device(type='cpu'), requires_grad = False)
        embedding_1: "f32[20, 48][48, 1]cpu" = torch.ops.aten.embedding.default(arg2_1, iota);  arg2_1 = iota = None
        add: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(embedding, embedding_1);  embedding = embedding_1 = None

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        var_mean = torch.ops.aten.var_mean.correction(add, [2], correction = 0, keepdim = True)
        getitem: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean[0]
        getitem_1: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean[1];  var_mean = None
        add_1: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem, 1e-05);  getitem = None
        rsqrt: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_1);  add_1 = None
        sub: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add, getitem_1);  getitem_1 = None
        mul: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub, rsqrt);  sub = rsqrt = None
        mul_1: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul, arg3_1);  mul = arg3_1 = None
        add_2: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_1, arg4_1);  mul_1 = arg4_1 = None

        # File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        view: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_2, [60, 48]);  add_2 = None
        permute: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(arg5_1, [1, 0]);  arg5_1 = None
        addmm: "f32[60, 144][144, 1]cpu" = torch.ops.aten.addmm.default(arg6_1, view, permute);  arg6_1 = view = permute = None
        view_1: "f32[3, 20, 144][2880, 144, 1]cpu" = torch.ops.aten.reshape.default(addmm, [3, 20, 144]);  addmm = None
        view_2: "f32[3, 20, 3, 4, 12][2880, 144, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_1, [3, 20, 3, 4, -1]);  view_1 = None
        permute_1: "f32[3, 3, 4, 20, 12][48, 2880, 12, 144, 1]cpu" = torch.ops.aten.permute.default(view_2, [2, 0, 3, 1, 4]);  view_2 = None
        unbind = torch.ops.aten.unbind.int(permute_1);  permute_1 = None
        getitem_2: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind[0]
        getitem_3: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind[1]
        getitem_4: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind[2];  unbind = None

        # File: tools/models.py:21 in forward, code: positions = torch.arange(length, device=x.device)
        iota_1: "i64[20][1]cpu" = torch.ops.prims.iota.default(20, start = 0, step = 1, dtype = torch.int64, device = device(type='cpu'), requires_grad = False)

        # File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        permute_2: "f32[3, 4, 12, 20][2880, 12, 1, 144]cpu" = torch.ops.aten.permute.default(getitem_3, [0, 1, 3, 2]);  getitem_3 = None
        expand: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_2, [3, 4, 20, 12]);  getitem_2 = None
        clone: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(expand, memory_format = torch.contiguous_format);  expand = None
        view_3: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone, [12, 20, 12]);  clone = None
        expand_1: "f32[3, 4, 12, 20][2880, 12, 1, 144]cpu" = torch.ops.aten.expand.default(permute_2, [3, 4, 12, 20]);  permute_2 = None
        clone_1: "f32[3, 4, 12, 20][960, 240, 20, 1]cpu" = torch.ops.aten.clone.default(expand_1, memory_format = torch.contiguous_format);  expand_1 = None
        view_4: "f32[12, 12, 20][240, 20, 1]cpu" = torch.ops.aten.reshape.default(clone_1, [12, 12, 20]);  clone_1 = None
        bmm: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.bmm.default(view_3, view_4);  view_3 = view_4 = None
        view_5: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm, [3, 4, 20, 20]);  bmm = None
        div: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(view_5, 3.4641016151377544);  view_5 = None

        # File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        unsqueeze: "i64[1, 20][20, 1]cpu" = torch.ops.aten.unsqueeze.default(iota_1, 0)
        unsqueeze_1: "i64[20, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(iota_1, 1);  iota_1 = None
        gt: "b8[20, 20][20, 1]cpu" = torch.ops.aten.gt.Tensor(unsqueeze, unsqueeze_1);  unsqueeze = unsqueeze_1 = None
        full_default: "f32[][]cpu" = torch.ops.aten.full.default([], -inf, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        where: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.where.self(gt, full_default, div);  gt = full_default = div = None
        amax: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.amax.default(where, [-1], True)
        sub_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.sub.Tensor(where, amax);  where = amax = None
        exp: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.exp.default(sub_1);  sub_1 = None
        sum_1: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(exp, [-1], True)
        div_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(exp, sum_1);  exp = sum_1 = None

        # File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        expand_2: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.expand.default(div_1, [3, 4, 20, 20]);  div_1 = None
        view_6: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.reshape.default(expand_2, [12, 20, 20]);  expand_2 = None
        expand_3: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_4, [3, 4, 20, 12]);  getitem_4 = None
        clone_2: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(expand_3, memory_format = torch.contiguous_format);  expand_3 = None
        view_7: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_2, [12, 20, 12]);  clone_2 = None
        bmm_1: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(view_6, view_7);  view_6 = view_7 = None
        view_8: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_1, [3, 4, 20, 12]);  bmm_1 = None
        permute_3: "f32[3, 20, 4, 12][960, 12, 240, 1]cpu" = torch.ops.aten.permute.default(view_8, [0, 2, 1, 3]);  view_8 = None
        clone_3: "f32[3, 20, 4, 12][960, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_3, memory_format = torch.contiguous_format);  permute_3 = None
        view_9: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(clone_3, [3, 20, 48]);  clone_3 = None

        # File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_10: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(view_9, [60, 48]);  view_9 = None
        permute_4: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(arg7_1, [1, 0]);  arg7_1 = None
        addmm_1: "f32[60, 48][48, 1]cpu" = torch.ops.aten.addmm.default(arg8_1, view_10, permute_4);  arg8_1 = view_10 = permute_4 = None
        view_11: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_1, [3, 20, 48]);  addmm_1 = None

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        add_3: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add, view_11);  add = view_11 = None

        # File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        var_mean_1 = torch.ops.aten.var_mean.correction(add_3, [2], correction = 0, keepdim = True)
        getitem_5: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_1[0]
        getitem_6: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_1[1];  var_mean_1 = None
        add_4: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_5, 1e-05);  getitem_5 = None
        rsqrt_1: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_4);  add_4 = None
        sub_2: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_3, getitem_6);  getitem_6 = None
        mul_2: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_2, rsqrt_1);  sub_2 = rsqrt_1 = None
        mul_3: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_2, arg9_1);  mul_2 = arg9_1 = None
        add_5: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_3, arg10_1);  mul_3 = arg10_1 = None
        view_12: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_5, [60, 48]);  add_5 = None
        permute_5: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(arg11_1, [1, 0]);  arg11_1 = None
        addmm_2: "f32[60, 192][192, 1]cpu" = torch.ops.aten.addmm.default(arg12_1, view_12, permute_5);  arg12_1 = view_12 = permute_5 = None
        view_13: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_2, [3, 20, 192]);  addmm_2 = None
        mul_4: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.5)
        mul_5: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_13, 0.7071067811865476);  view_13 = None
        erf: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.erf.default(mul_5);  mul_5 = None
        add_6: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf, 1);  erf = None
        mul_6: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_4, add_6);  mul_4 = add_6 = None
        view_14: "f32[60, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_6, [60, 192]);  mul_6 = None
        permute_6: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(arg13_1, [1, 0]);  arg13_1 = None
        addmm_3: "f32[60, 48][48, 1]cpu" = torch.ops.aten.addmm.default(arg14_1, view_14, permute_6);  arg14_1 = view_14 = permute_6 = None
        view_15: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_3, [3, 20, 48]);  addmm_3 = None
        add_7: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_3, view_15);  add_3 = view_15 = None

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        var_mean_2 = torch.ops.aten.var_mean.correction(add_7, [2], correction = 0, keepdim = True)
        getitem_7: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_2[0]
        getitem_8: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_2[1];  var_mean_2 = None
        add_8: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_7, 1e-05);  getitem_7 = None
        rsqrt_2: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_8);  add_8 = None
        sub_3: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_7, getitem_8);  getitem_8 = None
        mul_7: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_3, rsqrt_2);  sub_3 = rsqrt_2 = None
        mul_8: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_7, arg15_1);  mul_7 = arg15_1 = None
        add_9: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_8, arg16_1);  mul_8 = arg16_1 = None

        # File: tools/models.py:20 in forward, code: query, key, value = self.project(x).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
        view_16: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_9, [60, 48]);  add_9 = None
        permute_7: "f32[48, 144][1, 48]cpu" = torch.ops.aten.permute.default(arg17_1, [1, 0]);  arg17_1 = None
        addmm_4: "f32[60, 144][144, 1]cpu" = torch.ops.aten.addmm.default(arg18_1, view_16, permute_7);  arg18_1 = view_16 = permute_7 = None
        view_17: "f32[3, 20, 144][2880, 144, 1]cpu" = torch.ops.aten.reshape.default(addmm_4, [3, 20, 144]);  addmm_4 = None
        view_18: "f32[3, 20, 3, 4, 12][2880, 144, 48, 12, 1]cpu" = torch.ops.aten.reshape.default(view_17, [3, 20, 3, 4, -1]);  view_17 = None
        permute_8: "f32[3, 3, 4, 20, 12][48, 2880, 12, 144, 1]cpu" = torch.ops.aten.permute.default(view_18, [2, 0, 3, 1, 4]);  view_18 = None
        unbind_1 = torch.ops.aten.unbind.int(permute_8);  permute_8 = None
        getitem_9: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind_1[0]
        getitem_10: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind_1[1]
        getitem_11: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = unbind_1[2];  unbind_1 = None

        # File: tools/models.py:21 in forward, code: positions = torch.arange(length, device=x.device)
        iota_2: "i64[20][1]cpu" = torch.ops.prims.iota.default(20, start = 0, step = 1, dtype = torch.int64, device = device(type='cpu'), requires_grad = False)

        # File: tools/models.py:22 in forward, code: scores = query @ key.transpose(-1, -2) / math.sqrt(width // self.heads)
        permute_9: "f32[3, 4, 12, 20][2880, 12, 1, 144]cpu" = torch.ops.aten.permute.default(getitem_10, [0, 1, 3, 2]);  getitem_10 = None
        expand_4: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_9, [3, 4, 20, 12]);  getitem_9 = None
        clone_4: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(expand_4, memory_format = torch.contiguous_format);  expand_4 = None
        view_19: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_4, [12, 20, 12]);  clone_4 = None
        expand_5: "f32[3, 4, 12, 20][2880, 12, 1, 144]cpu" = torch.ops.aten.expand.default(permute_9, [3, 4, 12, 20]);  permute_9 = None
        clone_5: "f32[3, 4, 12, 20][960, 240, 20, 1]cpu" = torch.ops.aten.clone.default(expand_5, memory_format = torch.contiguous_format);  expand_5 = None
        view_20: "f32[12, 12, 20][240, 20, 1]cpu" = torch.ops.aten.reshape.default(clone_5, [12, 12, 20]);  clone_5 = None
        bmm_2: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.bmm.default(view_19, view_20);  view_19 = view_20 = None
        view_21: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.reshape.default(bmm_2, [3, 4, 20, 20]);  bmm_2 = None
        div_2: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(view_21, 3.4641016151377544);  view_21 = None

        # File: tools/models.py:23 in forward, code: weights = scores.masked_fill(positions[None, :] > positions[:, None], -math.inf).softmax(-1)
        unsqueeze_2: "i64[1, 20][20, 1]cpu" = torch.ops.aten.unsqueeze.default(iota_2, 0)
        unsqueeze_3: "i64[20, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(iota_2, 1);  iota_2 = None
        gt_1: "b8[20, 20][20, 1]cpu" = torch.ops.aten.gt.Tensor(unsqueeze_2, unsqueeze_3);  unsqueeze_2 = unsqueeze_3 = None
        full_default_1: "f32[][]cpu" = torch.ops.aten.full.default([], -inf, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        where_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.where.self(gt_1, full_default_1, div_2);  gt_1 = full_default_1 = div_2 = None
        amax_1: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.amax.default(where_1, [-1], True)
        sub_4: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.sub.Tensor(where_1, amax_1);  where_1 = amax_1 = None
        exp_1: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.exp.default(sub_4);  sub_4 = None
        sum_2: "f32[3, 4, 20, 1][80, 20, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(exp_1, [-1], True)
        div_3: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.div.Tensor(exp_1, sum_2);  exp_1 = sum_2 = None

        # File: tools/models.py:24 in forward, code: mixed = (self.dropout(weights) @ value).transpose(1, 2).reshape(batch, length, width)
        expand_6: "f32[3, 4, 20, 20][1600, 400, 20, 1]cpu" = torch.ops.aten.expand.default(div_3, [3, 4, 20, 20]);  div_3 = None
        view_22: "f32[12, 20, 20][400, 20, 1]cpu" = torch.ops.aten.reshape.default(expand_6, [12, 20, 20]);  expand_6 = None
        expand_7: "f32[3, 4, 20, 12][2880, 12, 144, 1]cpu" = torch.ops.aten.expand.default(getitem_11, [3, 4, 20, 12]);  getitem_11 = None
        clone_6: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.clone.default(expand_7, memory_format = torch.contiguous_format);  expand_7 = None
        view_23: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.reshape.default(clone_6, [12, 20, 12]);  clone_6 = None
        bmm_3: "f32[12, 20, 12][240, 12, 1]cpu" = torch.ops.aten.bmm.default(view_22, view_23);  view_22 = view_23 = None
        view_24: "f32[3, 4, 20, 12][960, 240, 12, 1]cpu" = torch.ops.aten.reshape.default(bmm_3, [3, 4, 20, 12]);  bmm_3 = None
        permute_10: "f32[3, 20, 4, 12][960, 12, 240, 1]cpu" = torch.ops.aten.permute.default(view_24, [0, 2, 1, 3]);  view_24 = None
        clone_7: "f32[3, 20, 4, 12][960, 48, 12, 1]cpu" = torch.ops.aten.clone.default(permute_10, memory_format = torch.contiguous_format);  permute_10 = None
        view_25: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(clone_7, [3, 20, 48]);  clone_7 = None

        # File: tools/models.py:25 in forward, code: return self.merge(mixed)
        view_26: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(view_25, [60, 48]);  view_25 = None
        permute_11: "f32[48, 48][1, 48]cpu" = torch.ops.aten.permute.default(arg19_1, [1, 0]);  arg19_1 = None
        addmm_5: "f32[60, 48][48, 1]cpu" = torch.ops.aten.addmm.default(arg20_1, view_26, permute_11);  arg20_1 = view_26 = permute_11 = None
        view_27: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_5, [3, 20, 48]);  addmm_5 = None

        # File: tools/models.py:39 in forward, code: x = x + self.attention(self.attention_norm(x))
        add_10: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_7, view_27);  add_7 = view_27 = None

        # File: tools/models.py:40 in forward, code: return x + self.down(functional.gelu(self.up(self.feed_norm(x))))
        var_mean_3 = torch.ops.aten.var_mean.correction(add_10, [2], correction = 0, keepdim = True)
        getitem_12: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_3[0]
        getitem_13: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_3[1];  var_mean_3 = None
        add_11: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_12, 1e-05);  getitem_12 = None
        rsqrt_3: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_11);  add_11 = None
        sub_5: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_10, getitem_13);  getitem_13 = None
        mul_9: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_5, rsqrt_3);  sub_5 = rsqrt_3 = None
        mul_10: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_9, arg21_1);  mul_9 = arg21_1 = None
        add_12: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_10, arg22_1);  mul_10 = arg22_1 = None
        view_28: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_12, [60, 48]);  add_12 = None
        permute_12: "f32[48, 192][1, 48]cpu" = torch.ops.aten.permute.default(arg23_1, [1, 0]);  arg23_1 = None
        addmm_6: "f32[60, 192][192, 1]cpu" = torch.ops.aten.addmm.default(arg24_1, view_28, permute_12);  arg24_1 = view_28 = permute_12 = None
        view_29: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.reshape.default(addmm_6, [3, 20, 192]);  addmm_6 = None
        mul_11: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_29, 0.5)
        mul_12: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(view_29, 0.7071067811865476);  view_29 = None
        erf_1: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.erf.default(mul_12);  mul_12 = None
        add_13: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.add.Tensor(erf_1, 1);  erf_1 = None
        mul_13: "f32[3, 20, 192][3840, 192, 1]cpu" = torch.ops.aten.mul.Tensor(mul_11, add_13);  mul_11 = add_13 = None
        view_30: "f32[60, 192][192, 1]cpu" = torch.ops.aten.reshape.default(mul_13, [60, 192]);  mul_13 = None
        permute_13: "f32[192, 48][1, 192]cpu" = torch.ops.aten.permute.default(arg25_1, [1, 0]);  arg25_1 = None
        addmm_7: "f32[60, 48][48, 1]cpu" = torch.ops.aten.addmm.default(arg26_1, view_30, permute_13);  arg26_1 = view_30 = permute_13 = None
        view_31: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.reshape.default(addmm_7, [3, 20, 48]);  addmm_7 = None
        add_14: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(add_10, view_31);  add_10 = view_31 = None

        # File: tools/models.py:54 in forward, code: return self.head(self.norm(self.blocks(x)))
        var_mean_4 = torch.ops.aten.var_mean.correction(add_14, [2], correction = 0, keepdim = True)
        getitem_14: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_4[0]
        getitem_15: "f32[3, 20, 1][20, 1, 1]cpu" = var_mean_4[1];  var_mean_4 = None
        add_15: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.add.Tensor(getitem_14, 1e-05);  getitem_14 = None
        rsqrt_4: "f32[3, 20, 1][20, 1, 1]cpu" = torch.ops.aten.rsqrt.default(add_15);  add_15 = None
        sub_6: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.sub.Tensor(add_14, getitem_15);  add_14 = getitem_15 = None
        mul_14: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(sub_6, rsqrt_4);  sub_6 = rsqrt_4 = None
        mul_15: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.mul.Tensor(mul_14, arg27_1);  mul_14 = arg27_1 = None
        add_16: "f32[3, 20, 48][960, 48, 1]cpu" = torch.ops.aten.add.Tensor(mul_15, arg28_1);  mul_15 = arg28_1 = None
        permute_14: "f32[48, 200][1, 48]cpu" = torch.ops.aten.permute.default(arg29_1, [1, 0]);  arg29_1 = None
        view_32: "f32[60, 48][48, 1]cpu" = torch.ops.aten.reshape.default(add_16, [60, 48]);  add_16 = None
        mm: "f32[60, 200][200, 1]cpu" = torch.ops.aten.mm.default(view_32, permute_14);  view_32 = permute_14 = None
        view_33: "f32[3, 20, 200][4000, 200, 1]cpu" = torch.ops.aten.reshape.default(mm, [3, 20, 200]);  mm = None
        return (view_33,)
