"""Speech to text with Whisper, on this machine. Only `fetch` uses the network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.qualitative.transcripts import Turn
from pipeline.errors import InputError, missing_extra
from pipeline.progress import Progress, silent

RATE = 16_000
PIECE_SECONDS = 30
"""What Whisper hears at once. Each piece is cut at the quietest point of its last five seconds."""
SILENCE = 1e-3
_FILES = ["*.json", "*.txt", "model*.safetensors"]


def _libraries() -> tuple[Any, Any]:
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
        return str(snapshot_download(model, allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        raise InputError(f"{model} could not be downloaded ({str(error).splitlines()[0]}).") from None


def transcribe(path: Path, model: str, language: str = "", progress: Progress = silent) -> list[Turn]:
    """`model` is a folder, or the name of one that has been fetched. Without a `language`, Whisper guesses."""
    av, transformers = _libraries()
    try:
        processor = transformers.WhisperProcessor.from_pretrained(model, local_files_only=True)
        network = transformers.WhisperForConditionalGeneration.from_pretrained(model, local_files_only=True).float()
    except (OSError, ValueError):
        raise InputError(f"The speech model {model} is not on this machine. Run: ictalens download_whisper") from None
    turns, heard = [], 0.0
    try:
        for samples in _pieces(av, path, progress):
            if np.abs(samples).max() > SILENCE:  # Whisper invents words for silence.
                features = processor(samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
                options = {"return_timestamps": True, "return_segments": True, "language": language or None}
                for segment in network.generate(**features, **options)["segments"][0]:
                    text = processor.decode(segment["tokens"], skip_special_tokens=True).strip()
                    turns.append(Turn("", round(heard + float(segment["start"]), 2), text))
            heard += len(samples) / RATE
    except (av.FFmpegError, IndexError):
        if not heard:
            raise InputError("The recording holds no audio that can be read. Upload it again, as WAV or MP3.") from None
    except ValueError as error:
        raise InputError(f"Whisper refused the language “{language}” ({str(error)[:60]}…).") from None
    return [turn for turn in turns if turn.text]


def _pieces(av: Any, path: Path, progress: Progress) -> Iterator[NDArray[np.float32]]:
    waiting: list[NDArray[np.float32]] = []
    count, full, step = 0, PIECE_SECONDS * RATE, RATE // 10
    # Given an open file, FFmpeg follows no playlist to another file or address.
    with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
        resampler = av.AudioResampler("flt", "mono", RATE)
        for frame in container.decode(audio=0):
            for part in resampler.resample(frame):
                waiting.append(part.to_ndarray()[0])
                count += part.samples
            if count >= full:
                samples = np.concatenate(waiting)
                loudness = np.square(samples[full - 50 * step : full]).reshape(50, step).sum(axis=1)
                cut = full - (50 - int(loudness.argmin())) * step + step // 2
                yield samples[:cut]
                waiting, count = [samples[cut:]], len(samples) - cut
                progress(file.tell() / path.stat().st_size)
    if count > step:
        yield np.concatenate(waiting)
