# SPDX-License-Identifier: LGPL-2.1-or-later
"""Steers a beamformer while a tone plays, once with steps and once with fades.

A row of eight microphones hears a tone from 30 degrees. The beam sweeps across
it, with new weights ten times a second. This writes step.wav and fade.wav to
the current folder, and prints the tone's level and that of the clicks.

Needs PyGObject (python3-gi and gir1.2-gstreamer-1.0 on Debian) and NumPy.
"""

import wave

import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

RATE = 44100
TONE = 1013
SOURCE = 30
BEAMS = range(10, 55, 5)

Floats = NDArray[np.float64]


def phases(degrees: float) -> Floats:
    """Of the tone at each microphone. They are half a wavelength apart."""
    return np.array(np.pi * (np.arange(8) - 3.5) * np.sin(np.radians(degrees)))


def write_inputs() -> None:
    time = np.arange(len(BEAMS) * RATE // 10)[:, None] / RATE
    heard = 0.5 * np.sin(2 * np.pi * TONE * time + phases(SOURCE))
    heard.astype("<f4").tofile("array.raw")
    with open("weights.npy", "wb") as file:
        for degrees in BEAMS:
            np.save(file, np.cos(phases(degrees))[None] / 4)


def steer(name: str, ramp: int) -> Floats:
    pipeline = Gst.parse_launch(
        "filesrc location=array.raw ! rawaudioparse pcm-format=f32le "
        f"num-channels=8 sample-rate={RATE} ! clmatmul name=m ramp={ramp} ! "
        "audioconvert dithering=none ! audio/x-raw,format=S16LE ! wavenc ! "
        f"filesink location={name}.wav  "
        "filesrc location=weights.npy ! matrixparse framerate=10/1 ! m.sink_b")
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(
        Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        raise RuntimeError(message.parse_error()[0].message)

    with wave.open(f"{name}.wav") as file:
        data = file.readframes(file.getnframes())
    return np.frombuffer(data, "<i2") / 32768


def click_level(beam: Floats) -> float:
    """In dB, the share of the power that is over an octave above the tone."""
    power = abs(np.fft.rfft(beam * np.hanning(len(beam)))) ** 2
    is_high = np.fft.rfftfreq(len(beam), 1 / RATE) > 2 * TONE
    return float(10 * np.log10(power[is_high].sum() / power.sum()))


def main() -> None:
    Gst.init([])
    write_inputs()
    step = steer("step", 0)
    fade = steer("fade", 10 * Gst.MSECOND)

    for degrees, part in zip(BEAMS, np.split(fade, len(BEAMS))):
        print(f"beam at {degrees} degrees: "
              f"peak {abs(part[RATE // 100:]).max():.3f}")
    print(f"clicks with steps: {click_level(step):.0f} dB")
    print(f"clicks with fades: {click_level(fade):.0f} dB")


if __name__ == "__main__":
    main()
