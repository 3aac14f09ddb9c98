import numpy as np
import pytest
import soundfile
from recordings import RATE, bursts, rows

import audioloc_ros
from audioloc_ros.errors import InputError

SOUND = bursts(3)


def test_an_array_gives_what_the_command_gives(tmp_path):
    soundfile.write(tmp_path / "take.wav", SOUND, RATE)
    printed = [float(row["azimuth_deg"] or "nan") for row in rows(tmp_path / "take.wav", "--mic-spacing", 0.2)]
    assert np.isfinite(printed).any()
    for audio in SOUND, SOUND / 32768, tmp_path / "take.wav":
        found = audioloc_ros.locate(audio, RATE, mic_spacing=np.float64(0.2), channels=np.array([1, 2]))
        assert found.azimuth_deg == pytest.approx(printed, abs=0.006, nan_ok=True)
    assert {len(column) for column in found.columns().values()} == {len(printed)}


def test_the_result_has_every_column_of_the_csv(tmp_path):
    soundfile.write(tmp_path / "take.wav", SOUND, RATE)
    columns = audioloc_ros.locate(SOUND, RATE, mic_spacing=0.2).columns()
    for step, row in enumerate(rows(tmp_path / "take.wav", "--mic-spacing", 0.2)):
        assert [float(deg) for deg in row.pop("sources_deg").split()] == pytest.approx(
            columns["sources_deg"][step], abs=0.06
        )
        assert [row.pop(name) for name in ("context", "fault")] == [
            columns[name][step] for name in ("context", "fault")
        ]
        numbers = [columns[name][step] for name in row]
        assert [float(cell or "nan") for cell in row.values()] == pytest.approx(numbers, abs=0.006, nan_ok=True)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((SOUND.T, RATE), {}, "transpose"),
        ((SOUND,), {}, "sample rate"),
        ((SOUND[:, :1], RATE), {"mic_spacing": 0.2}, "mono"),
        ((SOUND, RATE), {}, "mic_spacing, array or mic_positions"),
        ((SOUND, RATE), {"spacing": 0.2}, "mic_spacing"),
    ],
)
def test_mistakes_are_named(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        audioloc_ros.locate(*arguments, **options)
