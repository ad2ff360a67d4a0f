def forward(self, x: "f32[8, 1000]"):
    exp = torch.ops.aten.exp.default(x)
    total = torch.ops.aten.sum.dim_IntList(exp, [-1], True)
    div = torch.ops.aten.div.Tensor(exp, total)
    return (div,)
