# Every track at one time, and the one that has the robot's attention.

std_msgs/Header header  # The end of the newest sample behind it, and the base's frame.
float64 lead_s          # How far ahead the predictions look.
Track[] tracks          # Empty when nothing has been heard for a while.
int64 attended_id       # The id of the attended track, or -1.
bool stepwise           # Each prediction is a place to turn to at once, as in the loop of Murray et al.
