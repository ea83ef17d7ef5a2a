"""These builders train EpilepsyNet-XAI, EEGNet and the nine networks of the deep comparison, in Keras.

A layer takes its seed when it is made. Making the same layers in another order therefore gives other results.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from pipeline.predictors.networks import load_keras
from pipeline.segments.data import Values
from pipeline.segments.protocol import Estimator, TrainingSet

DROPOUT = 0.3
BATCH = 128
STEPS = 45
"""A recurrent layer takes about this many steps. Longer signals reach it in frames, or pooled."""
_DNN_UNITS = (256, 128, 64)
_ROWS_AT_ONCE = 1024
_VALUES_AT_ONCE = 2**21

Tensor = Any
HiddenLayers = Callable[[Tensor, int], Tensor]
"""Given rows and the number of channels in each, such a function applies every layer before the softmax."""


class Network:
    """This estimator predicts with a trained Keras network, a batch of rows at a time."""

    def __init__(self, network: Any) -> None:
        self.network = network

    def predict_proba(self, values: Values) -> Values:
        step = max(min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // values.shape[1]), 1)
        batches = (values[first : first + step] for first in range(0, len(values), step))
        return np.vstack([self.network.predict_on_batch(batch) for batch in batches])


class Perceptron(Network):
    """A network of dense layers predicts in NumPy, which is quicker than the many calls to Keras of an explanation."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        arrays = network.get_weights()  # Each layer has its weights, and then its biases.
        self._layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def predict_proba(self, values: Values) -> Values:
        *hidden_layers, (output_weights, output_biases) = self._layers
        # With one row a class, the softmax runs along long rows, which is quicker.
        logits = np.empty((len(output_biases), len(values)), dtype=np.float32)
        for first in range(0, len(values), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            activations = values[rows]
            for weights, biases in hidden_layers:
                activations = activations @ weights
                activations += biases
                np.maximum(activations, 0, out=activations)
            logits[:, rows] = (activations @ output_weights + output_biases).T
        odds = np.exp(logits - logits.max(axis=0))
        return np.asarray((odds / odds.sum(axis=0)).T)


def epilepsynet(training: TrainingSet) -> Estimator:
    return Perceptron(_train(training, partial(_dense_layers, units=(128, 64), dropout=True), batch=64))


def dnn(training: TrainingSet) -> Estimator:
    return Perceptron(_train(training, partial(_dense_layers, units=_DNN_UNITS, dropout=False)))


def dnn_with_dropout(training: TrainingSet) -> Estimator:
    return Perceptron(_train(training, partial(_dense_layers, units=_DNN_UNITS, dropout=True)))


def cnn(training: TrainingSet) -> Estimator:
    return Network(_train(training, partial(_cnn_layers, dropout=False)))


def cnn_with_dropout(training: TrainingSet) -> Estimator:
    return Network(_train(training, partial(_cnn_layers, dropout=True)))


def conv1d_lstm(training: TrainingSet) -> Estimator:
    return Network(_train(training, partial(_conv1d_lstm_layers, dropout=False)))


def conv1d_lstm_with_dropout(training: TrainingSet) -> Estimator:
    return Network(_train(training, partial(_conv1d_lstm_layers, dropout=True)))


def lstm(training: TrainingSet) -> Estimator:
    return Network(_train(training, _lstm_layers))


def bilstm(training: TrainingSet) -> Estimator:
    return Network(_train(training, _bilstm_layers))


def gru(training: TrainingSet) -> Estimator:
    return Network(_train(training, _gru_layers))


def eegnet(training: TrainingSet) -> Estimator:
    return Network(_train(training, _eegnet_layers))


def _train(training: TrainingSet, hidden_layers: HiddenLayers, batch: int = BATCH) -> Any:
    """Put a softmax over the classes on `hidden_layers`, train it for the settings' epochs, and return the network."""
    keras = load_keras()
    epochs = training.settings.epochs
    keras.utils.set_random_seed(training.settings.seed)
    rows = keras.Input(training.values.shape[1:])
    softmax = keras.layers.Dense(training.classes, "softmax")
    network = keras.Model(rows, softmax(hidden_layers(rows, training.channels)))
    network.compile(
        keras.optimizers.Adam(1e-3), "sparse_categorical_crossentropy", jit_compile=False, steps_per_execution=64
    )

    def report(epoch: int, logs: Any) -> None:
        training.progress((epoch + 1) / epochs)

    callbacks = [keras.callbacks.LambdaCallback(on_epoch_end=report)]
    network.fit(training.values, training.labels, batch_size=batch, epochs=epochs, verbose=0, callbacks=callbacks)
    return network


def _dense_layers(rows: Tensor, channels: int, *, units: tuple[int, ...], dropout: bool) -> Tensor:
    hidden = rows
    for width in units:
        hidden = load_keras().layers.Dense(width, "relu")(hidden)
        hidden = _dropped(hidden, dropout)
    return hidden


def _cnn_layers(rows: Tensor, channels: int, *, dropout: bool) -> Tensor:
    maps = _convolutions(rows, channels, dropout)
    return _last_hidden_layer(load_keras().layers.Flatten()(maps), dropout)


def _conv1d_lstm_layers(rows: Tensor, channels: int, *, dropout: bool) -> Tensor:
    maps = _convolutions(rows, channels, dropout)
    return _last_hidden_layer(load_keras().layers.LSTM(64)(maps), dropout)


def _lstm_layers(rows: Tensor, channels: int) -> Tensor:
    return _last_hidden_layer(load_keras().layers.LSTM(64)(_frames(rows, channels)))


def _bilstm_layers(rows: Tensor, channels: int) -> Tensor:
    layers = load_keras().layers
    return _last_hidden_layer(layers.Bidirectional(layers.LSTM(64))(_frames(rows, channels)))


def _gru_layers(rows: Tensor, channels: int) -> Tensor:
    return _last_hidden_layer(load_keras().layers.GRU(64)(_frames(rows, channels)))


def _eegnet_layers(rows: Tensor, channels: int) -> Tensor:
    """Apply EEGNet-8,2 (Lawhern et al. 2018), with its filters shortened for rows of few samples."""
    keras = load_keras()
    layers = keras.layers
    by_channel = _by_channel(rows, channels)
    samples = by_channel.shape[2]

    def pooled(maps: Tensor, width: int) -> Tensor:
        maps = layers.BatchNormalization(momentum=0.9)(maps)
        maps = layers.Activation("elu")(maps)
        maps = layers.AveragePooling2D((1, width if samples >= 64 else 1), padding="same")(maps)
        return layers.Dropout(0.25)(maps)

    maps = layers.Reshape((channels, samples, 1))(by_channel)
    maps = layers.Conv2D(8, (1, min(64, samples)), padding="same", use_bias=False)(maps)
    maps = layers.BatchNormalization(momentum=0.9)(maps)
    spatial_filters = layers.DepthwiseConv2D(
        (channels, 1), depth_multiplier=2, use_bias=False, depthwise_constraint=keras.constraints.MaxNorm(1)
    )
    maps = pooled(spatial_filters(maps), 4)
    maps = layers.SeparableConv2D(16, (1, 16), padding="same", use_bias=False)(maps)
    return layers.Flatten()(pooled(maps, 8))


def _by_channel(rows: Tensor, channels: int) -> Tensor:
    """Reshape each row to (channels, samples)."""
    return load_keras().layers.Reshape((channels, rows.shape[1] // channels))(rows)


def _by_sample(rows: Tensor, channels: int) -> Tensor:
    """Reshape each row to (samples, channels)."""
    return load_keras().layers.Permute((2, 1))(_by_channel(rows, channels))


def _samples_a_step(signal: Tensor) -> int:
    return max(round(signal.shape[1] / STEPS), 1)


def _frames(rows: Tensor, channels: int) -> Tensor:
    """Cut each row into about `STEPS` frames of consecutive samples, with zeros before the first to fill it."""
    layers = load_keras().layers
    signal = _by_sample(rows, channels)
    frame = _samples_a_step(signal)
    padded = layers.ZeroPadding1D((-signal.shape[1] % frame, 0))(signal)
    return layers.Reshape((-1, frame * channels))(padded)


def _convolutions(rows: Tensor, channels: int, dropout: bool) -> Tensor:
    """Apply two convolutions over time, whose pooling leaves about `STEPS` steps."""
    layers = load_keras().layers
    maps = _by_sample(rows, channels)
    shrinkage = _samples_a_step(maps)
    first_pool = min(shrinkage, 2)
    second_pool = max(shrinkage // 2, 1)
    for filters, pool in ((32, first_pool), (64, second_pool)):
        maps = layers.Conv1D(filters, kernel_size=5, padding="same", activation="relu")(maps)
        maps = layers.MaxPooling1D(pool, padding="same")(maps)
        maps = _dropped(maps, dropout)
    return maps


def _last_hidden_layer(hidden: Tensor, dropout: bool = False) -> Tensor:
    """Apply a dense layer of 64 units, with any dropout both before and after it."""
    dense = load_keras().layers.Dense(64, "relu")
    hidden = dense(_dropped(hidden, dropout))
    return _dropped(hidden, dropout)


def _dropped(hidden: Tensor, dropout: bool) -> Tensor:
    return load_keras().layers.Dropout(DROPOUT)(hidden) if dropout else hidden
