# What one talker said between two pauses, with the other sounds taken out.

std_msgs/Header header         # The end of the newest sample behind it, and the base's frame.
uint32 id                      # The talker's, as in Track.
builtin_interfaces/Time start  # Of the first sample.
builtin_interfaces/Time end    # After the last.
float64 azimuth_in_base_rad    # Where they last spoke, for the base as it stood at the header's stamp.
float64 elevation_in_base_rad  # NaN where it is unknown.
bool overlapped                # Something else sounded meanwhile.
int16[] samples                # Mono, at 16 kHz.
