"""Scaled dot-product attention without dropout. The fused kernels define only their first result."""


def as_bias(mask, like):
    return torch.where(mask, constant(0, like), constant(-math.inf, like)) if mask.dtype == torch.bool else mask


def causal_bias(query, key):
    return as_bias(aten.full.default([query.size(-2), key.size(-2)], True, device=query.device).tril(), query)


def for_each_head(x, query):
    """Keys or values, of which several heads of the query may share one."""
    own, heads = [tensor.size(-3) if tensor.dim() > 2 else 1 for tensor in [x, query]]
    return x if own == heads or 1 in [own, heads] else x.repeat_interleave(heads // own, -3)


def attention(query, key, value, mask, is_causal, scale):
    products = query @ for_each_head(key, query).transpose(-2, -1)
    scores = products * (query.size(-1) ** -0.5 if scale is None else scale)
    scores = scores if mask is None else scores + as_bias(mask, query)
    scores = scores + causal_bias(query, key) if is_causal else scores
    return aten._safe_softmax.default(scores, -1) @ for_each_head(value, query)


class Attention:
    def pattern(query, key, value, mask: object, dropout, is_causal, scale, enable_gqa):
        assert dropout == 0
        return torch.ops.aten.scaled_dot_product_attention.default(
            query, key, value, mask, dropout, is_causal, scale=scale, enable_gqa=enable_gqa
        )

    def replacement(query, key, value, mask, dropout, is_causal, scale, enable_gqa):
        return attention(query, key, value, mask, is_causal, scale)


class FlashAttentionForCpu:
    def pattern(query, key, value, dropout, is_causal, attn_mask, scale):
        assert dropout == 0
        return torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(
            query, key, value, dropout, is_causal, attn_mask=attn_mask, scale=scale
        )

    def replacement(query, key, value, dropout, is_causal, attn_mask, scale):
        return attention(query, key, value, attn_mask, is_causal, scale)


class FlashAttention:
    """Its triangle ends at the last key, where that of the others starts at the first."""

    def pattern(query, key, value, dropout, is_causal, debug, scale):
        assert dropout == 0 and (not is_causal or query.size(-2) == key.size(-2))
        return torch.ops.aten._scaled_dot_product_flash_attention.default(
            query, key, value, dropout, is_causal, debug, scale=scale
        )

    def replacement(query, key, value, dropout, is_causal, debug, scale):
        return attention(query, key, value, None, is_causal, scale)


class EfficientAttention:
    def pattern(query, key, value, bias, saves, dropout, is_causal, scale):
        assert dropout == 0
        return torch.ops.aten._scaled_dot_product_efficient_attention.default(
            query, key, value, bias, saves, dropout, is_causal, scale=scale
        )

    def replacement(query, key, value, bias, saves, dropout, is_causal, scale):
        return attention(query, key, value, bias, is_causal, scale)


class CudnnAttention:
    def pattern(query, key, value, bias, saves, dropout, is_causal, debug, scale):
        assert dropout == 0
        return torch.ops.aten._scaled_dot_product_cudnn_attention.default(
            query, key, value, bias, saves, dropout, is_causal, debug, scale=scale
        )

    def replacement(query, key, value, bias, saves, dropout, is_causal, debug, scale):
        return attention(query, key, value, bias, is_causal, scale)
