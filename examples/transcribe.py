"""Who said what, from where. It needs `pip install torch transformers`, and fetches a Whisper model from its hub.

python examples/transcribe.py                                  # beside robot.launch.py listen:=true
python examples/transcribe.py meeting.wav --config robot.yaml  # or on a recording
"""

import argparse
import math

import numpy as np
from transformers import pipeline

import audioloc_ros

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("recording", nargs="?", help="a sound file or bag; without one, the topic is read")
parser.add_argument("--config", help="the parameter file that says where the recording's microphones are")
parser.add_argument("--topic", default="/audioloc/utterances")
parser.add_argument("--model", default="openai/whisper-base", help="a name on the Hugging Face hub, or a folder")
options = parser.parse_args()
whisper = pipeline("automatic-speech-recognition", options.model)


def transcribe(utterance, samples):
    text = whisper(samples)["text"].strip()  # Both sides take mono at 16 kHz.
    print(f"talker {utterance.id}, at {math.degrees(utterance.azimuth_in_base_rad):.0f}°: {text}", flush=True)


if options.recording:
    for utterance in audioloc_ros.utterances(options.recording, config=options.config):
        transcribe(utterance, utterance.samples)
else:
    import rclpy
    from audioloc.msg import Utterance

    rclpy.init()
    node = rclpy.create_node("transcribe")
    node.create_subscription(
        Utterance, options.topic, lambda said: transcribe(said, np.float32(said.samples) / 32768), 20
    )
    rclpy.spin(node)
