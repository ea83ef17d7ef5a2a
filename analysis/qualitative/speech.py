"""This module turns speech into text with Whisper, on this machine. Only `fetch` uses the network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError, missing_extra
from pipeline.progress import Progress, silent

SAMPLE_RATE = 16_000
PIECE_SAMPLES = 30 * SAMPLE_RATE
"""Whisper hears 30 s at once. Each piece is cut in the quietest tenth of a second of its last five seconds."""
_TENTH_OF_A_SECOND = SAMPLE_RATE // 10
_TENTHS_SEARCHED = 50
SILENCE = 1e-3
"""A piece with no sample louder than this is skipped, because Whisper invents words for silence."""
_MODEL_FILES = ["*.json", "*.txt", "model*.safetensors"]

Samples = NDArray[np.float32]


def _libraries() -> tuple[Any, Any]:
    """Return the modules `av` and `transformers`, or raise an error that names the extra to install."""
    try:
        import av
        import torch  # noqa: F401
        import transformers
    except ImportError:
        raise missing_extra("Transcribing", "speech") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return av, transformers


def fetch(model: str) -> str:
    """Download a model from Hugging Face into its usual cache, and return the folder."""
    _libraries()
    from huggingface_hub import snapshot_download

    try:
        return str(snapshot_download(model, allow_patterns=_MODEL_FILES))
    except (OSError, ValueError) as error:
        raise InputError(f"{model} could not be downloaded ({str(error).splitlines()[0]}).") from None


class _Whisper:
    """A Whisper model that is on this machine."""

    def __init__(self, transformers: Any, model: str) -> None:
        try:
            self.processor = transformers.WhisperProcessor.from_pretrained(model, local_files_only=True)
            network = transformers.WhisperForConditionalGeneration.from_pretrained(model, local_files_only=True)
            self.network = network.float()
        except (OSError, ValueError):
            message = f"The speech model {model} is not on this machine. Run: ictalens download_whisper"
            raise InputError(message) from None

    def turns(self, samples: Samples, start_seconds: float, language: str) -> Iterator[Turn]:
        """Transcribe one piece of audio, which begins `start_seconds` into the recording."""
        features = self.processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt", return_attention_mask=True)
        output = self.network.generate(
            **features, return_timestamps=True, return_segments=True, language=language or None
        )
        for segment in output["segments"][0]:
            text = self.processor.decode(segment["tokens"], skip_special_tokens=True).strip()
            if text:
                yield Turn("", round(start_seconds + float(segment["start"]), 2), text)


def transcribe(path: Path, model: str, language: str = "", progress: Progress = silent) -> list[Turn]:
    """Transcribe a recording. One that is damaged part of the way through is transcribed up to there.

    Args:
        path: The audio or video file.
        model: A model's folder, or the name of one that has been fetched.
        language: The spoken language. If it is empty, Whisper guesses.
        progress: A function that is called with the share of the file that has been read.

    Returns:
        The turns, with their starts in seconds and without speakers.

    Raises:
        InputError: If the model is missing, the file holds no audio, or Whisper does not know the language.
    """
    av, transformers = _libraries()
    whisper = _Whisper(transformers, model)
    turns: list[Turn] = []
    seconds_heard = 0.0
    try:
        for samples in _pieces(av, path, progress):
            if np.abs(samples).max() > SILENCE:
                turns.extend(whisper.turns(samples, seconds_heard, language))
            seconds_heard += len(samples) / SAMPLE_RATE
    except (av.FFmpegError, IndexError):
        if not seconds_heard:
            raise InputError("The recording holds no audio that can be read. Upload it again, as WAV or MP3.") from None
    except ValueError as error:
        raise InputError(f"Whisper refused the language “{language}” ({str(error)[:60]}…).") from None
    return turns


def _pieces(av: Any, path: Path, progress: Progress) -> Iterator[Samples]:
    """Decode a recording into mono pieces that Whisper can hear at once."""
    waiting: list[Samples] = []
    samples_waiting = 0
    # Given an open file, FFmpeg follows no playlist to another file or address.
    with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        for frame in container.decode(audio=0):
            for part in resampler.resample(frame):
                waiting.append(part.to_ndarray()[0])
                samples_waiting += part.samples
            if samples_waiting >= PIECE_SAMPLES:
                samples = np.concatenate(waiting)
                cut = _quietest_cut(samples)
                yield samples[:cut]
                waiting = [samples[cut:]]
                samples_waiting = len(samples) - cut
                progress(file.tell() / path.stat().st_size)
    if samples_waiting > _TENTH_OF_A_SECOND:
        yield np.concatenate(waiting)


def _quietest_cut(samples: Samples) -> int:
    """Return the sample at which to end a piece, so that the cut is unlikely to fall inside a word."""
    search_start = PIECE_SAMPLES - _TENTHS_SEARCHED * _TENTH_OF_A_SECOND
    tenths = samples[search_start:PIECE_SAMPLES].reshape(_TENTHS_SEARCHED, _TENTH_OF_A_SECOND)
    quietest = int(np.square(tenths).sum(axis=1).argmin())
    return search_start + quietest * _TENTH_OF_A_SECOND + _TENTH_OF_A_SECOND // 2
