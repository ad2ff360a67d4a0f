class GraphModule(torch.nn.Module):
    def forward(self, primals_1: "bf16[128256, 4096][4096, 1]cpu", primals_2: "Sym(s77)", primals_3: "Sym(s27)", primals_4: "i64[s77, s27][s27, 1]cpu"):
        # nn_module_stack: {'0': ("L['self'].table", <class 'torch.nn.modules.sparse.Embedding'>)} # File: tools/llama.py:52 in forward, code: return self.table(x)
        embedding: "bf16[s77, s27, 4096][4096*s27, 4096, 1]cpu" = torch.ops.aten.embedding.default(primals_1, primals_4);  primals_1 = None
        return (embedding, primals_4, primals_3, primals_2)
