class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[s0, 64][64, 1]cpu", w: "f32[64, 256][256, 1]cpu"):
        mm: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.mm.default(x, w);  x = w = None
        mul: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.mul.Tensor(mm, 0.5)
        mul_1: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.mul.Tensor(mm, 0.7071067811865476);  mm = None
        erf: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.erf.default(mul_1);  mul_1 = None
        add: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.add.Tensor(erf, 1);  erf = None
        mul_2: "f32[s0, 256][256, 1]cpu" = torch.ops.aten.mul.Tensor(mul, add);  mul = add = None
        sum_1: "f32[s0][1]cpu" = torch.ops.aten.sum.dim_IntList(mul_2, [1]);  mul_2 = None
        return (sum_1,)
