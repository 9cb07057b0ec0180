"""Synthesises the sounds of the shipped packs and the tutorial.

python3 tools/sounds.py
"""

import math
import random
import struct
import wave
from pathlib import Path

RATE = 16_000
ROOT = Path(__file__).resolve().parent.parent

Samples = list[float]


def fading(samples: Samples, speed: float) -> Samples:
    """With a rise too short to hear, so that it does not click, and a fall to silence."""
    count = len(samples)
    return [it * min(1, at / 40) * (1 - at / count) ** speed for at, it in enumerate(samples)]


def tone(seconds: float, start: float, end: float, fade: float = 2, harmonics: int = 1) -> Samples:
    """Glides from one pitch to another. More harmonics make it brassier."""
    count, phase, samples = int(seconds * RATE), 0.0, []
    for at in range(count):
        phase += math.tau * start * (end / start) ** (at / count) / RATE
        samples.append(sum(math.sin(phase * it) / it for it in range(1, harmonics + 1)))
    return fading(samples, fade)


def noise(seconds: float, start: float, end: float, fade: float = 3) -> Samples:
    """Through a low-pass filter that glides from one pitch to another."""
    count, chance, level, samples = int(seconds * RATE), random.Random(1), 0.0, []
    for at in range(count):
        share = 1 - math.exp(-math.tau * start * (end / start) ** (at / count) / RATE)
        level += share * (chance.uniform(-1, 1) - level)
        samples.append(level / math.sqrt(share))
    return fading(samples, fade)


def mix(*parts: Samples, apart: float = 0) -> Samples:
    """Each part starts so many seconds after the one before."""
    gap = int(apart * RATE)
    samples = [0.0] * max(place * gap + len(part) for place, part in enumerate(parts))
    for place, part in enumerate(parts):
        for at, sample in enumerate(part, place * gap):
            samples[at] += sample
    return samples


def call(*pitches: float) -> Samples:
    return mix(*(tone(0.22, it, it, fade=1, harmonics=4) for it in pitches), apart=0.11)


SOUNDS = {
    "cannon": mix(noise(0.35, 2500, 150), tone(0.25, 140, 45)),
    "rifle": mix(*[noise(0.07, 6000, 900)] * 2, apart=0.06),
    "rocket": mix(noise(0.45, 500, 3500, fade=1.2), tone(0.1, 200, 90)),
    "impact": mix(noise(0.14, 3000, 500), tone(0.12, 320, 170)),
    "explosion": mix(noise(0.8, 1400, 60, fade=2.5), tone(0.5, 80, 30)),
    "ready": call(392, 523, 659),
    "clash": mix(noise(0.05, 7000, 3000), *(tone(0.25, it, it, fade=5) for it in (1870, 2790))),
    "chime": mix(*(tone(0.3, it, it, fade=4) for it in (2093, 3136, 2637)), apart=0.03),
    "swish": noise(0.16, 700, 5000, fade=1),
    "bow": mix(tone(0.14, 240, 170, fade=3, harmonics=5), noise(0.12, 1500, 5000)),
    "spell": mix(*(tone(0.25, it, it * 2) for it in (440, 660, 880)), apart=0.04),
    "fall": mix(tone(0.3, 220, 80, harmonics=3), noise(0.2, 500, 100), apart=0.18),
}

FOLDERS = {
    "docs": ["chime"],
    "content/hexwar": ["cannon", "impact", "explosion", "ready"],
    "content/frontline": ["cannon", "rifle", "rocket", "impact", "explosion", "ready"],
    "content/warband": ["clash", "swish", "bow", "spell", "fall", "ready"],
}


def write(path: Path, samples: Samples) -> None:
    scale = 0.9 * 32767 / max(map(abs, samples))
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, len(samples), "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *(round(it * scale) for it in samples)))


if __name__ == "__main__":
    for folder, names in FOLDERS.items():
        for name in names:
            write(ROOT / folder / "sounds" / f"{name}.wav", SOUNDS[name])
