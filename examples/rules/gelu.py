class Gelu:
    def pattern(x):
        return x * 0.5 * (torch.erf(x * 0.7071067811865476) + 1)

    def replacement(x):
        return F.gelu(x)
