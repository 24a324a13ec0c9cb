"""The gates' networks. Each gives an `uncertainty` from 0 to 1, and the learned ones `scores`.

Section numbers are those of Abraham et al., "To Ask or Not to Ask?".
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ivnav_ros.inference.gates import ATTENDED, RANKED
from ivnav_ros.training.networks.layers import Attention, Size, key_bias

HEADS = 8
HIDDEN = 64

Tensors = dict[str, Tensor]


class PathAttention(nn.Module):
    """Equation 6: each token of the instruction attends to the path."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(Size(width, HEADS, 0))
        self.dropout = nn.Dropout(0.3)

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        keys, values = self.attention.keys_and_values(self.dropout(inputs["path"]))
        instruction = self.dropout(inputs["instruction"])
        return self.attention(instruction, keys, values, key_bias(inputs["path_mask"]))[0]


class VaguenessModule(nn.Module):
    """Section 3.2."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.aligned = PathAttention(width)
        self.classifier = nn.Linear(width, 2)  # certain, uncertain

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensors:
        # The paper does not say how the tokens become one vector. Here it is their mean.
        mask = inputs["text_mask"]
        pooled = (self.aligned(inputs) * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return _verdict(self.classifier(pooled))


class SpanFinder(nn.Module):
    """Section 3.3: a logit for each token, that it belongs to the span behind the last move."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.aligned = PathAttention(width)
        # Two LSTMs, since a bidirectional one would read the padding before the text's end.
        self.onward, self.backward = (nn.LSTM(width, HIDDEN, batch_first=True) for _ in range(2))
        self.relevance = nn.Linear(2 * HIDDEN, 1)

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        tokens, mask = self.aligned(inputs), inputs["text_mask"]
        last = mask.sum(dim=1, keepdim=True).long() - 1
        mirror = ((last - torch.arange(mask.shape[1], device=mask.device)) % mask.shape[1])[
            ..., None
        ]
        with torch.autocast(mask.device.type, enabled=False):
            onward = self.onward(tokens.float())[0]
            backward = self.backward(tokens.float().take_along_dim(mirror, dim=1))[0]
        both = torch.cat([onward, backward.take_along_dim(mirror, dim=1)], dim=2)
        return self.relevance(both)[..., 0]


class Baseline(nn.Module):
    """Section 4.4: Base reads the navigator's attention and probabilities, VDN its attention."""

    def __init__(self, reads_probabilities: bool) -> None:
        super().__init__()
        self.reads_probabilities = reads_probabilities
        width = ATTENDED + RANKED * reads_probabilities
        self.classifier = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, 2))

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensors:
        parts = [inputs["attention"], *([inputs["ranked"]] if self.reads_probabilities else [])]
        return _verdict(self.classifier(5 * torch.cat(parts, dim=1)))


class Confidence(nn.Module):
    def forward(self, inputs: Mapping[str, Tensor]) -> Tensors:
        return {"uncertainty": 1 - inputs["ranked"][:, 0]}


class RunnerUp(nn.Module):
    """A conformal prediction set holds a second move when that one's probability is high enough."""

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensors:
        return {"uncertainty": inputs["ranked"][:, 1]}


class GainEstimator(nn.Module):
    """The gate `best`. Its scores are the logits of the gain, the stake, and a wrong move."""

    def __init__(self, width: int, usual_signals: Tensor) -> None:
        """`usual_signals` is a sample, by which it scales them."""
        super().__init__()
        self.mean, self.spread = (
            nn.Buffer(usual_signals.mean(0)),
            nn.Buffer(usual_signals.std(0) + 0.05),
        )
        self.vagueness = VaguenessModule(width)
        self.vagueness.classifier = nn.Linear(width, HIDDEN)
        self.move = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, HIDDEN))
        self.signals = nn.Linear(usual_signals.shape[1], HIDDEN)
        self.head = nn.Sequential(
            nn.SiLU(), nn.Dropout(0.1), nn.Linear(HIDDEN, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 3)
        )

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensors:
        signals = self.signals((all_signals(inputs) - self.mean) / self.spread)
        # Damped, or these many weights would overfit before the few of the signals had learned.
        states = 0.05 * (self.vagueness(inputs)["scores"] + self.move(inputs["move"]))
        scores = self.head(signals + states) - 1.5
        return {"scores": scores, "uncertainty": scores[:, 0].sigmoid()}


def all_signals(inputs: Mapping[str, Tensor]) -> Tensor:
    return torch.cat([inputs["signals"], inputs["own_signals"]], dim=1)


def _verdict(scores: Tensor) -> Tensors:
    return {"scores": scores, "uncertainty": scores.softmax(dim=1)[:, 1]}
