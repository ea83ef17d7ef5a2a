"""EpilepsyNet-XAI, EEGNet and the nine networks of the deep comparison, in Keras."""

from typing import Any

import numpy as np

from pipeline.predictors.networks import load_keras
from pipeline.segments.data import Values
from pipeline.segments.protocol import Estimator, Lesson

DROPOUT = 0.3
STEPS = 45
"""About how many steps a recurrent layer takes. Longer signals reach it in frames, or pooled."""
_AT_ONCE = 1024


class Network:
    def __init__(self, network: Any) -> None:
        self.network = network

    def predict_proba(self, values: Values) -> Values:
        step = max(min(_AT_ONCE, 2**21 // values.shape[1]), 1)
        return np.vstack([self.network.predict_on_batch(values[n : n + step]) for n in range(0, len(values), step)])


class Perceptron(Network):
    """Dense layers are quicker in NumPy than the call to Keras is, and explanations make very many calls."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        weights = network.get_weights()
        self._layers = list(zip(weights[::2], weights[1::2], strict=True))

    def predict_proba(self, values: Values) -> Values:
        *hidden, (last, offsets) = self._layers
        logits = np.empty((len(offsets), len(values)), dtype=np.float32)
        for first in range(0, len(values), _AT_ONCE):
            x = values[first : first + _AT_ONCE]
            for weights, biases in hidden:
                x = x @ weights
                x += biases
                np.maximum(x, 0, out=x)
            logits[:, first : first + _AT_ONCE] = (x @ last + offsets).T
        odds = np.exp(logits - logits.max(axis=0))
        return np.asarray((odds / odds.sum(axis=0)).T)


def fit(lesson: Lesson) -> Estimator:
    keras, settings = load_keras(), lesson.settings
    keras.utils.set_random_seed(settings.seed)
    row = keras.Input(lesson.values.shape[1:])
    network = keras.Model(
        row, keras.layers.Dense(lesson.classes, "softmax")(_body(settings.model, row, lesson.channels))
    )
    network.compile(
        keras.optimizers.Adam(1e-3), "sparse_categorical_crossentropy", jit_compile=False, steps_per_execution=64
    )
    report = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda epoch, _: lesson.progress((epoch + 1) / settings.epochs)
    )
    batch = settings.classifier.batch_size
    network.fit(lesson.values, lesson.labels, batch, settings.epochs, verbose=0, callbacks=[report])
    return Perceptron(network) if settings.classifier.dense else Network(network)


def _body(model: str, row: Any, channels: int) -> Any:
    keras = load_keras()
    layers, name = keras.layers, model.removesuffix("-dropout")

    def dropped(x: Any) -> Any:
        return layers.Dropout(DROPOUT)(x) if model != name or name == "epilepsynet" else x

    if name in ("epilepsynet", "dnn"):
        for units in (128, 64) if name == "epilepsynet" else (256, 128, 64):
            row = dropped(layers.Dense(units, "relu")(row))
        return row
    samples = row.shape[1] // channels
    by_channel = layers.Reshape((channels, samples))(row)
    if name == "eegnet":
        return _eegnet(by_channel)
    x, frame = layers.Permute((2, 1))(by_channel), max(round(samples / STEPS), 1)
    if name in ("cnn", "conv1d-lstm"):
        for filters, pool in ((32, min(frame, 2)), (64, max(frame // 2, 1))):
            x = dropped(
                layers.MaxPooling1D(pool, padding="same")(layers.Conv1D(filters, 5, 1, "same", activation="relu")(x))
            )
        x = layers.Flatten()(x) if name == "cnn" else layers.LSTM(64)(x)
    else:
        x = layers.Reshape((-1, frame * channels))(layers.ZeroPadding1D((-samples % frame, 0))(x))
        x = (layers.Bidirectional(layers.LSTM(64)) if name == "bilstm" else getattr(layers, name.upper())(64))(x)
    return dropped(layers.Dense(64, "relu")(dropped(x)))


def _eegnet(by_channel: Any) -> Any:
    """EEGNet-8,2 (Lawhern et al. 2018), with its filters shortened for rows of few samples."""
    layers = load_keras().layers
    channels, samples = by_channel.shape[1:]

    def pooled(x: Any, width: int) -> Any:
        x = layers.Activation("elu")(layers.BatchNormalization(momentum=0.9)(x))
        return layers.Dropout(0.25)(layers.AveragePooling2D((1, width if samples >= 64 else 1), padding="same")(x))

    x = layers.Conv2D(8, (1, min(64, samples)), padding="same", use_bias=False)(
        layers.Reshape((channels, samples, 1))(by_channel)
    )
    x = layers.BatchNormalization(momentum=0.9)(x)
    norm = load_keras().constraints.MaxNorm(1)
    x = pooled(
        layers.DepthwiseConv2D((channels, 1), depth_multiplier=2, use_bias=False, depthwise_constraint=norm)(x), 4
    )
    return layers.Flatten()(pooled(layers.SeparableConv2D(16, (1, 16), padding="same", use_bias=False)(x), 8))
