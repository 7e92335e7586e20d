"""open_clip's image towers, rearranged so that a CPU gets the same answers from less work.

`linear` layers go to int8. Products written with `@` suffer too much from rounding, and stay in float.
"""

from typing import Any

import torch
from torch import Tensor, nn, unflatten
from torch.nn.functional import linear, scaled_dot_product_attention

from workers.encoders.patches import HEADS
from workers.encoders.pixels import SIDE
from workers.encoders.towers import ImageTower

_WILD_BLOCK = 9
"""In SigLIP2, the largest input to this block's last layer is 900 standard deviations out."""


class LeanClip(ImageTower):
    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        visual = self.visual
        patches = _embed_patches(self, visual.conv1, pixels)
        tokens = torch.cat([visual.class_embedding.expand(patches.shape[0], 1, -1), patches], dim=1)
        tokens = visual.ln_pre(tokens + visual.positional_embedding)
        *blocks, last = visual.transformer.resblocks
        for block in blocks:
            tokens = block(tokens)
        # Only the class token is read from the last block.
        attended = _attend(last.ln_1(tokens), last.attn.in_proj_weight, last.attn.in_proj_bias, asking=1)
        token = tokens[:, 0] + _in_float(last.attn.out_proj, attended[:, 0])
        token = token + _in_float(last.mlp.c_proj, last.mlp.gelu(_in_float(last.mlp.c_fc, last.ln_2(token))))
        return (visual.ln_post(token) @ visual.proj,)


class LeanSiglip(ImageTower):
    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        trunk = self.visual.trunk
        convolution = trunk.patch_embed.proj
        tokens = _embed_patches(self, convolution, pixels) + (convolution.bias + trunk.pos_embed)
        for number, block in enumerate(trunk.blocks):
            attended = _attend(block.norm1(tokens), block.attn.qkv.weight, block.attn.qkv.bias)
            tokens = tokens + block.attn.proj(attended)
            mlp = block.mlp
            hidden = mlp.act(mlp.fc1(block.norm2(tokens)))
            tokens = tokens + (_in_float(mlp.fc2, hidden) if number == _WILD_BLOCK else mlp.fc2(hidden))
        patches = trunk.norm(tokens)
        return _pool(trunk.attn_pool, patches), patches


def _embed_patches(tower: ImageTower, convolution: nn.Conv2d, pixels: Tensor) -> Tensor:
    """One product, with no change of layout to and from a convolution's."""
    side = convolution.stride[0]
    mean, std = (each.flatten().repeat(SIDE) for each in (tower.mean, tower.std))
    rows = (pixels.flatten(2).float() - mean) / std
    patches = unflatten(unflatten(rows, 2, (-1, 3 * side)), 1, (-1, side)).transpose(2, 3)
    return patches.flatten(3).flatten(1, 2) @ convolution.weight.permute(2, 3, 1, 0).flatten(0, 2)


def _attend(tokens: Tensor, weight: Tensor, bias: Tensor, asking: int | None = None) -> Tensor:
    """Three products, since the result of a joint one must be copied to be taken apart."""
    parts = zip((tokens[:, :asking], tokens, tokens), weight.chunk(3), bias.chunk(3), strict=True)
    queries, keys, values = (unflatten(linear(*part), 2, (HEADS, -1)).transpose(1, 2) for part in parts)
    return scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)


def _pool(pool: Any, patches: Tensor) -> Tensor:
    """With one fixed query, the patches can be mixed first and projected after."""
    keys, values = pool.kv.weight.unflatten(0, (2, HEADS, -1))
    query = _in_float(pool.q, pool.latent[0]).view(HEADS, -1, 1)
    mixed = (patches @ (pool.scale * query * keys).sum(1).T).transpose(1, 2).softmax(2) @ patches
    pooled = _in_float(pool.proj, (mixed[:, :, None] * values).sum(3).flatten(1) + pool.kv.bias.chunk(2)[1])
    return pooled + _in_float(pool.mlp.fc2, pool.mlp.act(_in_float(pool.mlp.fc1, pool.norm(pooled))))


def _in_float(layer: nn.Linear, rows: Tensor) -> Tensor:
    return rows @ layer.weight.T + layer.bias
