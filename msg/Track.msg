# One source, followed over time. Predictions look lead_s ahead, for the head as it stands now.

uint32 id                      # Stays the same for as long as the source is followed.
float64 azimuth_in_head_rad    # Where it is, seen from the microphones; positive to the left.
float64 azimuth_in_base_rad    # Where it is, seen from the base that the head turns on.
float64 predicted_in_head_rad  # Where it will be, seen from the microphones.
float64 predicted_in_base_rad  # Where it will be, seen from the base.
float64 rate_in_base_rad_s     # How fast it moves round the base.
float64 spread_rad             # The standard deviation of the prediction.
float64 confidence             # From 0 to 1; falls in silence.
bool heard                     # False while it coasts through silence.
bool ambiguous                 # Its mirror image behind the microphones is still possible.
bool tentative                 # It may be the steady background, which is still being learned. Move no motor for it.
float64 speech                 # The probability that it is speech.
float64 level_db               # At the microphones while it sounds, in dB of full scale.

# All three are NaN while the elevation is unknown. A prediction has the same elevation.
float64 elevation_in_head_rad  # Seen from the microphones; positive up.
float64 elevation_in_base_rad  # Seen from the microphones, with the base's axes.
float64 elevation_spread_rad   # Its standard deviation.
