# The steady noise at the microphones, in bins 31.25 Hz apart from 62.5 Hz.

std_msgs/Header header     # The end of the newest sample behind it.
float64[] mic_positions_m  # x and y of each microphone in turn.
float64[] mic_heights_m    # z of each; empty if all are level.
bool sources_below         # As in Percept.
float64 sound_speed_m_s    # At the configured temperature.
uint8[] channels           # Each microphone's channel in the audio, counted from 0.
float32[] power            # By microphone and bin.
float32[] cross            # Real and imaginary parts by pair of microphones and bin.
