"""The two network architectures, in TensorFlow. Each maps (samples, channels) to the log-odds of preictal."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import missing_extra

LEARNING_RATES = {"compact": 5e-3, "published": 3e-4}
PATIENCE = {"compact": 3, "published": 6}
"""Epochs without a better held-out loss, after which a member goes back to its best."""
_FILTERS, _MOMENTUM = 12, 0.9


@cache
def load_keras() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Or the first worker takes all of a GPU's memory.
    errors = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:  # TensorFlow prints notices that no setting turns off.
            os.dup2(nowhere.fileno(), 2)
        import keras
        import tensorflow as tf
    except ImportError:
        raise missing_extra("A neural network", "cnn") from None
    finally:
        os.dup2(errors, 2)
        os.close(errors)
    tf.get_logger().setLevel("ERROR")
    tf.config.experimental.enable_op_determinism()
    return keras


def build(architecture: str, samples: int, channels: int, rate: float, seed: int) -> Any:
    keras = load_keras()
    keras.utils.set_random_seed(seed)
    window = keras.Input((samples, channels))
    network = keras.Model(window, (_compact(window, rate) if architecture == "compact" else _published(window))[:, 0])
    network.compile(
        keras.optimizers.Adam(LEARNING_RATES[architecture]),
        keras.losses.BinaryCrossentropy(from_logits=True),
        jit_compile=False,
    )
    return network


def _published(window: Any) -> Any:
    """Pinto et al.'s network. The difference of its two outputs is what their softmax depends on."""
    layers = load_keras().layers
    x = layers.Reshape((*window.shape[1:], 1))(window)
    for filters in (32, 64, 128):
        x = layers.Conv2D(filters, (5, 3), padding="same")(x)
        x = layers.Conv2D(filters, (5, 3), strides=2, padding="same")(x)
        x = layers.BatchNormalization(momentum=_MOMENTUM)(layers.Activation("swish")(layers.SpatialDropout2D(0.5)(x)))
    both = layers.Dense(2)(layers.Dropout(0.5)(layers.GlobalAveragePooling2D()(x)))
    return both[:, 1:] - both[:, :1]


def _compact(window: Any, rate: float) -> Any:
    """Learned filters that all channels share, the log power behind each, and one linear layer.

    The filters start as a bank of band-passes. Only their power is used, so they can stride without harm.
    """
    keras = load_keras()
    layers, (samples, channels) = keras.layers, window.shape[1:]
    stride = max(round(rate / 16), 1)
    length, steps = 4 * stride, samples // stride
    hz = np.geomspace(3, 0.4 * rate, _FILTERS)
    t = (np.arange(length)[:, None] - (length - 1) / 2) / rate
    bank = np.exp(-((t * hz / 1.5) ** 2)) * np.hanning(length + 2)[1:-1, None] * np.sin(2 * np.pi * hz * t)
    # A strided filter over one input is an unstrided one over frames of `stride` samples, which runs faster.
    frames = keras.ops.reshape(keras.ops.transpose(window[:, : steps * stride], (0, 2, 1)), (-1, steps, stride))
    filters = layers.Conv1D(_FILTERS, 4, use_bias=False)
    x = filters(frames)
    filters.set_weights([4 * (bank / np.linalg.norm(bank, axis=0)).reshape(4, stride, _FILTERS)])
    power = keras.ops.log(keras.ops.mean(keras.ops.square(x), axis=1) + 1e-3)
    power = layers.BatchNormalization(momentum=_MOMENTUM)(keras.ops.reshape(power, (-1, channels * _FILTERS)))
    return layers.Dense(1, kernel_initializer="zeros")(layers.Dropout(0.25)(power))


def settle(network: Any, batches: Iterable[Any]) -> None:
    """Measure the batch normalisations again, without dropout.

    The published network normalises after its dropout, so in training it sees a larger spread than in use.
    """
    layers = load_keras().layers
    dropouts = {layer: layer.rate for layer in network.layers if isinstance(layer, layers.SpatialDropout2D)}
    norms = [layer for layer in network.layers if isinstance(layer, layers.BatchNormalization)]
    for layer in dropouts:
        layer.rate = 0
    for number, batch in enumerate(batches if dropouts else ()):
        for layer in norms:
            layer.momentum = number / (number + 1)  # A plain mean over the batches.
        network(batch, training=True)
    for layer in norms:
        layer.momentum = _MOMENTUM
    for layer, rate in dropouts.items():
        layer.rate = rate
