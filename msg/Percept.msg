# What the robot heard in one step of 32 ms. Another estimator need give only its sources.

std_msgs/Header header       # The end of the newest sample behind it, and the microphones' frame.
Source[] sources             # The foremost first; empty in silence and under a fault.
ArrayPose pose               # How the microphones stood.
string fault                 # Why there can be no bearing, in words; empty when all is well.
string warning               # What is wrong with the microphones, though hearing goes on.
bool solid_head              # A head between the microphones fits the sound better than open air.
bool clipping                # A channel reached full scale.
bool tentative               # The background is still being learned, and this step may hold nothing else.
string method                # The estimator that made it.
float32[] map                # This step's evidence for each direction, in steps of 1 degree to the left.
float64 map_start_rad        # The direction of the map's first entry.
string context               # The most responsible cerebellar model; empty before the cerebellum.
string[] contexts            # Every model's name.
float64[] responsibilities   # Every model's share of the correction, in the same order; what is left of 1 is for none.
float64[] mic_positions_m    # x and y of each microphone in turn.
float64[] mic_heights_m      # z of each; empty if all are level.
bool sources_below           # The side of a flat array or a pair on which the sources are taken to be.
float64 sound_speed_m_s      # At the configured temperature.
float32[] spectrum_frames    # Real and imaginary parts by frame, microphone and bin; empty after the cerebellum.
float32[] spectrum_weights   # By frame and bin: how far each is trusted to hold direct sound.
float32[] noise_power        # By bin: the background's power.
