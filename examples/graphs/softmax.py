def forward(self, x: "f32[8, 1000]"):
    softmax = torch.ops.aten._softmax.default(x, -1, False)
    return (softmax,)
