class GraphModule(torch.nn.Module):
    def forward(self, x: "f16[8, 32, 64][2048, 64, 1]cpu", w: "f16[64, 64][64, 1]cpu", b: "f16[64][1]cpu"):
        view: "f16[256, 64][64, 1]cpu" = torch.ops.aten.view.default(x, [256, 64]);  x = None
        addmm: "f16[256, 64][64, 1]cpu" = torch.ops.aten.addmm.default(b, view, w);  b = view = w = None
        view_1: "f16[8, 32, 64][2048, 64, 1]cpu" = torch.ops.aten.view.default(addmm, [8, 32, 64]);  addmm = None
        relu: "f16[8, 32, 64][2048, 64, 1]cpu" = torch.ops.aten.relu.default(view_1);  view_1 = None
        div: "f16[8, 32, 64][2048, 64, 1]cpu" = torch.ops.aten.div.Tensor(relu, 0.05);  relu = None
        exp: "f16[8, 32, 64][2048, 64, 1]cpu" = torch.ops.aten.exp.default(div);  div = None
        sum_1: "f16[8, 32, 1][32, 1, 1]cpu" = torch.ops.aten.sum.dim_IntList(exp, [-1], True)
        div_1: "f16[8, 32, 64][2048, 64, 1]cpu" = torch.ops.aten.div.Tensor(exp, sum_1);  exp = sum_1 = None
        return (div_1,)
