import numpy as np
import soundfile
import soxr
from support import recording

from holovoice.audio.io._files import AudioFile


def test_an_mp3_read_in_blocks_is_the_same_as_read_whole(tmp_path):
    audio = soxr.resample(np.tile(recording("Show the engine.", 0.1), 30), 16_000, 44_100)
    soundfile.write(tmp_path / "a.mp3", audio, 44_100)
    with AudioFile(tmp_path / "a.mp3") as file:
        blocks = np.concatenate(list(file.blocks()))
    np.testing.assert_allclose(blocks[:, 0], soundfile.read(tmp_path / "a.mp3")[0], atol=1e-5)
