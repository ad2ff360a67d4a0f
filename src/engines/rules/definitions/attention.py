"""Scaled dot-product attention without dropout. Results that only hold the state of a generator are not defined."""


def as_bias(mask, like):
    return torch.where(mask, constant(0, like), constant(-math.inf, like)) if mask.dtype == torch.bool else mask


def causal_bias(query, key):
    return as_bias(aten.full.default([query.size(-2), key.size(-2)], True, device=query.device).tril(), query)


def for_each_head(x, query):
    """Keys or values, of which several heads of the query may share one."""
    own, heads = [tensor.size(-3) if tensor.dim() > 2 else 1 for tensor in [x, query]]
    return x if own == heads or 1 in [own, heads] else x.repeat_interleave(heads // own, -3)


def scale_of(query, scale):
    return query.size(-1) ** -0.5 if scale is None else scale


def scores_of(query, key, mask, is_causal, scale):
    scores = (query @ for_each_head(key, query).transpose(-2, -1)) * scale_of(query, scale)
    scores = scores if mask is None else scores + as_bias(mask, query)
    return scores + causal_bias(query, key) if is_causal else scores


def attention(query, key, value, mask, is_causal, scale):
    return aten._safe_softmax.default(scores_of(query, key, mask, is_causal, scale), -1) @ for_each_head(value, query)


def with_divisors(query, key, value, mask, is_causal, scale):
    """The result, and the logarithm of each row's divisor, which is 0 for a row that is wholly masked."""
    scores = scores_of(query, key, mask, is_causal, scale)
    largest = scores.amax([-1])
    divisors = torch.log(torch.exp(scores - largest.unsqueeze(-1)).sum([-1])) + largest
    return attention(query, key, value, mask, is_causal, scale), torch.where(largest == -math.inf, 0, divisors)


def over_shared_heads(gradient, x):
    return gradient if gradient.size(1) == x.size(1) else gradient.unflatten(1, [x.size(1), -1]).sum([2])


def gradients(grad, query, key, value, out, divisors, mask, is_causal, scale):
    """Those of the query, the key, the value and the scores. A kernel may have padded the divisors."""
    own = divisors if divisors.size(2) == query.size(2) else divisors.narrow(2, 0, query.size(2))
    shifted = scores_of(query, key, mask, is_causal, scale) - own.reshape(query.shape[:3] + [1])
    # The divisors of a narrow query are wider than it, and a product takes one dtype.
    weights = torch.exp(shifted).to(query.dtype)
    of_scores = (grad @ for_each_head(value, query).transpose(-2, -1) - (grad * out).sum([-1], True)) * weights
    of_query = (of_scores @ for_each_head(key, query)) * scale_of(query, scale)
    of_key = over_shared_heads((of_scores.transpose(-2, -1) @ query) * scale_of(query, scale), key)
    return [of_query, of_key, over_shared_heads(weights.transpose(-2, -1) @ grad, value), of_scores]


def is_dense(offsets):
    return not isinstance(offsets, torch.Tensor)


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
        return with_divisors(query, key, value, attn_mask, is_causal, scale)


class FlashAttention:
    """Its triangle ends at the last key, where that of the others starts at the first."""

    def pattern(query, key, value, dropout, is_causal, debug, scale):
        assert dropout == 0 and (not is_causal or query.size(-2) == key.size(-2))
        return torch.ops.aten._scaled_dot_product_flash_attention.default(
            query, key, value, dropout, is_causal, debug, scale=scale
        )

    def replacement(query, key, value, dropout, is_causal, debug, scale):
        return with_divisors(query, key, value, None, is_causal, scale)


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


class FlashAttentionForCpuBackward:
    def pattern(grad, query, key, value, out, divisors, dropout, is_causal, mask, scale):
        assert dropout == 0
        return torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(
            grad, query, key, value, out, divisors, dropout, is_causal, attn_mask=mask, scale=scale
        )

    def replacement(grad, query, key, value, out, divisors, dropout, is_causal, mask, scale):
        return gradients(grad, query, key, value, out, divisors, mask, is_causal, scale)[:3]


class FlashAttentionBackward:
    def pattern(grad, q, k, v, out, divisors, at_q, at_k, m, n, dropout, is_causal, seed: object, skip: object, scale):
        assert dropout == 0 and is_dense(at_q) and (not is_causal or q.size(-2) == k.size(-2))
        return torch.ops.aten._scaled_dot_product_flash_attention_backward.default(
            grad, q, k, v, out, divisors, at_q, at_k, m, n, dropout, is_causal, seed, skip, scale=scale
        )

    def replacement(grad, q, k, v, out, divisors, at_q, at_k, m, n, dropout, is_causal, seed, skip, scale):
        return gradients(grad, q, k, v, out, divisors, None, is_causal, scale)[:3]


class EfficientAttentionBackward:
    def pattern(grad, q, k, v, bias, out, divisors, seed: object, skip: object, dropout, wants, is_causal, scale):
        assert dropout == 0 and (not wants[3] or bias.shape == q.shape[:3] + [k.size(2)])
        return torch.ops.aten._scaled_dot_product_efficient_attention_backward.default(
            grad, q, k, v, bias, out, divisors, seed, skip, dropout, wants, is_causal, scale=scale
        )

    def replacement(grad, q, k, v, bias, out, divisors, seed, skip, dropout, wants, is_causal, scale):
        return wanted(gradients(grad, q, k, v, out, divisors, bias, is_causal, scale), wants)


class CudnnAttentionBackward:
    def pattern(grad, q, k, v, out, divisors, seed: object, skip: object, bias, at_q, at_k, m, n, p, is_causal, scale):
        assert p == 0 and is_dense(at_q)
        return torch.ops.aten._scaled_dot_product_cudnn_attention_backward.default(
            grad, q, k, v, out, divisors, seed, skip, bias, at_q, at_k, m, n, p, is_causal, scale=scale
        )

    def replacement(grad, q, k, v, out, divisors, seed, skip, bias, at_q, at_k, m, n, p, is_causal, scale):
        return gradients(grad, q, k, v, out, divisors, bias, is_causal, scale)[:3]
