"""Other people's estimators, run as a causal user would run them. Each gives rows of time and degrees."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyroomacoustics as pra
from scenery import RATE

FRAME = 512
ODAS_HOP = 128


def pyroomacoustics(samples, geometry, algorithm, every_s=0.1, window_s=0.5):
    """Each azimuth is from the last `window_s` of sound. Any array but a line also gets an elevation."""
    sphere = {"azimuth": geometry.grid_rad}
    if geometry.dimensions > 1:
        elevations_deg = np.arange(0 if geometry.dimensions == 2 else -30, 61, 6)
        sphere = {"azimuth": geometry.grid_rad[::4], "colatitude": np.radians(90 - elevations_deg), "dim": 3}
    doa = pra.doa.algorithms[algorithm](geometry.points_m.T, RATE, FRAME, c=geometry.sound_speed_m_s, **sphere)
    frames = np.lib.stride_tricks.sliding_window_view(samples, FRAME, axis=0)[:: FRAME // 2]
    spectra = np.fft.rfft(frames * np.hanning(FRAME)).transpose(1, 2, 0)
    ends_s = (np.arange(len(frames)) + 2) * FRAME / 2 / RATE
    doa.grid.find_peaks = lambda k: [doa.grid.values.argmax()]  # Its own search is slower than the estimator.
    rows = []
    for now_s in np.arange(window_s, ends_s[-1], every_s):
        first, last = np.searchsorted(ends_s, [now_s - window_s + FRAME / RATE, now_s + 1e-6])
        doa.locate_sources(spectra[..., first:last], freq_range=[300, 7000])
        x, y, z = doa.grid.cartesian[:, doa.grid.values.argmax()]
        rows.append((now_s, *np.degrees([np.arctan2(y, x), np.arcsin(z)])))
    return np.array(rows)


def odas_command(checkout, samples, geometry, folder):
    """The command that runs a built clone of ODAS on one thread. Its own ReSpeaker settings are given our geometry."""
    (np.clip(samples, -1, 1) * 32767).astype("<i2").tofile(folder / "sound.raw")
    text = re.sub("#.*", "", (checkout / "config/odaslive/respeaker_usb_4_mic_array.cfg").read_text())
    everywhere = "direction = (0.0, 0.0, 1.0); angle = (180.0, 180.0);"
    mics = ", ".join(f"{{mu = {tuple(at)}; sigma2 = {(0.0,) * 9}; {everywhere}}}" for at in geometry.points_m.tolist())
    ends = iter(("sound.raw", "", "tracks.json", "", "", ""))

    def interface(_):
        name = next(ends)
        return (
            f'interface: {{type = "file"; path = "{folder / name}";}}' if name else 'interface: {type = "blackhole";}'
        )

    text = re.sub(r"interface:\s*\{.*?\}", interface, text, flags=re.S)
    text = re.sub(r'(potential:\s*\{\s*format = )"json"', r'\1"undefined"', text)
    text = re.sub(r"nChannels = \d+", f"nChannels = {samples.shape[1]}", text)
    text = re.sub(r"map: \(.*?\)", f"map: {tuple(range(1, samples.shape[1] + 1))}", text)
    text = re.sub(r"mics = \(.*?\}\s*\);", f"mics = ({mics});", text, flags=re.S)
    if geometry.dimensions == 3:
        text = re.sub(r"spatialfilters = \(.*?\}\s*\);", f"spatialfilters = ({{{everywhere}}});", text, flags=re.S)
    (folder / "odas.cfg").write_text(text)
    return [checkout / "build/bin/odaslive", "-s", "-c", folder / "odas.cfg"]


def odas(samples, geometry, checkout):
    """Its most active track. A line's direction is that of the same delay."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(odas_command(checkout, samples, geometry, Path(folder)), check=True, capture_output=True)
        hops = json.loads("[" + re.sub(r"\}\s*\{", "},{", Path(folder, "tracks.json").read_text()) + "]")
    rows = []
    for hop in hops:
        if (track := max(hop["src"], key=lambda each: each["activity"]))["activity"] > 0.5:
            x, y, z = np.clip([track[axis] for axis in "xyz"], -1, 1)
            azimuth_rad = np.arcsin(y) if geometry.dimensions == 1 else np.arctan2(y, x)
            rows.append((hop["timeStamp"] * ODAS_HOP / RATE, *np.degrees([azimuth_rad, np.arcsin(z)])))
    return np.reshape(rows, (-1, 3))
