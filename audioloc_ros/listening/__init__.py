"""Speech out of the microphones: a stream of one track, and every talker's utterances."""
