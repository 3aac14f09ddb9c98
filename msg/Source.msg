# A sound in the head's frame. It stays listed through the short gaps between syllables.

float64 azimuth_rad  # The best estimate, from all recent evidence; positive to the left.
float64 confidence   # The probability that it is within 5 degrees.
float64 instant_rad  # The nearest peak of this step's map alone: noisy, but with no lag.
float64 strength     # That peak's height as a log-likelihood ratio; about 0 if this step held nothing of it.
float64 salience     # From 0 for a clatter to 1 for a voice or another lasting sound.
float64 overshoot    # The share by which its delay exceeds the longest possible; it then lies at the end of the map.
float64 jitter_rad   # How far echoes make its bearing wander while it stands; 0 if it is to be taken as it is.
float64 speech       # The probability that it is speech.
float64 level_db     # At the microphones while it sounds, from 60 Hz to 7 kHz, in dB of full scale.

float64 elevation_rad         # From all recent evidence; positive up. NaN where the microphones cannot tell.
float64 elevation_spread_rad  # Its standard deviation; NaN with it.
