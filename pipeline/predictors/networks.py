"""This module builds the CNN predictor's two networks. Each maps (samples, channels) to the log-odds of preictal."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.errors import missing_extra

LEARNING_RATES = {"compact": 5e-3, "published": 3e-4}
PATIENCE = {"compact": 3, "published": 6}
"""After this many epochs without a better held-out loss, a member stops and goes back to its best."""
_FILTERS = 12
_FRAMES_A_SECOND = 16
_FRAMES_A_FILTER = 4
_MOMENTUM = 0.9
_STDERR = 2


@cache
def load_keras() -> Any:
    """Import Keras quietly, on TensorFlow with repeatable results, and return it. It comes with the extra `cnn`."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # Or the first worker takes all of a GPU's memory.
    saved_stderr = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("w") as nowhere:  # TensorFlow prints notices that no setting turns off.
            os.dup2(nowhere.fileno(), _STDERR)
        import keras
        import tensorflow as tf
    except ImportError:
        raise missing_extra("A neural network", "cnn") from None
    finally:
        os.dup2(saved_stderr, _STDERR)
        os.close(saved_stderr)
    tf.get_logger().setLevel("ERROR")
    tf.config.experimental.enable_op_determinism()
    return keras


def build(architecture: str, samples: int, channels: int, rate: float, seed: int) -> Any:
    """Return an untrained, compiled Keras model.

    Args:
        architecture: `compact` or `published`.
        samples: The number of samples in a window.
        channels: The number of channels.
        rate: The sampling rate in Hz.
        seed: The seed of the initial weights and of the dropout.
    """
    keras = load_keras()
    keras.utils.set_random_seed(seed)
    window = keras.Input((samples, channels))
    log_odds = _compact(window, rate) if architecture == "compact" else _published(window)
    network = keras.Model(window, log_odds[:, 0])
    network.compile(
        keras.optimizers.Adam(LEARNING_RATES[architecture]),
        keras.losses.BinaryCrossentropy(from_logits=True),
        jit_compile=False,
    )
    return network


def _published(window: Any) -> Any:
    """Apply the layers of Pinto et al.'s network. Their softmax depends only on the difference of its two outputs."""
    layers = load_keras().layers
    maps = layers.Reshape((*window.shape[1:], 1))(window)
    for filters in (32, 64, 128):
        maps = layers.Conv2D(filters, (5, 3), padding="same")(maps)
        maps = layers.Conv2D(filters, (5, 3), strides=2, padding="same")(maps)
        maps = layers.SpatialDropout2D(0.5)(maps)
        maps = layers.Activation("swish")(maps)
        maps = layers.BatchNormalization(momentum=_MOMENTUM)(maps)
    output = layers.Dense(2)  # Each layer takes its seed when it is made, so the order of these lines matters.
    pooled = layers.GlobalAveragePooling2D()(maps)
    logits = output(layers.Dropout(0.5)(pooled))
    return logits[:, 1:] - logits[:, :1]


def _compact(window: Any, rate: float) -> Any:
    """Apply learned filters that all channels share, take the log power behind each, and end in one linear layer.

    The filters start as a bank of band-passes. Only their power is used, so they can stride without harm.
    """
    keras = load_keras()
    layers, ops = keras.layers, keras.ops
    samples, channels = window.shape[1:]
    stride = max(round(rate / _FRAMES_A_SECOND), 1)
    frame_count = samples // stride
    # A strided filter over one input is an unstrided one over frames of `stride` samples, which runs faster.
    by_channel = ops.transpose(window[:, : frame_count * stride], (0, 2, 1))
    frames = ops.reshape(by_channel, (-1, frame_count, stride))
    filters = layers.Conv1D(_FILTERS, _FRAMES_A_FILTER, use_bias=False)
    filtered = filters(frames)
    bank = _band_passes(_FRAMES_A_FILTER * stride, rate)
    filters.set_weights([4 * bank.reshape(_FRAMES_A_FILTER, stride, _FILTERS)])
    log_power = ops.log(ops.mean(ops.square(filtered), axis=1) + 1e-3)
    log_power = ops.reshape(log_power, (-1, channels * _FILTERS))
    log_power = layers.BatchNormalization(momentum=_MOMENTUM)(log_power)
    return layers.Dense(1, kernel_initializer="zeros")(layers.Dropout(0.25)(log_power))


def _band_passes(taps: int, rate: float) -> np.ndarray:
    """Return Gabor filters of unit norm, in the shape (taps, filters), centred from 3 Hz to 0.4 times the rate."""
    hz = np.geomspace(3, 0.4 * rate, _FILTERS)
    time = (np.arange(taps)[:, None] - (taps - 1) / 2) / rate
    envelope = np.exp(-((time * hz / 1.5) ** 2)) * np.hanning(taps + 2)[1:-1, None]
    bank = envelope * np.sin(2 * np.pi * hz * time)
    return bank / np.linalg.norm(bank, axis=0)


def settle(network: Any, batches: Iterable[Any]) -> None:
    """Measure the batch normalisations again on `batches`, without dropout.

    The published network normalises after its spatial dropout, so in training it sees a larger spread than in use. A
    network without such dropout is left as it is.
    """
    layers = load_keras().layers
    dropout_rates = {layer: layer.rate for layer in network.layers if isinstance(layer, layers.SpatialDropout2D)}
    if not dropout_rates:
        return
    normalisations = [layer for layer in network.layers if isinstance(layer, layers.BatchNormalization)]
    for layer in dropout_rates:
        layer.rate = 0
    for done, batch in enumerate(batches):
        for layer in normalisations:
            layer.momentum = done / (done + 1)  # This makes the moving average a plain mean over the batches.
        network(batch, training=True)
    for layer in normalisations:
        layer.momentum = _MOMENTUM
    for layer, rate in dropout_rates.items():
        layer.rate = rate
