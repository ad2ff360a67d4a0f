class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "f32[16, 3, 5, 5][75, 1, 15, 3]cpu", primals_2: "f32[5, 3, 32, 32][3072, 1, 96, 3]cpu", primals_6: "f32[16][1]cpu", primals_7: "f32[16][1]cpu", primals_8: "f32[16, 1, 3, 3][9, 1, 3, 1]cpu", primals_9: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu", primals_13: "f32[24][1]cpu", primals_15: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu", primals_17: "f32[24, 1, 3, 3][9, 1, 3, 1]cpu", primals_18: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu", primals_22: "f32[40][1]cpu", primals_24: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu", primals_26: "f32[10, 40][40, 1]cpu", convolution: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu", getitem_1: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu", rsqrt: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu", getitem_2: "f32[5, 16, 16, 16][4096, 1, 256, 16]cpu", getitem_3: "i8[5, 16, 16, 16][4096, 1, 256, 16]cpu", convolution_1: "f32[5, 16, 8, 8][1024, 1, 128, 16]cpu", convolution_2: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu", squeeze_4: "f32[24][1]cpu", relu_1: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu", convolution_4: "f32[5, 24, 4, 4][384, 1, 96, 24]cpu", convolution_5: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu", squeeze_7: "f32[40][1]cpu", mean: "f32[5, 40][40, 1]cpu", le: "b8[5, 40, 4, 4][640, 1, 160, 40]cpu", unsqueeze_16: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu", unsqueeze_28: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu", tangents_1: "f32[5, 10][10, 1]cpu"):
        # Backward of forward node: File: tools/models.py:81 in forward, code: return self.head(self.blocks(x).mean((2, 3)))
        permute: "f32[40, 10][1, 40]cpu" = torch.ops.aten.permute.default(primals_26, [1, 0]);  primals_26 = None
        permute_1: "f32[10, 40][40, 1]cpu" = torch.ops.aten.permute.default(permute, [1, 0]);  permute = None
        mm: "f32[5, 40][40, 1]cpu" = torch.ops.aten.mm.default(tangents_1, permute_1);  permute_1 = None
        permute_2: "f32[10, 5][1, 10]cpu" = torch.ops.aten.permute.default(tangents_1, [1, 0])
        mm_1: "f32[10, 40][40, 1]cpu" = torch.ops.aten.mm.default(permute_2, mean);  permute_2 = mean = None
        sum_1: "f32[1, 10][10, 1]cpu" = torch.ops.aten.sum.dim_IntList(tangents_1, [0], True);  tangents_1 = None
        view: "f32[10][1]cpu" = torch.ops.aten.reshape.default(sum_1, [10]);  sum_1 = None
        unsqueeze_12: "f32[5, 40, 1][40, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(mm, 2);  mm = None
        unsqueeze_13: "f32[5, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_12, 3);  unsqueeze_12 = None
        expand: "f32[5, 40, 4, 4][40, 1, 0, 0]cpu" = torch.ops.aten.expand.default(unsqueeze_13, [5, 40, 4, 4]);  unsqueeze_13 = None
        div: "f32[5, 40, 4, 4][640, 16, 4, 1]cpu" = torch.ops.aten.div.Scalar(expand, 16);  expand = None

        # Backward of forward node: File: tools/models.py:67 in forward, code: return functional.relu(self.norm(self.pointwise(self.depthwise(x))) + self.shortcut(x))
        full_default: "f32[][]cpu" = torch.ops.aten.full.default([], 0.0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        where: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.where.self(le, full_default, div);  le = div = None
        convolution_backward = torch.ops.aten.convolution_backward.default(where, relu_1, primals_24, [40], [2, 2], [0, 0], [1, 1], False, [0, 0], 1, [True, True, True]);  primals_24 = None
        getitem_8: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = convolution_backward[0]
        getitem_9: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu" = convolution_backward[1]
        getitem_10: "f32[40][1]cpu" = convolution_backward[2];  convolution_backward = None
        sum_2: "f32[40][1]cpu" = torch.ops.aten.sum.dim_IntList(where, [0, 2, 3])
        sub_3: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.sub.Tensor(convolution_5, unsqueeze_16);  convolution_5 = unsqueeze_16 = None
        mul_21: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.mul.Tensor(where, sub_3)
        sum_3: "f32[40][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_21, [0, 2, 3]);  mul_21 = None
        mul_22: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(sum_2, 0.0125)
        unsqueeze_17: "f32[1, 40][40, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_22, 0);  mul_22 = None
        unsqueeze_18: "f32[1, 40, 1][40, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_17, 2);  unsqueeze_17 = None
        unsqueeze_19: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_18, 3);  unsqueeze_18 = None
        mul_23: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(sum_3, 0.0125)
        mul_24: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_7, squeeze_7)
        mul_25: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(mul_23, mul_24);  mul_23 = mul_24 = None
        unsqueeze_20: "f32[1, 40][40, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_25, 0);  mul_25 = None
        unsqueeze_21: "f32[1, 40, 1][40, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_20, 2);  unsqueeze_20 = None
        unsqueeze_22: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_21, 3);  unsqueeze_21 = None
        mul_26: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_7, primals_22);  primals_22 = None
        unsqueeze_23: "f32[1, 40][40, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_26, 0);  mul_26 = None
        unsqueeze_24: "f32[1, 40, 1][40, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_23, 2);  unsqueeze_23 = None
        unsqueeze_25: "f32[1, 40, 1, 1][40, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_24, 3);  unsqueeze_24 = None
        mul_27: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.mul.Tensor(sub_3, unsqueeze_22);  sub_3 = unsqueeze_22 = None
        sub_5: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.sub.Tensor(where, mul_27);  where = mul_27 = None
        sub_6: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.sub.Tensor(sub_5, unsqueeze_19);  sub_5 = unsqueeze_19 = None
        mul_28: "f32[5, 40, 4, 4][640, 1, 160, 40]cpu" = torch.ops.aten.mul.Tensor(sub_6, unsqueeze_25);  sub_6 = unsqueeze_25 = None
        mul_29: "f32[40][1]cpu" = torch.ops.aten.mul.Tensor(sum_3, squeeze_7);  sum_3 = squeeze_7 = None
        convolution_backward_1 = torch.ops.aten.convolution_backward.default(mul_28, convolution_4, primals_18, [0], [1, 1], [0, 0], [1, 1], False, [0, 0], 1, [True, True, False]);  mul_28 = convolution_4 = primals_18 = None
        getitem_11: "f32[5, 24, 4, 4][384, 1, 96, 24]cpu" = convolution_backward_1[0]
        getitem_12: "f32[40, 24, 1, 1][24, 1, 24, 24]cpu" = convolution_backward_1[1];  convolution_backward_1 = None
        convolution_backward_2 = torch.ops.aten.convolution_backward.default(getitem_11, relu_1, primals_17, [0], [2, 2], [1, 1], [1, 1], False, [0, 0], 24, [True, True, False]);  getitem_11 = primals_17 = None
        getitem_14: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = convolution_backward_2[0]
        getitem_15: "f32[24, 1, 3, 3][9, 1, 3, 1]cpu" = convolution_backward_2[1];  convolution_backward_2 = None
        add_17: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.add.Tensor(getitem_8, getitem_14);  getitem_8 = getitem_14 = None
        le_1: "b8[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.le.Scalar(relu_1, 0);  relu_1 = None
        where_1: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.where.self(le_1, full_default, add_17);  le_1 = add_17 = None
        convolution_backward_3 = torch.ops.aten.convolution_backward.default(where_1, getitem_2, primals_15, [24], [2, 2], [0, 0], [1, 1], False, [0, 0], 1, [True, True, True]);  primals_15 = None
        getitem_17: "f32[5, 16, 16, 16][4096, 1, 256, 16]cpu" = convolution_backward_3[0]
        getitem_18: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu" = convolution_backward_3[1]
        getitem_19: "f32[24][1]cpu" = convolution_backward_3[2];  convolution_backward_3 = None
        sum_4: "f32[24][1]cpu" = torch.ops.aten.sum.dim_IntList(where_1, [0, 2, 3])
        sub_7: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.sub.Tensor(convolution_2, unsqueeze_28);  convolution_2 = unsqueeze_28 = None
        mul_30: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.mul.Tensor(where_1, sub_7)
        sum_5: "f32[24][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_30, [0, 2, 3]);  mul_30 = None
        mul_31: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(sum_4, 0.003125)
        unsqueeze_29: "f32[1, 24][24, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_31, 0);  mul_31 = None
        unsqueeze_30: "f32[1, 24, 1][24, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_29, 2);  unsqueeze_29 = None
        unsqueeze_31: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_30, 3);  unsqueeze_30 = None
        mul_32: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(sum_5, 0.003125)
        mul_33: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_4, squeeze_4)
        mul_34: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(mul_32, mul_33);  mul_32 = mul_33 = None
        unsqueeze_32: "f32[1, 24][24, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_34, 0);  mul_34 = None
        unsqueeze_33: "f32[1, 24, 1][24, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_32, 2);  unsqueeze_32 = None
        unsqueeze_34: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_33, 3);  unsqueeze_33 = None
        mul_35: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_4, primals_13);  primals_13 = None
        unsqueeze_35: "f32[1, 24][24, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_35, 0);  mul_35 = None
        unsqueeze_36: "f32[1, 24, 1][24, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_35, 2);  unsqueeze_35 = None
        unsqueeze_37: "f32[1, 24, 1, 1][24, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_36, 3);  unsqueeze_36 = None
        mul_36: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.mul.Tensor(sub_7, unsqueeze_34);  sub_7 = unsqueeze_34 = None
        sub_9: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.sub.Tensor(where_1, mul_36);  where_1 = mul_36 = None
        sub_10: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.sub.Tensor(sub_9, unsqueeze_31);  sub_9 = unsqueeze_31 = None
        mul_37: "f32[5, 24, 8, 8][1536, 1, 192, 24]cpu" = torch.ops.aten.mul.Tensor(sub_10, unsqueeze_37);  sub_10 = unsqueeze_37 = None
        mul_38: "f32[24][1]cpu" = torch.ops.aten.mul.Tensor(sum_5, squeeze_4);  sum_5 = squeeze_4 = None
        convolution_backward_4 = torch.ops.aten.convolution_backward.default(mul_37, convolution_1, primals_9, [0], [1, 1], [0, 0], [1, 1], False, [0, 0], 1, [True, True, False]);  mul_37 = convolution_1 = primals_9 = None
        getitem_20: "f32[5, 16, 8, 8][1024, 1, 128, 16]cpu" = convolution_backward_4[0]
        getitem_21: "f32[24, 16, 1, 1][16, 1, 16, 16]cpu" = convolution_backward_4[1];  convolution_backward_4 = None
        convolution_backward_5 = torch.ops.aten.convolution_backward.default(getitem_20, getitem_2, primals_8, [0], [2, 2], [1, 1], [1, 1], False, [0, 0], 16, [True, True, False]);  getitem_20 = getitem_2 = primals_8 = None
        getitem_23: "f32[5, 16, 16, 16][4096, 1, 256, 16]cpu" = convolution_backward_5[0]
        getitem_24: "f32[16, 1, 3, 3][9, 1, 3, 1]cpu" = convolution_backward_5[1];  convolution_backward_5 = None
        add_18: "f32[5, 16, 16, 16][4096, 1, 256, 16]cpu" = torch.ops.aten.add.Tensor(getitem_17, getitem_23);  getitem_17 = getitem_23 = None

        # Backward of forward node: File: tools/models.py:80 in forward, code: x = functional.max_pool2d(functional.relu(self.norm(self.stem(images))), 3, stride=2, padding=1)
        full_default_2: "f32[80, 1024][1024, 1]cpu" = torch.ops.aten.full.default([80, 1024], 0, dtype = torch.float32, layout = torch.strided, device = device(type='cpu'), pin_memory = False)
        clone: "f32[5, 16, 16, 16][4096, 256, 16, 1]cpu" = torch.ops.aten.clone.default(add_18, memory_format = torch.contiguous_format);  add_18 = None
        view_1: "f32[80, 256][256, 1]cpu" = torch.ops.aten.reshape.default(clone, [80, 256]);  clone = None
        _low_memory_max_pool_offsets_to_indices: "i64[5, 16, 16, 16][4096, 1, 256, 16]cpu" = torch.ops.prims._low_memory_max_pool_offsets_to_indices.default(getitem_3, [3, 3], [32, 32], [2, 2], [1, 1], [1, 1]);  getitem_3 = None
        clone_1: "i64[5, 16, 16, 16][4096, 256, 16, 1]cpu" = torch.ops.aten.clone.default(_low_memory_max_pool_offsets_to_indices, memory_format = torch.contiguous_format);  _low_memory_max_pool_offsets_to_indices = None
        view_2: "i64[80, 256][256, 1]cpu" = torch.ops.aten.reshape.default(clone_1, [80, 256]);  clone_1 = None
        scatter_add: "f32[80, 1024][1024, 1]cpu" = torch.ops.aten.scatter_add.default(full_default_2, 1, view_2, view_1);  full_default_2 = view_2 = view_1 = None
        view_3: "f32[5, 16, 32, 32][16384, 1024, 32, 1]cpu" = torch.ops.aten.reshape.default(scatter_add, [5, 16, 32, 32]);  scatter_add = None
        clone_2: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.clone.default(view_3, memory_format = torch.channels_last);  view_3 = None
        sub: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.sub.Tensor(convolution, getitem_1)
        mul: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(sub, rsqrt);  sub = None
        unsqueeze: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_6, -1)
        unsqueeze_1: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze, -1);  unsqueeze = None
        mul_6: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(mul, unsqueeze_1);  mul = unsqueeze_1 = None
        unsqueeze_2: "f32[16, 1][1, 1]cpu" = torch.ops.aten.unsqueeze.default(primals_7, -1);  primals_7 = None
        unsqueeze_3: "f32[16, 1, 1][1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_2, -1);  unsqueeze_2 = None
        add_4: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.add.Tensor(mul_6, unsqueeze_3);  mul_6 = unsqueeze_3 = None
        relu: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.relu.default(add_4);  add_4 = None
        le_2: "b8[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.le.Scalar(relu, 0);  relu = None
        where_2: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.where.self(le_2, full_default, clone_2);  le_2 = full_default = clone_2 = None
        squeeze: "f32[16][1]cpu" = torch.ops.aten.squeeze.dims(getitem_1, [0, 2, 3]);  getitem_1 = None
        unsqueeze_38: "f32[1, 16][16, 1]cpu" = torch.ops.aten.unsqueeze.default(squeeze, 0);  squeeze = None
        unsqueeze_39: "f32[1, 16, 1][16, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_38, 2);  unsqueeze_38 = None
        unsqueeze_40: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_39, 3);  unsqueeze_39 = None
        sum_6: "f32[16][1]cpu" = torch.ops.aten.sum.dim_IntList(where_2, [0, 2, 3])
        sub_11: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.sub.Tensor(convolution, unsqueeze_40);  convolution = unsqueeze_40 = None
        mul_39: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(where_2, sub_11)
        sum_7: "f32[16][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_39, [0, 2, 3]);  mul_39 = None
        mul_40: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(sum_6, 0.0001953125)
        unsqueeze_41: "f32[1, 16][16, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_40, 0);  mul_40 = None
        unsqueeze_42: "f32[1, 16, 1][16, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_41, 2);  unsqueeze_41 = None
        unsqueeze_43: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_42, 3);  unsqueeze_42 = None
        mul_41: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(sum_7, 0.0001953125)
        squeeze_1: "f32[16][1]cpu" = torch.ops.aten.squeeze.dims(rsqrt, [0, 2, 3]);  rsqrt = None
        mul_42: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, squeeze_1)
        mul_43: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(mul_41, mul_42);  mul_41 = mul_42 = None
        unsqueeze_44: "f32[1, 16][16, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_43, 0);  mul_43 = None
        unsqueeze_45: "f32[1, 16, 1][16, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_44, 2);  unsqueeze_44 = None
        unsqueeze_46: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_45, 3);  unsqueeze_45 = None
        mul_44: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(squeeze_1, primals_6);  primals_6 = None
        unsqueeze_47: "f32[1, 16][16, 1]cpu" = torch.ops.aten.unsqueeze.default(mul_44, 0);  mul_44 = None
        unsqueeze_48: "f32[1, 16, 1][16, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_47, 2);  unsqueeze_47 = None
        unsqueeze_49: "f32[1, 16, 1, 1][16, 1, 1, 1]cpu" = torch.ops.aten.unsqueeze.default(unsqueeze_48, 3);  unsqueeze_48 = None
        mul_45: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(sub_11, unsqueeze_46);  sub_11 = unsqueeze_46 = None
        sub_13: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.sub.Tensor(where_2, mul_45);  where_2 = mul_45 = None
        sub_14: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.sub.Tensor(sub_13, unsqueeze_43);  sub_13 = unsqueeze_43 = None
        mul_46: "f32[5, 16, 32, 32][16384, 1, 512, 16]cpu" = torch.ops.aten.mul.Tensor(sub_14, unsqueeze_49);  sub_14 = unsqueeze_49 = None
        mul_47: "f32[16][1]cpu" = torch.ops.aten.mul.Tensor(sum_7, squeeze_1);  sum_7 = squeeze_1 = None
        convolution_backward_6 = torch.ops.aten.convolution_backward.default(mul_46, primals_2, primals_1, [0], [1, 1], [2, 2], [1, 1], False, [0, 0], 1, [False, True, False]);  mul_46 = primals_2 = primals_1 = None
        getitem_27: "f32[16, 3, 5, 5][75, 1, 15, 3]cpu" = convolution_backward_6[1];  convolution_backward_6 = None
        return (getitem_27, None, None, None, None, mul_47, sum_6, getitem_24, getitem_21, None, None, None, mul_38, sum_4, getitem_18, getitem_19, getitem_15, getitem_12, None, None, None, mul_29, sum_2, getitem_9, getitem_10, mm_1, view)
